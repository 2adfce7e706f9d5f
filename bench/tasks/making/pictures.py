"""Photographs from scikit-image, Ultralytics and OpenCV, and text drawn with Pillow."""

from __future__ import annotations

import random
from pathlib import Path

import cv2
import skimage.data
import torch
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from transformers import AutoImageProcessor, AutoModelForObjectDetection, pipeline
from ultralytics.utils import ASSETS

from bench.loops.models import checkpoint
from bench.tasks.making.sentences import news, reviews, save_table
from bench.tasks.making.shapes import save_coco

IN_OPENCV = "usr/share/doc/opencv-doc/examples/data"
OF_OPENCV = "apple baboon building butterfly fruits home messi5 orange squirrel_cls stuff aloeL"
OF_SKIMAGE = "astronaut.png chelsea.png coffee.png motorcycle_left.png rocket.jpg camera.png"


def crop(picture: Image.Image, dice: random.Random, least: float) -> Image.Image:
    width, height = (round(side * dice.uniform(least, 1)) for side in picture.size)
    left, top = dice.randint(0, picture.width - width), dice.randint(0, picture.height - height)
    part = picture.convert("RGB").crop((left, top, left + width, top + height))
    part.thumbnail((400, 400))
    return part


def frames(video: Path, step: int) -> list[Image.Image]:
    capture = cv2.VideoCapture(str(video))
    read = (capture.read()[1] for _ in range(int(capture.get(cv2.CAP_PROP_FRAME_COUNT))))
    chosen = (frame for number, frame in enumerate(read, 1) if number % step == 0)
    return [Image.fromarray(frame[..., ::-1]) for frame in chosen if frame is not None]


def photographs(folder: Path, packages: Path) -> None:
    """Crops, in folders named by the class that ResNet-50 gives them."""
    files = [packages / IN_OPENCV / f"{name}.jpg" for name in OF_OPENCV.split()]
    files += [Path(skimage.data.data_dir, name) for name in OF_SKIMAGE.split()]
    files += sorted(ASSETS.glob("*.jpg"))
    classify = pipeline("image-classification", str(checkpoint("microsoft/resnet-50")))
    names = list(classify.model.config.id2label.values())
    dice = random.Random(1)
    for number in range(200):
        picture = crop(Image.open(files[number % len(files)]), dice, 0.4)
        name = classify(picture)[0]["label"]
        # ImageNet has two cranes.
        named = folder / (name if names.count(name) == 1 else str(names.index(name)))
        named.mkdir(exist_ok=True)
        picture.save(named / f"{number:03}.jpg", quality=92)


def faces(folder: Path, packages: Path) -> None:
    sources = frames(packages / IN_OPENCV / "Megamind.avi", 40)
    sources += [Image.fromarray(skimage.data.astronaut()), Image.fromarray(skimage.data.camera())]
    sources += [Image.open(file) for file in sorted(ASSETS.glob("*.jpg"))]
    dice = random.Random(2)
    for number in range(100):
        sheet = Image.new("RGB", (480, 400))
        for corner in ((0, 0), (240, 0), (0, 200), (240, 200)):
            sheet.paste(crop(dice.choice(sources), dice, 0.5).resize((240, 200)), corner)
        sheet.save(folder / f"{number:03}.jpg", quality=92)


def street(folder: Path, packages: Path) -> None:
    """The labels are DETR's own boxes at its full size, which is over twice the benchmark's."""
    source = checkpoint("facebook/detr-resnet-50")
    model = AutoModelForObjectDetection.from_pretrained(source, use_pretrained_backbone=False)
    processor = AutoImageProcessor.from_pretrained(source)
    sources = frames(packages / IN_OPENCV / "vtest.avi", 70)
    sources += [Image.open(file) for file in sorted(ASSETS.glob("*.jpg"))]
    sources += [Image.open(packages / IN_OPENCV / "messi5.jpg")]
    (folder / "images").mkdir()
    pictures = []
    for number, picture in enumerate(sources):
        picture.save(folder / f"images/{number:03}.jpg", quality=92)
        with torch.no_grad():
            outputs = model(**processor(picture, return_tensors="pt"))
        found = processor.post_process_object_detection(outputs, 0.8, [picture.size[::-1]])[0]
        boxes = list(zip(found["labels"].tolist(), found["boxes"].tolist()))
        size = {"width": picture.width, "height": picture.height}
        pictures.append({"file_name": f"{number:03}.jpg", **size, "boxes": boxes})
    names = {number: name for number, name in model.config.id2label.items() if name != "N/A"}
    save_coco(folder / "coco.json", names, pictures)


def write(page: Image.Image, place: tuple[int, int], text: str, size: int, ink: int) -> None:
    ImageDraw.Draw(page).text(place, text, (ink, ink, ink + 30), ImageFont.load_default(size))


def pages(folder: Path) -> None:
    dice, words = random.Random(3), " ".join(news(300, 5)).split()
    for number in range(60):
        page = Image.new("RGB", (224, 160), tuple(dice.randint(200, 255) for _ in "rgb"))
        for top in range(6, 140, 30):
            text = " ".join(words.pop() for _ in range(dice.randint(1, 3)))
            write(
                page, (dice.randint(4, 50), top), text, dice.randint(11, 18), dice.randint(0, 130)
            )
        page.save(folder / f"{number:03}.png")


def lines(folder: Path) -> None:
    """Some are blurred enough to be misread."""
    dice, rows = random.Random(4), []
    (folder / "images").mkdir()
    for number, (sentence, _, _) in enumerate(reviews(120, 6)):
        line = Image.new("RGB", (320, 48), tuple(dice.randint(200, 255) for _ in "rgb"))
        text = " ".join(sentence.split()[:4])
        write(line, (4, 10), text, 22, dice.randint(0, 100))
        blurred = line.filter(ImageFilter.GaussianBlur(dice.uniform(0, 2)))
        blurred.save(folder / f"images/{number:03}.png")
        rows.append((f"{number:03}.png", text))
    save_table(folder / "transcripts.csv", ("file", "text"), rows)
