"""The real models, each with its task, its data, and the flags that its user would have to give."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from bench.harness import ROOT

FOLDER = ROOT / "build/task-models"
DATA = FOLDER / "data"
TRUTH = FOLDER / "truth"
NEW_TOKENS = 40
BROKEN, HARMLESS = 0.05, 0.005  # the least loss of the one, and the limit of the other
# PP-OCR's files do not say how their pictures are prepared.
PP_OCR = ("--mean", "0.5", "--std", "0.5", "--channels", "bgr")


@dataclass(frozen=True)
class Subject:
    name: str
    task: str
    data: str
    pairs: int  # how many of the converted and damaged copies are its own
    labels: tuple[str, ...] = ()  # the same labels, in each form that they have
    flags: tuple[str, ...] = ()
    generates: bool = False

    @property
    def folder(self) -> Path:
        return FOLDER / self.name

    @property
    def tensors(self) -> Path:
        """Its data, as its makers' own code prepares it."""
        return FOLDER / "tensors" / self.name

    def model_in(self, folder: Path) -> Path:
        return folder if self.generates else folder / "model.onnx"


SHAPES = ("shapes/coco.json", "shapes/labels")
SUBJECTS = (
    Subject("resnet-18", "classes", "photographs", 6, ("photographs",)),
    Subject("resnet-50", "classes", "photographs", 0),
    Subject("sst-2", "classes", "reviews.csv", 6, ("reviews.csv",)),
    Subject("ner", "segments", "news.txt", 3),
    Subject("segmenter", "segments", "specks/images", 18, ("specks/masks",)),
    Subject("yolo", "boxes", "shapes/images", 18, SHAPES),
    Subject("yolo-nms", "boxes", "shapes/images", 6, SHAPES),
    Subject("yolo-rows", "boxes", "shapes/images", 6, SHAPES),
    Subject("yolo-faces", "boxes", "faces", 6),
    Subject("detr", "boxes", "street/images", 3, ("street/coco.json",)),
    Subject("ocr-detector", "map", "pages", 12, flags=PP_OCR),
    Subject("ocr-reader", "text", "lines/images", 9, ("lines/transcripts.csv",), PP_OCR),
    Subject("wav2vec2", "text", "speech/sound", 0, ("speech/transcripts.csv",)),
    Subject("whisper-tiny", "text", "speech/sound", 3, ("speech/transcripts.csv",), generates=True),
    Subject("distilgpt2", "text", "prompts.txt", 3, generates=True),
    Subject("minilm", "embedding", "topics.csv", 12, ("topics.csv",)),
    Subject("gtcrn", "signal", "spectra", 9),
)
# The subject of each pair, with the kinds of model spread over any part of the list.
PAIRS = [each for turn in range(18) for each in SUBJECTS if turn < each.pairs]
BY_NAME = {subject.name: subject for subject in SUBJECTS}
# Copies in int8 that a judge of tensors gets wrong, each with its original.
COPIES = {
    name: name.partition("-int8")[0]
    for name in (
        *("resnet-50-int8", "segmenter-int8", "ocr-detector-int8"),
        *("whisper-tiny-int8", "whisper-tiny-int8-decoder"),
        *("yolo-int8", "yolo-int8-mended", "yolo-faces-int8", "yolo-faces-int8-mended"),
    )
}


def pair_folder(seed: int, number: int) -> Path:
    return FOLDER / f"pairs/{seed}/{number}"
