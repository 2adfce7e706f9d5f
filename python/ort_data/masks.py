"""Reads a segmenter's labels: pictures whose values are the numbers of classes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ort_data.decoding import open_upright
from ort_data.errors import DataError
from ort_data.framing import Size, framed_mask
from ort_data.items import Framing

VOID = 255
HALF = 128
AS_NUMBERS = "Save it as a grey or palette PNG whose values are the numbers of the classes"


def _classes(path: str) -> Any:
    mask = open_upright(path)
    if mask.format == "JPEG":
        raise DataError(f"the mask '{path}' is a JPEG, which blurs its classes. {AS_NUMBERS}")
    values = np.asarray(mask).astype(np.int32)
    if values.ndim == 2:
        return values
    if mask.mode != "LA" and (values[..., 1:3] != values[..., :1]).any():
        raise DataError(f"the mask '{path}' has colours, which name no classes. {AS_NUMBERS}")
    return values[..., 0]


def _is_black_and_white(values: Any) -> bool:
    """It may have soft edges, which pass through light greys and are smaller than the white."""
    grey = values[(values != 0) & (values != VOID)]
    return not grey.size or bool(HALF <= grey.max() < VOID and grey.size < (values == VOID).sum())


class Masks:
    def __init__(self, paths: list[str], drops_background: bool) -> None:
        # Otherwise they would have one class, and the object would be void.
        self.white_is_object = all(_is_black_and_white(_classes(path)) for path in paths)
        self.drops_background = drops_background and not self.white_is_object
        self.how = ""
        if self.white_is_object:
            self.how = " The masks are black and white, so white is class 1."
        elif self.drops_background:
            self.how = " In the masks, 0 is void and 1 is the first class (do_reduce_labels)."

    def read(self, path: str, framing: Framing | None, size: Size) -> Any:
        if framing is None:
            raise DataError(
                f"the mask '{path}' cannot follow its picture, which is more than scaled, cropped "
                "and padded on its way to the model. Give the inputs and the labels as tensors"
            )
        classes = _classes(path)
        height, width = classes.shape
        # A mask may be a scaled copy, with its sides rounded.
        if abs(width * framing.height - height * framing.width) >= max(
            framing.width, framing.height
        ):
            raise DataError(
                f"the mask '{path}' is {width}x{height}, and its picture is {framing.width}x"
                f"{framing.height} when upright. Give a mask of the picture's size"
            )
        if self.white_is_object:
            classes = classes >= HALF
        elif self.drops_background:
            classes = np.where(np.isin(classes, (0, VOID)), VOID, classes - 1)
        return framed_mask(classes, framing, size, VOID)[None]
