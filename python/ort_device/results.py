"""Brings back what runs left on the device. A run's folder goes only once all of it is here."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from shlex import quote

from ort_device.console import say
from ort_device.device import Device
from ort_device.errors import DeviceError
from ort_device.plan import OUTPUT, WRITTEN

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
    except DeviceError as error:
        if type(error) is not DeviceError:
            raise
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
    try:
        device.link.pull(remote, partial, size)
        if partial.stat().st_size != size:
            raise DeviceError(f"{remote} arrived cut short from {device.link.name}")
        return partial.replace(local if overwrite else _claim_unused_name(local))
    finally:
        partial.unlink(missing_ok=True)


def _local_path(folder: Path, name: str) -> Path:
    if os.name == "nt":
        name = re.sub(r'[<>:"\\|?*]', "_", name)
    if name.startswith("/") or ".." in PureWindowsPath(name).parts:
        raise DeviceError(f"refusing the device's file '{name}', which lies outside its folder")
    return folder / name


def collect(
    device: Device, run_folder: str, output_dir: Path, written: Sequence[Path] = ()
) -> list[Path]:
    """Returns the local files. `written` has the local folder of each file that a flag named."""
    listing = device.link.shell(
        f"[ -d {quote(run_folder)} ] || exit 0\n"
        f"cd {quote(run_folder)}; find . -type f -exec stat -c '%s %n' {{}} +"
    )
    pattern = rf"^(\d+) \./((?:{OUTPUT}|{WRITTEN}/(\d+))/(.+))$"
    arrived = []
    for size, remote, number, name in sorted(re.findall(pattern, listing, re.MULTILINE)):
        if not number:
            if name.rpartition("/")[2].startswith("."):  # ort_runner had not finished it
                continue
            folder = output_dir
        elif int(number) < len(written):
            folder = written[int(number)]
        else:  # from an earlier run, whose flags are unknown
            folder = output_dir / "recovered"
        overwrite = bool(number) and int(number) < len(written)
        local = _local_path(folder, name)
        arrived.append(_pull(device, f"{run_folder}/{remote}", int(size), local, overwrite))
        say(f"saved {arrived[-1]}")
    device.link.shell(f"rm -rf {quote(run_folder)}")
    return arrived
