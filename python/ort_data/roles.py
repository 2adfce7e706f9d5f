"""Which of a model's inputs takes the picture, the sound or the text."""

from __future__ import annotations

from ort_data.request import FREE, Input

RATE_NAMES = ("sr", "sample_rate", "sampling_rate")
LENGTH_ENDINGS = ("len", "lens", "length", "lengths")
# Words in the names of the inputs that only describe another.
SIDE_WORDS = (
    "mask",
    "token_type",
    "segment_ids",
    "position_ids",
    "_size",
    "_shape",
    "scale_factor",
)


def is_side_input(one: Input) -> bool:
    name = one.name.lower()
    is_named_so = name in RATE_NAMES or name.endswith(LENGTH_ENDINGS)
    return one.shape == () or is_named_so or any(word in name for word in SIDE_WORDS)


def picture_layout(one: Input) -> str | None:
    """Its axes, as in "nchw". None if it cannot hold a picture."""
    if one.shape is None:
        return "nchw"
    for layout in {4: ("nchw", "nhwc"), 3: ("chw", "hwc")}.get(len(one.shape), ()):
        if one.shape[layout.index("c")] in (1, 3):
            return "nhw" if layout == "chw" and one.shape[0] == 1 else layout
    if len(one.shape) == 4 and one.shape[1] == FREE:
        return "nchw"
    return "nhw" if len(one.shape) == 3 and min(one.shape[1:]) > 1 else None


def main_input(kind: str, inputs: list[Input]) -> Input | None:
    """The first one that can take this kind of data."""

    def suits(one: Input) -> bool:
        if kind == "text":
            return one.type in ("string", "int32", "int64") and len(one.shape or ()) <= 2
        if kind == "sound":
            return one.is_float or one.type == "int16"
        return (one.is_float or one.type == "uint8") and picture_layout(one) is not None

    return next((one for one in inputs if not is_side_input(one) and suits(one)), None)
