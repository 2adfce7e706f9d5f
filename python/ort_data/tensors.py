"""Gives arrays the ranks and the types of the inputs that they are for."""

from __future__ import annotations

from typing import Any

import numpy as np

from ort_data.errors import DataError
from ort_data.request import FREE, Input, sizes

NUMPY_TYPES = {"string": "str", "bfloat16": "float32"}  # The program converts the last.


def typed(array: Any, one: Input, source: str) -> Any:
    array = np.asarray(array)
    try:
        with np.errstate(all="ignore"):
            converted = array.astype(NUMPY_TYPES.get(one.type, one.type), copy=False)
    except (TypeError, ValueError):
        raise DataError(f"'{source}' gives {array.dtype}, which {one} cannot take") from None
    if one.is_float and not np.isfinite(converted).all():
        raise DataError(
            f"'{source}' gives {one} values that are NaN or infinite. "
            "Check that file, and how it is prepared"
        )
    if converted.dtype.kind in "iub" and not np.array_equal(converted, array):
        raise DataError(
            f"'{source}' gives values from {array.min():g} to {array.max():g}, which {one} cannot "
            "hold. Prepare whole numbers in its range"
        )
    return converted


def _fits(shape: tuple[int, ...], wanted: tuple[int, ...]) -> bool:
    """A first axis of 1 suits a batch of any size, since the program joins the samples."""
    return len(shape) == len(wanted) and all(
        want in (FREE, size) or (axis == 0 and size == 1)
        for axis, (size, want) in enumerate(zip(shape, wanted))
    )


def shaped(array: Any, one: Input, source: str) -> Any:
    """Adds or removes leading axes of 1."""
    if one.shape is None:
        return array
    shape = tuple(array.shape)
    while len(shape) > len(one.shape) and shape[0] == 1:
        shape = shape[1:]
    shape = (1,) * (len(one.shape) - len(shape)) + shape
    if not _fits(shape, one.shape):
        raise DataError(
            f"'{source}' gives an array of {sizes(array.shape)}, which does not suit {one}. "
            "Check --shape and --dim, or make that shape with --preprocess FILE.py"
        )
    return array.reshape(shape)


def fitted(arrays: dict[str, Any], inputs: list[Input], source: str) -> dict[str, Any]:
    """Leaves out the arrays that no input takes."""
    return {
        one.name: shaped(typed(arrays[one.name], one, source), one, source)
        for one in inputs
        if one.name in arrays
    }
