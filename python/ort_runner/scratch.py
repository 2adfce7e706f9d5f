"""A temporary folder for one call."""

from __future__ import annotations

import contextlib
import itertools
import re
import shutil
import sys
import tempfile
import weakref
from pathlib import Path

from ort_device import guardian

LONGEST_NAME = 60
DEVICE_ON_WINDOWS = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


def _remove(folder: Path) -> None:
    if guardian.is_watched(folder):  # Or else it is gone, and its name may be another call's.
        shutil.rmtree(folder, ignore_errors=True)
        guardian.release(folder)


class Scratch:
    def __init__(self) -> None:
        # The first free number, and no random name: a device keeps a copy for each path, and
        # reports of the same call then have the same settings.
        for number in itertools.count(1):
            self.folder = Path(tempfile.gettempdir(), f"ort_runner-{number}")
            with contextlib.suppress(FileExistsError):
                self.folder.mkdir(mode=0o700)
                break
        guardian.watch(self.folder)
        self._removal = weakref.finalize(self, _remove, self.folder)
        self._taken: set[str] = set()

    def __enter__(self) -> Scratch:
        return self

    def __exit__(self, *_: object) -> None:
        self._removal()

    def new_path(self, name: str, suffix: str = "") -> Path:
        """Alone in its folder. Its name is its own too, because that labels a case."""
        stem = re.sub(r"[^\w.+-]+", "_", name)[:LONGEST_NAME].strip("._") or "unnamed"
        if sys.platform == "win32":
            stem = DEVICE_ON_WINDOWS.sub(r"\1_", stem)
        unique, numbers = stem, itertools.count(2)
        while unique in self._taken:
            unique = f"{stem}-{next(numbers)}"
        self._taken.add(unique)
        folder = self.folder / str(len(self._taken))
        folder.mkdir()
        return folder / (unique + suffix)

    def keep_for(self, owner: object, kept: Path) -> None:
        """Leaves that subfolder for as long as `owner` lives."""
        for other in set(self.folder.iterdir()) - {kept}:
            shutil.rmtree(other, ignore_errors=True)
        self._removal.detach()
        weakref.finalize(owner, _remove, self.folder)
