"""Prepared data, kept between runs. An entry appears whole or not at all, and never changes."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Callable

from ort_data.errors import DataError, reason

MOST_BYTES = 10 * 10**9
IN_USE_SECONDS = 3 * 3600  # A run that took an entry this recently may still be reading it.
SIZE_FILE = "size.json"
ENTRY = re.compile(r"(partial-\w+-)?[0-9a-f]{32}")


def cache_folder() -> Path:
    if chosen := os.environ.get("ORT_DATA_CACHE"):
        return Path(chosen).absolute()
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".cache", "ort_runner/data").absolute()


def key_of(facts: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for fact in facts:
        digest.update(ascii(fact).encode() + b"\n")
    return digest.hexdigest()[:32]


def _whole_size(entry: Path) -> int | None:
    """None if the entry is not there, or a cleaner of old files has been through it."""
    try:
        size = json.loads((entry / SIZE_FILE).read_bytes())
        return int(size["bytes"]) if len(os.listdir(entry)) == size["files"] else None
    except (OSError, ValueError):
        return None


def _make_room(folder: Path) -> None:
    """Removes what killed runs left, and the entries that have lain unused the longest."""
    entries = []
    for entry in folder.iterdir():
        if ENTRY.fullmatch(entry.name):
            with contextlib.suppress(OSError):  # Another run has just removed it.
                entries.append((entry.stat().st_mtime, entry))
    total = 0
    for used, entry in sorted(entries, reverse=True):
        size = _whole_size(entry)
        total += size or 0
        if (size is None or total > MOST_BYTES) and time.time() - used > IN_USE_SECONDS:
            shutil.rmtree(entry, ignore_errors=True)


def _publish(partial: Path, entry: Path) -> None:
    sizes = [file.stat().st_size for file in os.scandir(partial)]
    (partial / SIZE_FILE).write_text(json.dumps({"files": len(sizes) + 1, "bytes": sum(sizes)}))
    if entry.exists() and _whole_size(entry) is None:
        shutil.rmtree(entry, ignore_errors=True)
    try:
        partial.rename(entry)
    except OSError:
        if _whole_size(entry) is None:  # Otherwise a run beside this one was quicker.
            raise


def cached(key: str, write: Callable[[Path], None]) -> Path:
    """The entry's folder, which `write` fills unless it is there."""
    folder = cache_folder()
    entry = folder / key
    if _whole_size(entry) is not None:
        with contextlib.suppress(OSError):  # A cache that cannot be written still serves.
            os.utime(entry)
        return entry
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _make_room(folder)
        partial = Path(tempfile.mkdtemp(prefix="partial-", suffix=f"-{key}", dir=folder))
        try:
            write(partial)
            _publish(partial, entry)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise DataError(
            f"cannot keep the prepared data in '{folder}': {reason(error)}. "
            "Set ORT_DATA_CACHE to a folder with room for it, or give less data",
            cause="other",
        ) from None
    return entry
