"""Makes folders on the device hold exactly the given files, sending only what differs.

Beside each folder lies a ledger, `<folder>.sent`, with a line `SHA256 SIZE MTIME NAME` for each
file. A file is current if its line has the local file's hash and the size and time that it now has
on the device, so a repeated run reads neither copy.
"""

from __future__ import annotations

import posixpath
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from ort_device.console import say, size_text
from ort_device.device import Device
from ort_device.errors import DeviceError, UsageError
from ort_device.memo import remembered, sha256
from ort_device.plan import Files
from ort_device.shell import FUNCTIONS

ROOM_FOR_RESULTS = 1 << 20
# Small files share the call that puts them in place; a large one is safe as soon as it arrives.
BATCH_BYTES = 8 << 20
BATCH_FILES = 50
WORTH_ANNOUNCING_BYTES = 1 << 20


@dataclass(frozen=True)
class _Upload:
    local: Path
    folder: str
    name: str
    digest: str
    size: int


@dataclass(frozen=True)
class _Folder:
    sizes: dict[str, int]  # of every file that is there
    intact: dict[str, str]  # name -> ledger line, for files untouched since they were sent


def _survey(device: Device, folders: list[str]) -> tuple[int, list[_Folder]]:
    """Returns the free bytes, and what each folder holds."""
    script = [f"cd {quote(device.root)}; rm -rf incoming", FUNCTIONS, "free_space"]
    script += [
        f"echo /; if [ -d {f} ]; then (cd {f}; list_files .); "
        f"cat {f}.sent 2>/dev/null || true; fi; echo"
        for f in map(quote, folders)
    ]
    space, *listings = device.link.shell("\n".join(script)).split("\n/\n")
    blocks, block_size = map(int, space.split())
    surveyed = []
    for listing in listings:
        found = re.findall(r"^(\d+) (\d+) \./(.*)$", listing, re.MULTILINE)
        stats = {name: f"{size} {mtime}" for size, mtime, name in found}
        ledger = re.finditer(r"^[0-9a-f]{64} (\d+ \d+) (.*)$", listing, re.MULTILINE)
        intact = {line[2]: line[0] for line in ledger if stats.get(line[2]) == line[1]}
        surveyed.append(_Folder({name: int(size) for size, _, name in found}, intact))
    return blocks * block_size, surveyed


def _full(device: Device, detail: str) -> DeviceError:
    return DeviceError(
        f"{device.link.name} is full: {detail}. Free some space, for instance by deleting the "
        f"earlier models in {device.root}/files, or choose another disk with --remote-dir."
    )


def _clearing_script(folder: str, obsolete: list[str], ledger: list[str]) -> list[str]:
    """Old files go before new ones come, so that an interruption leaves no false ledger line."""
    return [
        f"mkdir -p {quote(folder)}; : > {quote(folder)}.sent",
        *(f"rm -f {quote(f'{folder}/{name}')}" for name in obsolete),
        f"find {quote(folder)} -depth -type d -exec rmdir {{}} + 2>/dev/null || true",
        *(f"printf '%s\\n' {quote(line)} >> {quote(folder)}.sent" for line in ledger),
    ]


def _placing_script(upload: _Upload, arrived: str) -> str:
    path = f"{upload.folder}/{upload.name}"
    changed = quote(f"{upload.local} changed or was cut short on its way; retry")
    return f"""
        facts=$(list_files {arrived}); facts=${{facts% *}}
        [ "${{facts% *}}" = {upload.size} ] || {{ printf '%s\\n' {changed} >&2; false; }}
        chmod 755 {arrived}; mkdir -p {quote(posixpath.dirname(path))}
        printf '%s\\n' "{upload.digest} $facts "{quote(upload.name)} >> {quote(upload.folder)}.sent
        mv {arrived} {quote(path)}"""


def _send(device: Device, uploads: list[_Upload]) -> None:
    batch: list[str] = []
    batch_bytes = 0
    for upload in uploads:
        if upload.size >= WORTH_ANNOUNCING_BYTES:
            say(f"  {upload.name} ({size_text(upload.size)})")
        arrived = f"incoming/{secrets.token_hex(8)}"
        device.link.push(upload.local, f"{device.root}/{arrived}")
        batch.append(_placing_script(upload, arrived))
        batch_bytes += upload.size
        if batch_bytes >= BATCH_BYTES or len(batch) >= BATCH_FILES or upload is uploads[-1]:
            device.link.shell("\n".join([f"cd {quote(device.root)}", FUNCTIONS, *batch]))
            batch, batch_bytes = [], 0


def _mirror(device: Device, folders: Mapping[str, Files], keeps_others: bool) -> bool:
    free, surveyed = _survey(device, list(folders))
    uploads: list[_Upload] = []
    clearing: list[str] = []
    for (folder, files), there in zip(folders.items(), surveyed):
        kept = {n: line for n, line in there.intact.items() if keeps_others and n not in files}
        missing = []
        for name, local in files.items():
            if "\n" in name:
                raise UsageError(f"the name of {str(local)!r} has a line break; rename it")
            digest = remembered(sha256, local)
            if there.intact.get(name, "").startswith(digest):
                kept[name] = there.intact[name]
            else:
                missing.append(_Upload(local, folder, name, digest, local.stat().st_size))
        obsolete = [name for name in there.sizes if name not in kept]
        free += sum(there.sizes[name] for name in obsolete)
        if missing or obsolete:
            clearing += _clearing_script(folder, obsolete, list(kept.values()))
        uploads += missing
    total = sum(upload.size for upload in uploads)
    if total + ROOM_FOR_RESULTS > free:
        needed = size_text(total + ROOM_FOR_RESULTS)
        raise _full(device, f"this run needs {needed}, and {size_text(free)} is free")
    if clearing:
        device.link.shell("\n".join([f"cd {quote(device.root)}; mkdir incoming", *clearing]))
    if uploads:
        count = f"{len(uploads)} file{'' if len(uploads) == 1 else 's'}"
        say(f"sending {count} ({size_text(total)}) to {device.link.name}")
        _send(device, uploads)
    return bool(clearing)


def remove_outdated(device: Device, folders: Mapping[str, Files]) -> bool:
    """Deletes the copies that differ from these files. Returns whether there were any."""
    outdated = [
        f"rm -f {quote(f'{device.root}/{folder}/{name}')}"
        for (folder, files), there in zip(folders.items(), _survey(device, list(folders))[1])
        for name in files.keys() & there.sizes.keys()
        if not there.intact.get(name, "").startswith(remembered(sha256, files[name]))
    ]
    if outdated:
        device.link.shell("\n".join(outdated))
    return bool(outdated)


def mirror(device: Device, folders: Mapping[str, Files], keeps_others: bool = False) -> bool:
    """Returns whether anything changed. `keeps_others` spares what else was sent to the folders."""
    try:
        return _mirror(device, folders, keeps_others)
    except DeviceError as error:
        # Quotas and other writers are beyond the check that comes before sending.
        if re.search("No space left on device|quota exceeded", str(error)):
            raise _full(device, str(error)) from None
        raise
