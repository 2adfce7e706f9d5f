"""Where a picture lies in the model's input, and what goes through the same geometry."""

from __future__ import annotations

import functools
from typing import Any, Callable

import numpy as np
from PIL import Image

from ort_data.errors import DataError
from ort_data.items import Framing

Size = tuple[int, int]  # width, height

PREVIEW_SIDE = 320
PADDING_GREY = (114, 114, 114)
DARK, LIGHT = 32, 224  # the ends of a ramp, clear of black and white padding
MARK = 77  # a level that nobody pads with


def _laid_out(
    picture: Image.Image, framing: Framing, size: Size, fill: Any, **how: Any
) -> Image.Image:
    scaled = (
        max(1, round(framing.width * framing.scale_x)),
        max(1, round(framing.height * framing.scale_y)),
    )
    canvas = Image.new(picture.mode, size, fill)
    canvas.paste(picture.resize(scaled, **how), (round(framing.offset_x), round(framing.offset_y)))
    return canvas


def preview(picture: Image.Image, framing: Framing | None, size: Size) -> Image.Image:
    """The model's input as a small picture."""
    shrink = min(1.0, PREVIEW_SIDE / max(size))
    small = max(1, round(size[0] * shrink)), max(1, round(size[1] * shrink))
    width, height = picture.size
    framing = framing or Framing(width, height, size[0] / width, size[1] / height, 0, 0)
    shrunk = Framing(width, height, *(value * shrink for value in framing[2:]))
    smooth = Image.Resampling.BILINEAR
    return _laid_out(picture, shrunk, small, PADDING_GREY, resample=smooth, reducing_gap=1.0)


def framed_mask(classes: Any, framing: Framing, size: Size, void: int) -> Any:
    mask = Image.fromarray(classes.astype(np.int32))
    return np.asarray(_laid_out(mask, framing, size, void, resample=Image.Resampling.NEAREST))


def _rise(length: int) -> float:
    """Of a ramp, for each pixel. In a short one it is whole, so that rounding does not bend it."""
    return (LIGHT - DARK) // length or (LIGHT - DARK) / length


def _ramp(length: int) -> Any:
    return np.rint(DARK + _rise(length) * np.arange(length)).astype(np.uint8)


def _place_of_ramp(length: int, levels: Any, is_inside: Any) -> tuple[int, int] | None:
    """The length to which a ramp was scaled, and where it starts. None if it is no ramp now."""
    places = np.flatnonzero(is_inside)
    # Resampling bends its ends.
    trim = len(places) // 8
    inner = places[trim : len(places) - trim]
    if len(inner) < 2:
        return None
    shares = ((levels[inner] - DARK) / _rise(length) + 0.5) / length
    slope, start = np.polyfit(inner + 0.5, shares, 1)
    if slope <= 0 or np.abs(shares - (inner + 0.5) * slope - start).max() > 0.02:
        return None
    first, last = -start / slope, (1 - start) / slope
    # An edge that can be seen is surer than one that is worked out.
    near = max(0.5, 0.004 / slope)
    first = places[0] if abs(first - places[0]) < near else round(first)
    last = places[-1] + 1 if abs(last - places[-1] - 1) < near else round(last)
    return int(last - first), int(first)


class FramingProbe:
    """Measures the geometry of a processor that does not state it, by giving it ramps of colour.

    `planes` turns a picture into the model's input, as [channels, height, width].
    """

    def __init__(self, planes: Callable[[Image.Image], Any]) -> None:
        self._planes = planes
        self.framing = functools.lru_cache(maxsize=4096)(self._measure)

    def _run(self, *colours: Any, size: Size) -> Any:
        shape = size[1], size[0]
        bands = [Image.fromarray(np.full(shape, colour, np.uint8)) for colour in colours]
        return self._planes(Image.merge("RGB", bands))

    def _centre(self, *colours: int, size: Size) -> Any:
        planes = self._run(*colours, size=size)
        return planes[:, planes.shape[1] // 2, planes.shape[2] // 2].astype(np.float64)

    @functools.cached_property
    def _levels(self) -> tuple[Any, Any, list[int]] | None:
        """Each channel's value for black and for one level more, and the places of R, G and B."""
        size = 256, 256
        dark, light = (self._centre(level, level, level, size=size) for level in (DARK, LIGHT))
        step = (light - dark) / (LIGHT - DARK)
        if not (np.abs(step) > 0).all():
            return None
        order = np.argsort((self._centre(DARK, 128, LIGHT, size=size) - dark) / step)
        return dark - DARK * step, step, [int(channel) for channel in order]

    def _ramps(self, size: Size) -> Any:
        """What becomes of a ramp across, a ramp down and a flat mark, in levels of 0..255."""
        if self._levels is None:
            return None
        black, step, order = self._levels
        probes = _ramp(size[0]), _ramp(size[1])[:, None], MARK
        if len(order) == 1:
            planes = [self._run(probe, probe, probe, size=size)[0] for probe in probes]
            return [(plane - black[0]) / step[0] for plane in planes]
        planes = self._run(*probes, size=size)
        return [(planes[c].astype(np.float32) - float(black[c])) / float(step[c]) for c in order]

    def _measure(self, size: Size) -> Framing | None:
        """None where the picture is more than scaled and moved."""
        try:
            ramps = self._ramps(size)
        except DataError:
            return None
        if ramps is None:
            return None
        across, down, mark = ramps
        is_inside = np.abs(mark - MARK) < 2
        row, column = is_inside.sum(1).argmax(), is_inside.sum(0).argmax()
        x = _place_of_ramp(size[0], across[row], is_inside[row])
        y = _place_of_ramp(size[1], down[:, column], is_inside[:, column])
        return x and y and Framing(*size, x[0] / size[0], y[0] / size[1], x[1], y[1])
