"""What the environment and the place of installation decide."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from ort_device.errors import UsageError

SLOWEST_BYTES_PER_SECOND = 100_000
# What pip adds to the package: a bundle in <target>/, and the clone's GitHub address.
INSTALLED = Path(__file__).resolve().parent / "installed"
ORIGIN_FILE = "origin.txt"


def checkout() -> Path | None:
    """The clone that this package runs from; None once it is installed elsewhere."""
    root = Path(__file__).resolve().parents[2]
    return root if (root / "python/ort_device").is_dir() else None


def cache_folder() -> Path:
    if chosen := os.environ.get("ORT_DEVICE_CACHE"):
        return Path(chosen).absolute()
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".cache", "ort_device")


def deadline(size: int = 0) -> float:
    """The seconds that a call may take if it moves `size` bytes."""
    text = os.environ.get("ORT_DEVICE_TIMEOUT") or "30"
    try:
        seconds = float(text)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= 86400:
        raise UsageError(f"ORT_DEVICE_TIMEOUT is '{text}'; give seconds, above 0 and up to 86400")
    return seconds + size / SLOWEST_BYTES_PER_SECOND
