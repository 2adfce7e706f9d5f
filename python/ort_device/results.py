"""Brings back what runs left on the device. A run's folder goes only once all of it is here."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import re
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from shlex import quote

from ort_device import guardian
from ort_device.console import say
from ort_device.device import Device
from ort_device.errors import DeviceError, NoAnswerError
from ort_device.plan import OUTPUT, WRITTEN
from ort_device.shell import FUNCTIONS

RUNS = "runs"
# A process id can be reused, so a run is alive only if that process works in the run's folder.
LIST_RUNS = f"""
for run in {RUNS}/*; do
    [ -d "$run" ] || continue
    pid=; [ ! -s "$run/pid" ] || read -r pid < "$run/pid"
    [ -n "$pid" ] && [ "/proc/$pid/cwd" -ef "$run/{OUTPUT}" ] || pid=
    echo "$run $pid"
done"""


def finished_runs(device: Device) -> list[str]:
    """The folders of earlier runs. Refuses a device on which one is still going."""
    root = quote(device.root)
    try:
        listing = device.link.shell(f"mkdir -p {root}; cd {root}\n{LIST_RUNS}")
    except NoAnswerError:
        raise
    except DeviceError as error:
        raise DeviceError(
            f"{error}\n{device.root} must be writable and the device not full; "
            "--remote-dir chooses another place."
        ) from None
    runs = re.findall(rf"^({RUNS}/[0-9a-f]+) (\d*)$", listing, re.MULTILINE)
    for _, pid in runs:
        if pid:
            raise DeviceError(
                f"another run is still going on {device.link.name}, and each would slow the "
                f"other. Wait for it, or stop it there with `kill {pid}`; its report is kept."
            )
    return [f"{device.root}/{run}" for run, _ in runs]


def _claim_unused_name(path: Path) -> Path:
    """Two devices can name their reports alike in the same second."""
    candidate = path
    for number in itertools.count(2):
        with contextlib.suppress(FileExistsError):
            candidate.touch(exist_ok=False)
            break
        candidate = path.with_name(f"{path.stem}-{number}{path.suffix}")
    return candidate


def _pull(device: Device, remote: str, size: int, local: Path, overwrite: bool) -> Path:
    local.parent.mkdir(parents=True, exist_ok=True)
    partial = local.with_name(f".ort_device-{secrets.token_hex(4)}")
    if overwrite:  # A file that the user asked for, such as an optimised model.
        guardian.watch(partial.absolute())
    try:
        device.link.pull(remote, partial, size)
        if partial.stat().st_size != size:
            raise DeviceError(f"{remote} arrived cut short from {device.link.name}")
        return partial.replace(local if overwrite else _claim_unused_name(local))
    finally:
        partial.unlink(missing_ok=True)
        guardian.release(partial.absolute())


def _local_path(folder: Path, name: str) -> Path:
    if os.name == "nt":
        name = re.sub(r'[<>:"\\|?*]', "_", name)
    if name.startswith("/") or ".." in name.split("/"):
        raise DeviceError(f"refusing the device's file '{name}', which lies outside its folder")
    return folder / name


def _is_unfinished(name: str, requested: Path | None) -> bool:
    """ort_runner writes under a hidden name or in a hidden folder, and then renames."""
    if requested and "/" not in name and name.startswith(requested.stem):
        return False  # the user chose a hidden name, and side files are named after it
    return any(part.startswith(".") for part in name.split("/"))


def collect(
    device: Device, run_folder: str, output_dir: Path, written: Sequence[Path] = ()
) -> list[Path]:
    """Returns the local files. `written` has the local place of each file that a flag named."""
    listing = device.link.shell(
        f"[ -d {quote(run_folder)} ] || exit 0\ncd {quote(run_folder)}{FUNCTIONS}\nlist_files ."
    )
    pattern = rf"^(\d+) \d+ \./((?:{OUTPUT}|{WRITTEN}/(\d+))/(.+))$"
    found = [
        (written[int(number)] if number and written else None, size, remote, number, name)
        for size, remote, number, name in sorted(re.findall(pattern, listing, re.MULTILINE))
    ]
    # A model goes last, so that it is never here without its side files.
    found.sort(key=lambda file: file[0] is not None and file[0].name == file[-1])
    arrived = []
    for requested, size, remote, number, name in found:
        if _is_unfinished(name, requested):
            continue
        if requested:
            folder = requested.parent
        else:  # An earlier run's flags are unknown, and their files may have been written since.
            folder = output_dir / "recovered" if number else output_dir
        local = _local_path(folder, name)
        arrived.append(_pull(device, f"{run_folder}/{remote}", int(size), local, bool(requested)))
        say(f"saved {arrived[-1]} (from {device.link.name})")
    places = {place for file in arrived for place in (file, *file.parents)}
    for missing in (path for path in dict.fromkeys(written) if path not in places):
        earlier = "; the file of that name is an earlier one" if missing.exists() else ""
        say(f"{missing} was not written{earlier}")
    device.link.shell(f"rm -rf {quote(run_folder)}")
    return arrived


def name_local_folders(report: Path, folders: Mapping[str, Path]) -> None:
    """The device has only a part of a model's folder, and keeps no written model.

    So the report gets the local paths of those.
    """

    def quoted(path: str) -> bytes:
        return json.dumps(path)[1:-1].encode()

    text = report.read_bytes()
    for on_device, local in folders.items():
        text = text.replace(quoted(on_device), quoted(local.as_posix()))
    partial = report.with_name(f".ort_device-{secrets.token_hex(4)}")
    try:
        partial.write_bytes(text)
        partial.replace(report)
    finally:
        partial.unlink(missing_ok=True)
