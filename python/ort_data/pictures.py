"""Turns pictures into samples, by the steps that the model's files or the user state."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ort_data.decoding import open_picture
from ort_data.errors import OWN_FUNCTION, DataError
from ort_data.framing import FramingProbe, Size, preview
from ort_data.items import Framing, Item, Maker, Sample
from ort_data.masks import Masks
from ort_data.model_files import PROCESSORS, ModelFiles, load_processor
from ort_data.own_function import OwnFunction
from ort_data.picture_input import PictureInput, Steps
from ort_data.picture_processor import ProcessorSteps
from ort_data.recipe import Recipe, RecipeSteps, timm_recipe, ultralytics_recipe, with_flags
from ort_data.request import FREE, Input, Request
from ort_data.roles import main_input
from ort_data.tensors import fitted


def _stated_steps(request: Request, files: ModelFiles, target: PictureInput) -> Steps:
    flags = request.flags
    target.check(flags)
    if not target.declared.is_float and (flags.mean or flags.std):
        raise DataError(f"{target.declared} takes plain pixels. Leave out --mean and --std")
    recipe = None if flags.processor else ultralytics_recipe(request)
    if not recipe and (processor := load_processor("AutoImageProcessor", files, use_fast=False)):
        steps = ProcessorSteps(processor, target, flags)
        if not flags.resize:
            return steps
        recipe = steps.as_recipe()
    recipe = recipe or timm_recipe(files)
    if not recipe and not target.declared.is_float:
        recipe = Recipe(origin="the input's type")
    if not recipe and not flags.says_normalisation:
        raise DataError(
            f"nothing says how to normalise the pictures for {target.declared}: the model has no "
            f"{PROCESSORS[0]} beside it, and a wrong guess would give wrong answers. Give --mean "
            "and --std of pixels in 0..1 (ImageNet's are --mean 0.485,0.456,0.406 --std "
            "0.229,0.224,0.225), or --pixel-range 0..1 or 0..255 for plain pixels, or "
            f"--processor FOLDER, or {OWN_FUNCTION}"
        )
    return RecipeSteps(with_flags(recipe or Recipe(), flags), target)


class OwnSteps:
    def __init__(self, function: OwnFunction, target: PictureInput | None) -> None:
        self.function, self.target = function, target
        self.how = f"By {function.name}."
        self.probe = FramingProbe(self._planes)

    def _planes(self, picture: Image.Image) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "pattern.bmp"))
            if self.function.takes_path:
                picture.save(path)
            arrays = fitted(self._call(picture, path), self.function.inputs, path)
        planes = _planes_in(arrays, self.target)
        if planes is None:
            raise DataError("it returns no picture")
        return planes

    def _call(self, picture: Image.Image, path: str) -> dict[str, Any]:
        # It may change the picture that it gets.
        return self.function(path, path if self.function.takes_path else picture.copy())

    def run(self, picture: Image.Image, source: str) -> tuple[dict[str, Any], Framing | None]:
        return self._call(picture, source), self.probe.framing(picture.size)


def _planes_in(arrays: dict[str, Any], target: PictureInput | None) -> Any:
    if not target or target.name not in arrays or arrays[target.name].ndim != len(target.layout):
        return None
    planes = target.planes_of(arrays[target.name])
    return planes if len(planes) in (1, 3) else None


def _side_arrays(inputs: list[Input], size: Size) -> dict[str, Any]:
    """What detectors take beside the picture. These make them answer in the input's pixels."""
    width, height = size
    arrays: dict[str, Any] = {
        "orig_target_sizes": [width, height],
        "im_shape": [height, width],
        "image_shape": [height, width],
        "scale_factor": [1, 1],
    }
    for one in inputs:
        if one.name == "pixel_mask":
            sides = zip((one.shape or (FREE, FREE))[-2:], (height, width))
            arrays[one.name] = np.ones([own if side == FREE else side for side, own in sides], int)
    return arrays


class PictureMaker(Maker):
    def __init__(self, request: Request, files: ModelFiles, masks: list[str]) -> None:
        self.inputs = request.inputs
        declared = main_input("pictures", request.inputs)
        self.target = PictureInput(declared) if declared else None
        self.steps: Steps
        if request.flags.preprocess:
            function = OwnFunction(request.flags.preprocess, request.inputs)
            self.steps = OwnSteps(function, self.target)
        else:
            assert self.target
            self.steps = _stated_steps(request, files, self.target)
        super().__init__(self.steps.how, is_thread_safe=not request.flags.preprocess)
        if isinstance(self.steps, ProcessorSteps):
            self.notes = self.steps.notes
        self.masks = None
        if masks:
            config = files.read(*PROCESSORS)
            self.masks = Masks(
                masks, bool(config.get("do_reduce_labels", config.get("reduce_labels")))
            )
            self.how += self.masks.how

    def _open(self, path: str) -> Image.Image | None:
        """None for a file that only the user's function can read."""
        try:
            return open_picture(path)
        except DataError:
            if isinstance(self.steps, OwnSteps) and self.steps.function.takes_path:
                return None
            raise

    def samples(self, item: Item) -> Iterator[Sample]:
        picture = self._open(item.path)
        if picture is None:
            assert isinstance(self.steps, OwnSteps)
            made, framing = self.steps.function(item.source, item.path), None
        else:
            made, framing = self.steps.run(picture, item.path)
        # Some exports fix the mask's size, whatever the picture's.
        mask = made.pop("pixel_mask", None)
        arrays = fitted(made, self.inputs, item.source)
        planes = _planes_in(arrays, self.target)
        size = picture.size if picture else (1, 1)
        size = size if planes is None else (planes.shape[2], planes.shape[1])
        sides = _side_arrays(self.inputs, size)
        if mask is not None and not mask.all():
            sides["pixel_mask"] = mask
        arrays = {**fitted(sides, self.inputs, item.source), **arrays}
        sample = Sample(arrays, item.source, framing)
        sample.preview = picture and preview(picture, framing, size)
        if self.masks and item.mask:
            sample.mask = self.masks.read(item.mask, framing, size)
        yield sample
