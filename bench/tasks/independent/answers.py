"""A model's answer to each sample, decoded as its makers decode it."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import torch
from transformers import AutoImageProcessor, AutoTokenizer
from transformers.models.detr.modeling_detr import DetrObjectDetectionOutput
from ultralytics.utils.nms import non_max_suppression

from bench.tasks.independent.running import feeds_of, generated, outputs_of
from bench.tasks.subjects import Subject

SURE = {"detr": 0.5}  # the makers' default least score, where it is not Ultralytics' 0.25


def boxes(subject: Subject, outputs: list[Any], feed: dict[str, Any], least: float) -> Any:
    """Rows of left, top, right, bottom, score and class, in the pixels of the model's input."""
    if subject.name == "detr":
        logits, places = map(torch.from_numpy, outputs)
        decode = AutoImageProcessor.from_pretrained(subject.folder).post_process_object_detection
        given = DetrObjectDetectionOutput(logits=logits, pred_boxes=places)
        found = decode(given, least, [feed["pixel_values"].shape[2:]])[0]
        return np.column_stack([found["boxes"], found["scores"], found["labels"]])
    if subject.name == "yolo-rows":
        places, classes, scores = outputs
        return np.column_stack([places, scores, classes])
    # Quantised boxes overlap by exactly 0.7, which single precision rounds either way.
    raw = torch.from_numpy(outputs[0]).double()
    return non_max_suppression(raw, least, 0.7, max_time_img=60)[0].numpy()


def regions(probabilities: Any) -> Any:
    """As rows of boxes. The thresholds and the dilation are RapidOCR's."""
    inside = cv2.dilate((probabilities > 0.3).astype(np.uint8), np.ones((2, 2), np.uint8))
    rows = []
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(inside)[2][1:]:
        score = probabilities[top : top + height, left : left + width].mean()
        if min(width, height) > 3 and score > 0.5:
            rows.append((left, top, left + width, top + height, score, 0))
    return np.array(rows).reshape(-1, 6)


def transcripts(subject: Subject, best: list[Any]) -> list[str]:
    if subject.name == "wav2vec2":
        return list(AutoTokenizer.from_pretrained(subject.folder).batch_decode(best))
    metadata = {e.key: e.value for e in onnx.load(subject.folder / "model.onnx").metadata_props}
    alphabet = ["", *metadata["character"].splitlines(), " "]
    return ["".join(alphabet[each] for each, _ in itertools.groupby(row)) for row in best]


def answers_of(subject: Subject, folder: Path, least: float | None = None) -> list[Any]:
    """`least` is the lowest score of a box."""
    if subject.generates:
        return list(generated(subject, folder))
    outputs = outputs_of(subject, folder)
    if subject.task == "boxes":
        least = least or SURE.get(subject.name, 0.25)
        return [boxes(subject, own, feed, least) for own, feed in zip(outputs, feeds_of(subject))]
    rows = (own[0] if subject.task == "signal" else own[0][0] for own in outputs)
    if subject.task == "text":
        return transcripts(subject, [row.argmax(-1) for row in rows])
    if subject.task == "map":
        return [regions(row[0]) for row in rows]
    if subject.task == "embedding":
        return [row.mean(0) for row in rows]
    if subject.task == "signal":
        return list(rows)
    return [row.argmax(0 if row.ndim == 3 else -1).ravel() for row in rows]
