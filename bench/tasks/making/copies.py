"""Changed copies of a model's folder."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import onnx

from bench.tasks.independent.running import feeds_of
from bench.tasks.making.conversions import CONVERSIONS, UNSIGNED, Feeds, static
from bench.tasks.subjects import BY_NAME, COPIES, Subject

Change = Callable[[Path, Path, Feeds], None]
CALIBRATION_SAMPLES = 12


def save_copy(subject: Subject, change: Change, folder: Path, graphs: str = "*.onnx") -> None:
    """The graphs that the pattern does not name, and all other files, are linked."""
    feeds = list(feeds_of(subject))
    for file in subject.folder.iterdir():
        (folder / file.name).unlink(missing_ok=True)
        if file.match(graphs):
            change(file, folder / file.name, feeds[:: len(feeds) // CALIBRATION_SAMPLES + 1])
        else:
            os.link(file, folder / file.name)


def but_the_last_concat(source: Path, target: Path, feeds: Feeds) -> None:
    last = [node.name for node in onnx.load(source).graph.node if node.op_type == "Concat"][-1]
    static(source, target, feeds, nodes_to_exclude=[last], **UNSIGNED)


def calibrated_on_bytes(source: Path, target: Path, feeds: Feeds) -> None:
    """A common slip: the calibration gets pixels from 0 to 255, and the model from -1 to 1."""
    as_bytes = [{name: (feed[name] + 1) * 127.5 for name in feed} for feed in feeds]
    static(source, target, as_bytes, extra_options={"ActivationSymmetric": True})


RECIPES: dict[str, Change] = {
    "resnet-50-int8": CONVERSIONS["static"],
    "segmenter-int8": calibrated_on_bytes,
    "whisper-tiny-int8": CONVERSIONS["dynamic"],
    "whisper-tiny-int8-decoder": CONVERSIONS["dynamic"],
    "yolo-int8-mended": but_the_last_concat,
    "yolo-faces-int8-mended": but_the_last_concat,
}


def make_copy(name: str, folder: Path) -> None:
    change = RECIPES.get(name, CONVERSIONS["static-per-channel"])
    graphs = "decoder*.onnx" if name.endswith("decoder") else "*.onnx"
    save_copy(BY_NAME[COPIES[name]], change, folder, graphs)
