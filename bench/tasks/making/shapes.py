"""Pictures of drawn shapes, whose boxes and masks are known exactly."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

NAMES = ("disc", "square", "triangle")
VOID = 255
MASK_SIDE = 96
Corners = tuple[int, int, int, int]


@dataclass
class Drawing:
    picture: Image.Image
    mask: Image.Image  # 0 for the background, and else a shape's class and 1
    boxes: list[tuple[int, Corners]]


def draw_shape(pen: ImageDraw.ImageDraw, kind: int, box: Corners, fill: Any, edge: Any) -> None:
    left, top, right, bottom = box
    if NAMES[kind] == "triangle":
        pen.polygon([(left, bottom), (right, bottom), ((left + right) / 2, top)], fill, edge)
    else:
        (pen.ellipse if NAMES[kind] == "disc" else pen.rectangle)(box, fill, edge)


def drawing(random: np.random.Generator, size: tuple[int, int], count: int, side: int) -> Drawing:
    """Shapes of about `side` pixels, on a mottled and noisy ground."""
    ground = Image.fromarray(random.integers(0, 130, (4, 4, 3), np.uint8))
    made = Drawing(ground.resize(size, Image.Resampling.BICUBIC), Image.new("L", size), [])
    for _ in range(count):
        kind = int(random.choice(len(NAMES), p=(0.45, 0.35, 0.2)))
        width, height = (round(side * random.uniform(0.7, 1.4)) for _ in size)
        left, top = int(random.integers(size[0] - width)), int(random.integers(size[1] - height))
        box = left, top, left + width, top + height
        colour = tuple(random.integers(90, 256, 3).tolist())
        draw_shape(ImageDraw.Draw(made.picture), kind, box, colour, None)
        draw_shape(ImageDraw.Draw(made.mask), kind, box, kind + 1, VOID)
        made.boxes.append((kind, box))
    noisy = np.asarray(made.picture) + random.normal(0, 6, (size[1], size[0], 3))
    made.picture = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
    return made


def small_shapes(random: np.random.Generator, most: int) -> Drawing:
    return drawing(random, (MASK_SIDE, MASK_SIDE), int(random.integers(1, most + 1)), 11)


def save_coco(path: Path, names: dict[int, str], pictures: list[dict[str, Any]]) -> None:
    """Each picture has COCO's own fields, and its `boxes`."""
    annotations: list[dict[str, Any]] = []
    for number, picture in enumerate(pictures, 1):
        picture["id"] = number
        for category, (left, top, right, bottom) in picture.pop("boxes"):
            width, height = right - left, bottom - top
            ids = {"id": len(annotations) + 1, "image_id": number, "category_id": category}
            place = {"bbox": [left, top, width, height], "area": width * height, "iscrowd": 0}
            annotations.append(ids | place)
    categories = [{"id": number, "name": name} for number, name in names.items()]
    whole = {"info": {}, "images": pictures, "annotations": annotations, "categories": categories}
    path.write_text(json.dumps(whole), encoding="utf-8")


def with_boxes(folder: Path) -> None:
    """Pictures of many sizes, with the same labels in YOLO's form and in COCO's."""
    random, pictures = np.random.default_rng(1), []
    for part in ("images", "labels"):
        (folder / part).mkdir()
    for number in range(160):
        width, height = random.integers(170, 300, 2).tolist()
        made = drawing(random, (width, height), int(random.integers(2, 8)), max(width, height) // 6)
        made.picture.save(folder / f"images/{number:03}.jpg", quality=92)
        rows = [
            f"{kind} {(left + right) / 2 / width:.6f} {(top + bottom) / 2 / height:.6f} "
            f"{(right - left) / width:.6f} {(bottom - top) / height:.6f}\n"
            for kind, (left, top, right, bottom) in made.boxes
        ]
        (folder / f"labels/{number:03}.txt").write_text("".join(rows), encoding="utf-8")
        boxes = [(kind + 1, box) for kind, box in made.boxes]
        size = {"width": width, "height": height}
        pictures.append({"file_name": f"{number:03}.jpg", **size, "boxes": boxes})
    save_coco(folder / "coco.json", dict(enumerate(NAMES, 1)), pictures)


def with_masks(folder: Path) -> None:
    """The shapes cover under 2% of a picture, and their outlines are void."""
    random = np.random.default_rng(2)
    for part in ("images", "masks"):
        (folder / part).mkdir()
    for number in range(300):
        made = small_shapes(random, 2)
        made.picture.save(folder / f"images/{number:03}.png")
        made.mask.save(folder / f"masks/{number:03}.png")
