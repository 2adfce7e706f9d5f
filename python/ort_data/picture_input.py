"""The input that takes a picture, and what any way of filling it offers."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from PIL import Image

from ort_data.errors import DataError
from ort_data.items import Framing
from ort_data.request import FREE, Flags, Input
from ort_data.roles import picture_layout


class PictureInput:
    def __init__(self, declared: Input) -> None:
        self.declared = declared
        self.name = declared.name
        self.layout = picture_layout(declared) or "nchw"
        fixed = {
            axis: size for axis, size in zip(self.layout, declared.shape or ()) if size != FREE
        }
        self.width, self.height = fixed.get("w"), fixed.get("h")
        self.is_grey = "c" not in self.layout or fixed.get("c") == 1

    def array_of(self, planes: Any) -> Any:
        """From [channels, height, width]."""
        array = planes.transpose(1, 2, 0) if self.layout.endswith("c") else planes
        return array[None] if len(self.layout) == 4 else array

    def planes_of(self, array: Any) -> Any:
        array = array[0] if len(self.layout) == 4 else array
        return array.transpose(2, 0, 1) if self.layout.endswith("c") else array

    def per_channel(self, values: Any, what: str) -> Any:
        """As [channels, 1, 1]."""
        channels = 1 if self.is_grey else 3
        array = np.array(values, np.float32).reshape(-1, 1, 1)
        if len(array) not in (1, channels):
            raise DataError(
                f"{what} has {len(array)} numbers, and {self.declared} has {channels} "
                f"channel{'s' * (channels > 1)}. Give one number, or one for each channel"
            )
        return np.broadcast_to(array, (channels, 1, 1))

    def check(self, flags: Flags) -> None:
        if flags.std and 0 in flags.std:
            raise DataError("--std has a 0, and the pixels are divided by it. Give 1 for no change")
        if flags.mean and max(flags.mean) > 1 and not flags.pixel_range:
            raise DataError(
                f"--mean is {max(flags.mean):g}, and the pixels run from 0 to 1. "
                "Add --pixel-range 0..255 if the mean and the std are for that range"
            )


class Steps(Protocol):
    """What turns a picture into arrays."""

    how: str

    def run(self, picture: Image.Image, source: str) -> tuple[dict[str, Any], Framing | None]: ...


def numbers(values: Any) -> str:
    flat = [f"{value:.6g}" for value in np.ravel(values)]
    return flat[0] if len(set(flat)) == 1 else ", ".join(flat)
