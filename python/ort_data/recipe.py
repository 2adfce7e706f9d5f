"""Pictures prepared by a few stated steps: those of Ultralytics, of timm, or of the flags."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from ort_data.errors import OWN_FUNCTION, DataError
from ort_data.framing import Size
from ort_data.items import Framing
from ort_data.model_files import ModelFiles
from ort_data.picture_input import PictureInput, numbers
from ort_data.request import Flags, Request

LETTERBOX_GREY = 114


@dataclass
class Recipe:
    origin: str = "the flags"
    size: Size | None = None  # for the axes that the model leaves free
    resize: str = "stretch"  # or crop, letterbox
    filter: str = "bilinear"  # Pillow's, or "opencv" for the bilinear one of that library
    kept_share: float = 1  # of each side, by the crop that follows the resizing
    white: int = 1
    mean: Any = 0
    std: Any = 1
    channels: str = "rgb"


def ultralytics_recipe(request: Request) -> Recipe | None:
    metadata = request.metadata
    # YOLOv5 names no author, and its classifiers are normalised otherwise than its detectors.
    is_yolov5 = "stride" in metadata and 3 in request.output_ranks.values()
    if metadata.get("author") != "Ultralytics" and not is_yolov5:
        return None
    sides = [int(side) for side in re.findall(r"\d+", metadata.get("imgsz", "640"))] or [640]
    recipe = Recipe("Ultralytics' metadata in the model", (sides[-1], sides[0]))
    if metadata.get("task") == "classify":
        recipe.resize = "crop" if sides[0] == sides[-1] else "stretch"
    else:
        model = metadata.get("head") or metadata.get("description", "")
        recipe.resize = "stretch" if re.search("rt-?detr", model, re.IGNORECASE) else "letterbox"
        recipe.filter = "opencv"
    return recipe


def timm_recipe(files: ModelFiles) -> Recipe | None:
    config = files.read("config.json")
    stated = config.get("pretrained_cfg") or config
    if not all(key in stated for key in ("input_size", "mean", "std")):
        return None
    resize = {"center": "crop", "squash": "stretch"}.get(stated.get("crop_mode") or "center")
    filter_name = stated.get("interpolation") or "bicubic"
    if not resize or filter_name.upper() not in Image.Resampling.__members__:
        raise DataError(
            f"config.json asks for timm's crop_mode '{stated.get('crop_mode')}' with "
            f"'{filter_name}', which only timm can follow. Call timm, and {OWN_FUNCTION}"
        )
    return Recipe(
        origin="timm's settings in config.json",
        size=(stated["input_size"][-1], stated["input_size"][-2]),
        resize=resize,
        filter=filter_name,
        kept_share=stated.get("crop_pct") or 0.875,
        mean=stated["mean"],
        std=stated["std"],
    )


def with_flags(recipe: Recipe, flags: Flags) -> Recipe:
    if recipe.origin != Recipe.origin and (
        flags.says_normalisation or flags.resize or flags.channels
    ):
        recipe.origin += ", changed by the flags"
    if flags.resize and flags.resize != recipe.resize:
        recipe.resize, recipe.kept_share = flags.resize, 1
        recipe.filter = "opencv" if flags.resize == "letterbox" else recipe.filter
    if flags.pixel_range:
        recipe.white, recipe.mean, recipe.std = 255 if flags.pixel_range == "0..255" else 1, 0, 1
    recipe.mean, recipe.std = flags.mean or recipe.mean, flags.std or recipe.std
    recipe.channels = flags.channels or recipe.channels
    return recipe


class RecipeSteps:
    def __init__(self, recipe: Recipe, target: PictureInput) -> None:
        self.recipe, self.target = recipe, target
        self.mean = target.per_channel(recipe.mean, "the mean")
        self.std = target.per_channel(recipe.std, "the std")
        self.width = target.width or (recipe.size and recipe.size[0])
        self.height = target.height or (recipe.size and recipe.size[1])
        colours = "grey" if target.is_grey else recipe.channels.upper()
        values = f"0..{recipe.white}" if target.declared.is_float else "0..255"
        if target.declared.is_float and (self.mean.any() or (self.std != 1).any()):
            values += f", less {numbers(self.mean)}, over {numbers(self.std)}"
        self.how = f"By {recipe.origin}: {self._geometry()}; {colours} in {values}."

    def _geometry(self) -> str:
        recipe = self.recipe
        if not self.width and not self.height:
            return "each picture at its own size"
        library = "OpenCV's bilinear" if recipe.filter == "opencv" else f"Pillow's {recipe.filter}"
        if not self.width or not self.height:
            side = f"width of {self.width}" if self.width else f"height of {self.height}"
            return f"scaled to a {side} with {library} filter"
        verb = {"stretch": "stretched", "crop": "scaled and cropped", "letterbox": "letterboxed"}
        share = f", keeping the middle {recipe.kept_share:.1%}" if recipe.kept_share != 1 else ""
        return f"{verb[recipe.resize]} to {self.width}x{self.height} with {library} filter{share}"

    def _size(self, width: int, height: int) -> Size:
        if self.width and not self.height:
            return self.width, max(1, round(height * self.width / width))
        if self.height and not self.width:
            return max(1, math.ceil(width * self.height / height)), self.height
        return self.width or width, self.height or height

    def _scaled(self, width: int, height: int, size: Size) -> Size:
        """Rounded as Ultralytics, timm and torchvision round it."""
        if self.recipe.resize == "letterbox":
            ratio = min(size[0] / width, size[1] / height)
            return max(1, round(width * ratio)), max(1, round(height * ratio))
        across, down = (math.floor(side / self.recipe.kept_share) for side in size)
        if self.recipe.resize == "stretch":
            return across, down
        if across == down:
            short = min(width, height)
            return int(across * width / short), int(down * height / short)
        ratio = min(width / across, height / down)
        return round(width / ratio), round(height / ratio)

    def _resized(self, picture: Image.Image, size: Size) -> Image.Image:
        if self.recipe.filter != "opencv":
            return picture.resize(size, Image.Resampling[self.recipe.filter.upper()])
        import cv2

        return Image.fromarray(
            cv2.resize(np.asarray(picture), size, interpolation=cv2.INTER_LINEAR)
        )

    def run(self, picture: Image.Image, source: str) -> tuple[dict[str, Any], Framing | None]:
        picture = picture.convert("L") if self.target.is_grey else picture
        width, height = picture.size
        size = self._size(width, height)
        scaled = self._scaled(width, height, size)
        left, top = (
            (side - length) // 2 if side > length else -round((length - side) / 2)
            for side, length in zip(size, scaled)
        )
        canvas = Image.new(picture.mode, size, (LETTERBOX_GREY,) * len(picture.mode))
        canvas.paste(self._resized(picture, scaled), (left, top))
        planes = np.atleast_3d(np.asarray(canvas)).transpose(2, 0, 1)
        planes = planes[::-1] if self.recipe.channels == "bgr" else planes
        if self.target.declared.is_float:
            planes = planes.astype(np.float32, order="C")
            planes /= np.float32(255 / self.recipe.white)
            planes -= self.mean
            planes /= self.std
        framing = Framing(width, height, scaled[0] / width, scaled[1] / height, left, top)
        return {self.target.name: self.target.array_of(planes)}, framing
