"""Each sample's tensors, by the code that the model's makers use."""

from __future__ import annotations

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
import soundfile
from PIL import Image
from transformers import AutoFeatureExtractor, AutoImageProcessor, AutoTokenizer
from ultralytics.data.augment import LetterBox

from bench.tasks.subjects import DATA, Subject

YOLO_SIDES = {"yolo": 128, "yolo-nms": 128, "yolo-rows": 128, "yolo-faces": 320}


def files_of(subject: Subject) -> list[Path]:
    return sorted(path for path in (DATA / subject.data).rglob("*") if path.is_file())


def rows_of(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def texts_of(file: Path) -> list[str]:
    if file.suffix == ".csv":
        return [row["text"] for row in rows_of(file)]
    return file.read_text(encoding="utf-8").splitlines()


def as_planes(picture: Any) -> Any:
    return picture.transpose(2, 0, 1)[None].astype(np.float32) / 255


def prepared(subject: Subject) -> Iterator[Any]:
    data = DATA / subject.data
    if data.is_file():
        tokenise = AutoTokenizer.from_pretrained(subject.folder)
        yield from (tokenise(text, return_tensors="pt") for text in texts_of(data))
    elif subject.data == "speech/sound":
        extract = AutoFeatureExtractor.from_pretrained(subject.folder)
        if subject.generates:
            # As where torch is not installed. The two differ by 2e-5, which int8 turns into words.
            extract._torch_extract_fbank_features = extract._np_extract_fbank_features
        for sound, rate in map(soundfile.read, files_of(subject)):
            yield extract(sound, sampling_rate=rate, return_tensors="pt")
    elif side := YOLO_SIDES.get(subject.name):
        for file in files_of(subject):
            yield {"images": as_planes(LetterBox(side)(image=cv2.imread(str(file)))[..., ::-1])}
    elif subject.name.startswith("ocr"):
        # The pictures are drawn at sizes that RapidOCR would not have to change.
        yield from ({"x": as_planes(cv2.imread(str(file))) * 2 - 1} for file in files_of(subject))
    else:
        process = AutoImageProcessor.from_pretrained(subject.folder)
        yield from (process(Image.open(file), return_tensors="pt") for file in files_of(subject))


def save_tensors(subject: Subject, folder: Path) -> None:
    if subject.task == "signal":
        shutil.copytree(DATA / subject.data, folder, dirs_exist_ok=True)
        return
    if subject.generates:
        names = ["input_features", "input_ids"]
    else:
        session = onnxruntime.InferenceSession(subject.folder / "model.onnx")
        names = [given.name for given in session.get_inputs()]
    for number, arrays in enumerate(prepared(subject)):
        taken: dict[str, Any] = {name: np.asarray(arrays[name]) for name in names if name in arrays}
        np.savez(folder / f"{number:03}.npz", **taken)
