"""Pictures prepared by the model's own processor, from transformers."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL import Image

from ort_data.errors import OWN_FUNCTION, DataError, reason
from ort_data.framing import FramingProbe
from ort_data.items import Framing
from ort_data.model_files import processor_name
from ort_data.picture_input import PictureInput, numbers
from ort_data.recipe import Recipe
from ort_data.request import Flags

WIDE, TALL = (96, 64), (64, 96)


def _sides(size: Any) -> dict[str, int]:
    return {key: side for key, side in dict(size or {}).items() if side}


class ProcessorSteps:
    def __init__(self, processor: Any, target: PictureInput, flags: Flags) -> None:
        self.processor, self.target = processor, target
        self.name = processor_name(processor)
        self.options = self._options_of(flags)
        self.is_reversed = flags.channels == "bgr" and not self._setting("do_flip_channel_order")
        self.notes: list[str] = []
        self._meet_fixed_size()
        self.probe = FramingProbe(lambda picture: self._process(picture, "a test pattern")[0])
        changed = ", changed by the flags" if flags.says_normalisation or flags.channels else ""
        self.how = f"By the model's own {self.name}{changed}: {self._steps()}."

    def _setting(self, name: str) -> Any:
        return self.options.get(name, getattr(self.processor, name, None))

    def _options_of(self, flags: Flags) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if flags.pixel_range or not self.target.declared.is_float:
            is_scaled = flags.pixel_range == "0..1" and self.target.declared.is_float
            options.update(do_rescale=is_scaled, rescale_factor=1 / 255, do_normalize=False)
        if flags.mean or flags.std:
            is_normalised = options.get("do_normalize", getattr(self.processor, "do_normalize", 0))
            for name, given, plain in (("mean", flags.mean, 0), ("std", flags.std, 1)):
                own = getattr(self.processor, f"image_{name}") if is_normalised else plain
                values = self.target.per_channel(given or own, f"the {name}").ravel().tolist()
                # The flags are in the model's order of channels.
                options[f"image_{name}"] = values[:: -1 if given and flags.channels == "bgr" else 1]
            options["do_normalize"] = True
        return options

    def _process(self, picture: Image.Image, source: str) -> tuple[Any, dict[str, Any]]:
        """The pixels as [channels, height, width], and the other arrays."""
        pixels = np.atleast_3d(np.asarray(picture.convert("L") if self.target.is_grey else picture))
        try:
            made = self.processor(
                [pixels], input_data_format="channels_last", return_tensors="np", **self.options
            )
            arrays = {name: np.asarray(array) for name, array in made.items()}
            planes = arrays.pop("pixel_values")[0]
            if planes.ndim != 3:
                raise ValueError("it cuts a picture into parts")
        except Exception as error:
            raise DataError(
                f"{self.name} failed on '{source}': {reason(error)}. You can {OWN_FUNCTION}"
            ) from None
        return planes[::-1] if self.is_reversed else planes, arrays

    def _meet_fixed_size(self) -> None:
        width, height = self.target.width, self.target.height
        if not width or not height:
            return
        made = {
            self._process(Image.new("RGB", size), "a test pattern")[0].shape
            for size in (WIDE, TALL)
        }
        if {shape[1:] for shape in made} == {(height, width)}:
            return
        size, wanted = _sides(self._setting("size")), {"height": height, "width": width}
        crop = _sides(self._setting("crop_size")) if self._setting("do_center_crop") else None
        if crop:
            ratio = max(wanted[side] / crop[side] for side in wanted)
            scaled = {key: round(side * ratio) for key, side in size.items()}
            self.options.update(size=scaled, crop_size=wanted)
        elif self._setting("crop_pct") and "shortest_edge" in size:
            self.options["size"] = {"shortest_edge": min(width, height)}
        else:
            self.options.update(do_resize=True, size=wanted)
            self.options.update({"pad_size": wanted} if self._setting("pad_size") else {})
        self.notes.append(
            f"The processor's own size does not suit {self.target.declared}, "
            f"so it was set to {width}x{height}."
        )

    def _steps(self) -> str:
        def words(size: Any) -> str:
            sides = _sides(size)
            if sides.keys() == {"height", "width"}:
                return f"{sides['width']}x{sides['height']}"
            return " and ".join(f"a {key.replace('_', ' ')} of {n}" for key, n in sides.items())

        steps = []
        if self._setting("do_resize") and (size := words(self._setting("size"))):
            is_square = self._setting("crop_pct") and not self._setting("do_center_crop")
            steps.append(f"resized {'and cropped ' if is_square else ''}to {size}")
        if self._setting("do_center_crop"):
            steps.append(f"cropped to {words(self._setting('crop_size'))}")
        is_bgr = self.is_reversed or self._setting("do_flip_channel_order")
        colours = "grey" if self.target.is_grey else "BGR" if is_bgr else "RGB"
        white = (
            255 * (self._setting("rescale_factor") or 1 / 255)
            if self._setting("do_rescale")
            else 255
        )
        values = f"{colours} in 0..{white:.4g}"
        if self._setting("do_normalize") and self._setting("image_mean") is not None:
            mean, std = (numbers(self._setting(f"image_{name}")) for name in ("mean", "std"))
            values += f", less {mean}, over {std}"
        return "; ".join(filter(None, (", ".join(steps), values)))

    def as_recipe(self) -> Recipe:
        """Its colours and its size, for --resize to go with."""
        sides = _sides(self._setting("crop_size" if self._setting("do_center_crop") else "size"))
        short = sides.get("shortest_edge", 0)
        size = sides.get("width", short), sides.get("height", short)
        is_normalised = self._setting("do_normalize")
        return Recipe(
            origin="the settings of the model's processor",
            size=size if all(size) else None,
            filter=Image.Resampling(self._setting("resample") or 0).name.lower(),
            white=1 if self._setting("do_rescale") else 255,
            mean=self._setting("image_mean") if is_normalised else 0,
            std=self._setting("image_std") if is_normalised else 1,
            channels="bgr" if self._setting("do_flip_channel_order") else "rgb",
        )

    def run(self, picture: Image.Image, source: str) -> tuple[dict[str, Any], Framing | None]:
        planes, arrays = self._process(picture, source)
        arrays[self.target.name] = self.target.array_of(planes)
        return arrays, self.probe.framing(picture.size)
