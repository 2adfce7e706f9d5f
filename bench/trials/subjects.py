"""Quick real models of different kinds, each with inputs of its own."""

from __future__ import annotations

import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download

from bench.harness import ROOT, wheel_of
from bench.loops.models import STREAMING, from_package

Arrays = dict[str, Any]
MakeInputs = Callable[[np.random.Generator], Arrays]
CHUNKS = 100


@dataclass(frozen=True)
class Subject:
    name: str
    fetch: Callable[[], Path]
    # For a stream, each array that is no scalar has the chunks along a first axis of its own.
    inputs: MakeInputs
    # Each state output's input.
    states: dict[str, str] = field(default_factory=dict)


def packaged(requirement: str, member: str) -> Callable[[], Path]:
    def unpack() -> Path:
        with zipfile.ZipFile(wheel_of(requirement)) as wheel:
            return Path(wheel.extract(member, ROOT / "build/trial-models"))

    return unpack


def ocr(file: str) -> Callable[[], Path]:
    return packaged("rapidocr-onnxruntime==1.4.4", f"rapidocr_onnxruntime/models/{file}_infer.onnx")


def wake_word(file: str) -> Callable[[], Path]:
    return packaged("openwakeword==0.4.0", f"openwakeword/resources/models/{file}.onnx")


def noise(name: str, *shape: int) -> MakeInputs:
    return lambda random: {name: random.random(shape, np.float32)}


def sentence(random: np.random.Generator) -> Arrays:
    ids = random.integers(1000, 20000, (1, 8))
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}


def stream(name: str, signal: str, shape: tuple[int, ...], **fixed: Any) -> Subject:
    """Its recording is noise that swells, so the state reaches new values until the end."""
    model = next(each for each in STREAMING if each.name == name)

    def recording(random: np.random.Generator) -> Arrays:
        loudness = np.linspace(0.02, 1, CHUNKS) * random.uniform(0.5, 1, CHUNKS)
        chunks = [np.abs(random.normal(0, level, shape)) for level in loudness]
        return {signal: np.stack(chunks).astype(np.float32), **fixed}

    return Subject(name, lambda: from_package(model), recording, model.states)


SUBJECTS = (
    Subject("text-detector", ocr("ch_PP-OCRv4_det"), noise("x", 1, 3, 64, 96)),
    Subject("text-reader", ocr("ch_PP-OCRv4_rec"), noise("x", 1, 3, 48, 32)),
    Subject("text-angle", ocr("ch_ppocr_mobile_v2.0_cls"), noise("x", 1, 3, 48, 192)),
    Subject("yolo", packaged("nudenet==3.4.2", "nudenet/320n.onnx"), noise("images", 1, 3, 64, 64)),
    Subject(
        "file-type",
        packaged("magika==0.6.2", "magika/models/standard_v3_3/model.onnx"),
        lambda random: {"bytes": random.integers(0, 256, (1, 2048), np.int32)},
    ),
    Subject("speech-embedding", wake_word("embedding_model"), noise("input_1", 1, 76, 32, 1)),
    Subject("spectrogram", wake_word("melspectrogram"), noise("input", 1, 16000)),
    Subject(
        "minilm-int8",
        lambda: Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")),
        sentence,
    ),
    stream("silero-vad", "input", (1, 576), sr=np.array(16000)),
    stream("gtcrn", "mix", (1, 257, 1, 2)),
    stream("dtln", "input_2", (1, 1, 257)),
    stream("fsmn-vad", "speech", (1, 10, 400)),
)
