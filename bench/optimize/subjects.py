"""The real models, and where their data lies: `given` for the tools, and `unseen` to judge by."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from bench.harness import ROOT

FOLDER = ROOT / "build/optimize"
MAX_DROP = 0.01
PEERS = ("ort-dynamic", "ort-static", "nncf", "nncf-control", "olive-dynamic", "olive-static")


@dataclass(frozen=True)
class Subject:
    name: str
    task: str
    source: str  # of its data
    data: str
    labels: str | None
    generates: bool = False

    @property
    def folder(self) -> Path:
        return FOLDER / "models" / self.name

    def model_in(self, folder: Path) -> Path:
        return folder if self.generates else folder / "model.onnx"

    def part(self, name: str) -> Path:
        return FOLDER / "data" / self.source / name

    def data_flags(self, part: str) -> tuple[str | Path, ...]:
        labels = ("--labels", self.part(part) / self.labels) if self.labels else ()
        return "--data", self.part(part) / self.data, *labels


SUBJECTS = (
    Subject("resnet-50", "classes", "clothes", "images", "labels.csv"),
    Subject("mobilenet-v2", "classes", "clothes", "images", "labels.csv"),
    Subject("dinov2-small", "classes", "clothes", "images", "labels.csv"),
    Subject("sst-2", "classes", "reviews", "texts.csv", "texts.csv"),
    Subject("minilm", "embedding", "topics", "texts.csv", "texts.csv"),
    Subject("yolo", "boxes", "shapes", "images", "coco.json"),
    Subject("whisper-tiny", "text", "speech", "sound", "transcripts.csv", generates=True),
    Subject("distilgpt2", "text", "sayings", "texts.txt", None, generates=True),
)
BY_NAME = {subject.name: subject for subject in SUBJECTS}
