"""The data, as users have it. Each source has the parts `given` and `unseen`."""

from __future__ import annotations

import gzip
import random
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from bench.harness import ROOT, made_once
from bench.optimize.subjects import FOLDER
from bench.tasks.making import sentences
from bench.tasks.making.shapes import NAMES, drawing, save_coco

TOPICS = ("computers", "food", "law", "love", "politics", "science", "sports", "work")


def packages() -> Path:
    def unpack(tree: Path) -> None:
        sys.path.insert(0, str(ROOT / "tools"))
        from devtool.apt import unpack_packages

        unpack_packages(tree, ["dataset-fashion-mnist", "fortunes", "fortunes-min", "flite"])

    return made_once(FOLDER / "packages", unpack)


def parts(folder: Path, items: Sequence[Any], given: int) -> Iterator[tuple[Path, Sequence[Any]]]:
    for name, some in (("given", items[:given]), ("unseen", items[given:])):
        (folder / name).mkdir()
        yield folder / name, some


def fashion_mnist(part: str, count: int) -> list[tuple[Image.Image, int]]:
    """Zalando Research's photographs of clothes, with their labels."""
    folder = packages() / "usr/share/datasets/fashion-mnist"
    pixels = gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes())[16:]
    labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())[8:]
    pictures = np.frombuffer(pixels, np.uint8).reshape(-1, 28, 28)[:count]
    return [(Image.fromarray(each).convert("RGB"), label) for each, label in zip(pictures, labels)]


def clothes(folder: Path) -> None:
    for part, items in parts(folder, fashion_mnist("t10k", 3000), 1000):
        (part / "images").mkdir()
        for number, (picture, _) in enumerate(items):
            picture.save(part / f"images/{number:04}.png")
        rows = ((f"{number:04}.png", str(label)) for number, (_, label) in enumerate(items))
        sentences.save_table(part / "labels.csv", ("file", "label"), rows)


def reviews(folder: Path) -> None:
    made = [(text, mood) for text, mood, _ in sentences.reviews(3000, 7)]
    random.Random(1).shuffle(made)
    for part, rows in parts(folder, made, 1000):
        sentences.save_table(part / "texts.csv", ("text", "label"), rows)


def fortunes(fewest_words: int, most_words: int) -> list[tuple[str, str]]:
    """Sayings without their authors, each with the name of its file."""
    found = {}
    for topic in TOPICS:
        text = (packages() / "usr/share/games/fortunes" / topic).read_text(encoding="utf-8")
        for saying in text.split("\n%\n"):
            words = saying.partition("\t-- ")[0].split()
            if fewest_words <= len(words) <= most_words and "".join(words).isprintable():
                found[" ".join(words)] = topic
    return random.Random(2).sample(list(found.items()), len(found))


def topics(folder: Path) -> None:
    for part, rows in parts(folder, fortunes(4, 100), 1000):
        sentences.save_table(part / "texts.csv", ("text", "label"), rows)


def sayings(folder: Path) -> None:
    for part, rows in parts(folder, fortunes(12, 24)[:600], 400):
        (part / "texts.txt").write_text("".join(f"{text}\n" for text, _ in rows), encoding="utf-8")


def speech(folder: Path) -> None:
    """Sayings, read by four of Flite's voices."""
    plain = [text for text, _ in fortunes(9, 22) if all(c.isalpha() or c in " .,'?" for c in text)]
    environment = {"LD_LIBRARY_PATH": str(packages() / "usr/lib/x86_64-linux-gnu")}
    for part, texts in parts(folder, plain[:450], 300):
        (part / "sound").mkdir()
        rows = [(f"{number:03}.wav", text) for number, text in enumerate(texts)]
        for number, (name, text) in enumerate(rows):
            voice = ("slt", "rms", "awb", "kal16")[number % 4]
            flags = ["-voice", voice, "-t", text, "-o", str(part / "sound" / name)]
            subprocess.run([packages() / "usr/bin/flite", *flags], env=environment, check=True)
        sentences.save_table(part / "transcripts.csv", ("file", "text"), rows)


def shapes(folder: Path) -> None:
    dice = np.random.default_rng(7)
    drawings = [drawing(dice, (128, 128), int(dice.integers(2, 8)), 21) for _ in range(3000)]
    for part, some in parts(folder, drawings, 1000):
        (part / "images").mkdir()
        pictures = []
        for number, made in enumerate(some):
            made.picture.save(part / f"images/{number:04}.png", compress_level=1)
            boxes = [(kind + 1, box) for kind, box in made.boxes]
            size = {"width": 128, "height": 128}
            pictures.append({"file_name": f"{number:04}.png", **size, "boxes": boxes})
        save_coco(part / "coco.json", dict(enumerate(NAMES, 1)), pictures)


def make_data() -> None:
    for make in (clothes, reviews, topics, sayings, speech, shapes):
        made_once(FOLDER / "data" / make.__name__, make)
