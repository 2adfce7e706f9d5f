"""Opens a picture, whatever its form, upright and with 8 bits a channel."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ort_data.errors import DataError, reason


def open_upright(path: str) -> Image.Image:
    try:
        with Image.open(path) as picture:
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
            return picture
    except Exception as error:  # Each of Pillow's decoders has errors of its own.
        why = (
            "it is damaged, or no picture"
            if isinstance(error, UnidentifiedImageError)
            else reason(error)
        )
        raise DataError(
            f"cannot read the picture '{path}': {why}. Replace it, or move it away"
        ) from None


def open_picture(path: str) -> Image.Image:
    """In RGB. Alpha is dropped, as Pillow and OpenCV do for the makers' own code."""
    picture = open_upright(path)
    if picture.mode.startswith(("I", "F")):
        # Pillow's own conversion would turn all above 255 white.
        values = np.asarray(picture)
        white = 1 if picture.mode == "F" else 65535
        if not (values.min() >= 0 and values.max() <= white):
            raise DataError(
                f"'{path}' has values from {values.min():g} to {values.max():g}, and it is not "
                "clear which is white. Read it with --preprocess FILE.py, in a function that "
                "takes `path`"
            )
        levels = np.rint(values * 255) if picture.mode == "F" else values >> 8
        picture = Image.fromarray(levels.astype(np.uint8))
    picture.info.pop("transparency", None)
    return picture if picture.mode == "RGB" else picture.convert("RGB")
