"""What a user of the peers must write: the tensors of the given samples, and a score on them."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jiwer
import numpy as np
import onnx
import onnxruntime
import soundfile
import torch
from optimum.onnxruntime import ORTModelForSpeechSeq2Seq
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from transformers import AutoConfig, AutoFeatureExtractor, AutoImageProcessor, AutoTokenizer
from ultralytics.utils.nms import non_max_suppression

from bench.optimize.subjects import Subject
from bench.tasks.independent.agreement import PLAIN, nearest
from bench.tasks.independent.preparing import as_planes, rows_of, texts_of

Feed = dict[str, Any]
Sample = tuple[Feed, Any]  # with its label


def first_graph_in(folder: Path) -> Path:
    """The only one whose inputs the samples hold."""
    encoder = folder / "encoder_model.onnx"
    return encoder if encoder.exists() else folder / "model.onnx"


def of_text(text: str, tokenise: Any, inputs: list[Any]) -> Feed:
    feed = dict(tokenise(text, return_tensors="np"))
    feed["position_ids"] = np.arange(feed["input_ids"].size)[None]
    for cache in (each for each in inputs if each.name.startswith("past")):
        feed[cache.name] = np.zeros((1, cache.shape[1], 0, cache.shape[3]), np.float32)
    return {each.name: feed[each.name] for each in inputs}


def samples_of(subject: Subject) -> list[Sample]:
    given = subject.part("given")
    data = given / subject.data
    if data.is_file():
        inputs = onnxruntime.InferenceSession(first_graph_in(subject.folder)).get_inputs()
        tokenise = AutoTokenizer.from_pretrained(subject.folder)
        feeds = [of_text(text, tokenise, inputs) for text in texts_of(data)]
        if not subject.labels:
            return [(feed, feed["input_ids"][0, 1:]) for feed in feeds]
        numbers = AutoConfig.from_pretrained(subject.folder).label2id
        return [(f, numbers.get(r["label"], r["label"])) for f, r in zip(feeds, rows_of(data))]
    files = sorted(data.iterdir())
    if subject.task == "boxes":
        planes = (as_planes(np.asarray(Image.open(file))) for file in files)
        return [({"images": each}, number) for number, each in enumerate(planes, 1)]
    rows = rows_of(given / str(subject.labels))
    if subject.task == "text":
        extract = AutoFeatureExtractor.from_pretrained(subject.folder)
        heard = (extract(soundfile.read(file)[0], sampling_rate=16000) for file in files)
        return [({"input_features": h.input_features}, r["text"]) for h, r in zip(heard, rows)]
    process = AutoImageProcessor.from_pretrained(subject.folder)
    seen = (dict(process(Image.open(file), return_tensors="np")) for file in files)
    return [(feed, int(row["label"])) for feed, row in zip(seen, rows)]


def mean_average_precision(subject: Subject, outputs: list[Any], pictures: list[int]) -> float:
    found = [
        {"image_id": number, "category_id": int(kind) + 1, "bbox": [x, y, right - x, bottom - y]}
        | {"score": score}
        for raw, number in zip(outputs, pictures)
        for x, y, right, bottom, score, kind in non_max_suppression(
            torch.from_numpy(raw), 0.001, 0.7
        )[0].tolist()
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(subject.part("given") / str(subject.labels))
        evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
        evaluation.params.imgIds = pictures
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return float(evaluation.stats[0])


def word_accuracy(folder: Path, encoder: Any, samples: list[Sample]) -> float:
    onnx.save(encoder, first_graph_in(folder))
    model = ORTModelForSpeechSeq2Seq.from_pretrained(folder)
    made = (model.generate(torch.from_numpy(feed["input_features"]))[0] for feed, _ in samples)
    texts = AutoTokenizer.from_pretrained(folder).batch_decode(made, skip_special_tokens=True)
    return 1 - float(jiwer.wer([PLAIN(text) for _, text in samples], list(map(PLAIN, texts))))


def score_of(subject: Subject, folder: Path, model: Any, some: Iterable[Sample]) -> Any:
    """As NNCF takes it: the score, and where each sample has one, those."""
    samples = list(some)
    if subject.generates and subject.labels:
        return word_accuracy(folder, model, samples), None
    session = onnxruntime.InferenceSession(model.SerializeToString())
    outputs = (session.run(None, feed)[0] for feed, _ in samples)
    labels = [label for _, label in samples]
    if subject.task == "embedding":
        neighbours = nearest([rows[0].mean(0) for rows in outputs], 1)[:, 0]
        return float(np.mean(np.array(labels) == np.array(labels)[neighbours])), None
    if subject.task == "boxes":
        return mean_average_precision(subject, list(outputs), labels), None
    answers = (
        rows[0, :-1].argmax(-1) if subject.generates else rows.argmax(-1) for rows in outputs
    )
    right = [answer == label for answer, label in zip(answers, labels)]
    return float(np.concatenate(right).mean()), [float(each.mean()) for each in right]
