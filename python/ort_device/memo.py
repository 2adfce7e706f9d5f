"""Remembers what was worked out from a file, so that a repeated run does not read it again."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ort_device import __version__, settings

if sys.platform == "win32":
    from ort_device import windows

# A file this young could change again within one tick of its file system's clock (FAT's is 2 s).
SETTLED_NS = 2_000_000_000


def path_key(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def sha256(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def remembered(compute: Callable[[Path], str], file: Path) -> str:
    status = file.stat()
    # The change time also catches an edit that keeps the size and restores the modification time.
    if sys.platform == "win32":
        times = (status.st_mtime_ns, windows.change_time_ns(file))
    else:
        times = (status.st_mtime_ns, status.st_ctime_ns)
    identity = [__version__, status.st_ino, status.st_size, *times]
    note = settings.cache_folder() / "memo" / f"{path_key(file.resolve())}.{compute.__name__}"
    with contextlib.suppress(OSError, ValueError):
        known_identity, known = json.loads(note.read_bytes())
        if known_identity == identity:
            return str(known)
    settled = all(abs(time.time_ns() - then) > SETTLED_NS for then in times)
    result = compute(file)
    if settled:
        with contextlib.suppress(OSError):  # Without a cache, runs are only slower.
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(json.dumps([identity, result]), encoding="utf-8")
    return result
