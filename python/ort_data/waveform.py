"""Reads a recording, and fills the inputs of a model that takes plain sound."""

from __future__ import annotations

from typing import Any

import numpy as np
import soundfile
import soxr

from ort_data.errors import OWN_FUNCTION, DataError, reason
from ort_data.request import FREE, Input
from ort_data.roles import LENGTH_ENDINGS, RATE_NAMES


def read_sound(path: str, rate: int | None) -> tuple[Any, int]:
    """Mono float32 in -1..1, at that rate or else its own. librosa.load gives the same."""
    try:
        with open(path, "rb") as file:
            frames, own_rate = soundfile.read(file, dtype="float32", always_2d=True)
    except (OSError, RuntimeError, ValueError) as error:
        why = getattr(error, "error_string", "").rstrip(".") or reason(error)
        raise DataError(
            f"cannot read the sound '{path}': {why}. Replace it, or move it away"
        ) from None
    sound = frames.mean(axis=1)
    if rate and rate != own_rate:
        length = -(-len(sound) * rate // own_rate)
        sound = padded(soxr.resample(sound, own_rate, rate)[:length], length)
    if not len(sound):
        raise DataError(f"'{path}' holds no sound. Replace it, or move it away")
    return sound, rate or own_rate


def padded(sound: Any, length: int) -> Any:
    return np.pad(sound, (0, length - len(sound)))


def side_arrays(inputs: list[Input], rate: int, length: int | None) -> dict[str, Any]:
    arrays = {one.name: rate for one in inputs if one.name.lower() in RATE_NAMES}
    lengths = [one.name for one in inputs if one.name.lower().endswith(LENGTH_ENDINGS)]
    return {**arrays, **dict.fromkeys(lengths if length else (), length)}


class Waveform:
    """The input that takes plain sound, along its one long axis."""

    def __init__(self, declared: Input) -> None:
        self.declared = declared
        shape = declared.shape or (FREE, FREE)
        long = [axis for axis, size in enumerate(shape) if size != 1 and (axis or len(shape) == 1)]
        if len(long) > 1 and any(shape[axis] != FREE for axis in long):
            raise DataError(
                f"{declared} takes features or several channels, and nothing says how to make "
                f"them from a recording. You can {OWN_FUNCTION}"
            )
        axis = long[-1] if long else len(shape) - 1
        self.length = None if shape[axis] == FREE else shape[axis]
        self.planned_length = declared.planned[axis] if declared.planned else None
        self.shape = [FREE if place == axis else 1 for place in range(len(shape))]

    def values(self, sound: Any) -> Any:
        is_float = self.declared.is_float
        return sound if is_float else np.rint(sound * 32768).clip(-32768, 32767)

    def how(self, rate: int, origin: str) -> str:
        values = "in -1..1" if self.declared.is_float else "in 16 bits"
        return f"As mono sound {values} at {rate:,} Hz ({origin})"
