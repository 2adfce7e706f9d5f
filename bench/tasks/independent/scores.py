"""Scores on labels by pycocotools, jiwer and scikit-learn, under the names of the report."""

from __future__ import annotations

import contextlib
import io
from pathlib import Path
from typing import Any

import jiwer
import numpy as np
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import accuracy_score, jaccard_score
from transformers import AutoConfig
from ultralytics.utils.ops import scale_boxes

from bench.tasks.independent.agreement import PLAIN, nearest
from bench.tasks.independent.answers import answers_of
from bench.tasks.independent.preparing import files_of, rows_of
from bench.tasks.independent.running import feeds_of
from bench.tasks.subjects import DATA, Subject


def of_classes(subject: Subject, folder: Path, labels: Path) -> dict[str, float]:
    names = AutoConfig.from_pretrained(folder).id2label
    if labels.is_dir():
        wanted = [file.parent.name for file in files_of(subject)]
    else:
        wanted = [row["label"] for row in rows_of(labels)]
    numbers = {name: number for number, name in names.items()}
    classes = [int(name) if name.isdigit() else numbers[name] for name in wanted]
    return {"top_1_accuracy": accuracy_score(classes, np.ravel(answers_of(subject, folder)))}


def of_segments(subject: Subject, folder: Path, labels: Path) -> dict[str, float]:
    wanted = np.ravel([np.asarray(Image.open(labels / file.name)) for file in files_of(subject)])
    given, counted = np.concatenate(answers_of(subject, folder)), wanted != 255
    return {"mean_iou": jaccard_score(wanted[counted], given[counted], average="macro")}


def in_picture(subject: Subject, rows: Any, feed: dict[str, Any], picture: dict[str, Any]) -> Any:
    """DETR's pictures are stretched, and YOLO's are padded."""
    height, width = next(iter(feed.values())).shape[2:]
    if subject.name == "detr":
        return rows[:, :4] * ([picture["width"] / width, picture["height"] / height] * 2)
    return scale_boxes((height, width), rows[:, :4].copy(), (picture["height"], picture["width"]))


def of_boxes(subject: Subject, folder: Path, labels: Path) -> dict[str, float]:
    is_detr = subject.name == "detr"
    answers = answers_of(subject, folder, least=1e-30 if is_detr else 0.001)
    with contextlib.redirect_stdout(io.StringIO()):
        truth, found = COCO(labels), []
        for picture, rows, feed in zip(truth.dataset["images"], answers, feeds_of(subject)):
            edges = in_picture(subject, rows, feed, picture).tolist()
            for (left, top, right, bottom), (score, kind) in zip(edges, rows[:, 4:].tolist()):
                ids = {"image_id": picture["id"], "category_id": int(kind) + (not is_detr)}
                found.append(
                    ids | {"bbox": [left, top, right - left, bottom - top], "score": score}
                )
        if not found:
            return {"map": 0, "map_50": 0}
        evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return {"map": evaluation.stats[0], "map_50": evaluation.stats[1]}


def of_text(subject: Subject, folder: Path, labels: Path) -> dict[str, float]:
    by_file = {row["file"]: row["text"] for row in rows_of(labels)}
    wanted = [PLAIN(by_file[file.name]) for file in files_of(subject)]
    given = [PLAIN(text) for text in answers_of(subject, folder)]
    errors = {"word_accuracy": jiwer.wer, "character_accuracy": jiwer.cer}
    return {name: 1 - rate(wanted, given) for name, rate in errors.items()}


def of_embeddings(subject: Subject, folder: Path, labels: Path) -> dict[str, float]:
    wanted = np.array([row["label"] for row in rows_of(labels)])
    neighbours = nearest(answers_of(subject, folder), 1)[:, 0]
    return {"neighbour_accuracy": accuracy_score(wanted, wanted[neighbours])}


SCORERS = {
    "classes": of_classes,
    "segments": of_segments,
    "boxes": of_boxes,
    "text": of_text,
    "embedding": of_embeddings,
}


def scores_of(subject: Subject, folder: Path) -> dict[str, float]:
    scores = SCORERS[subject.task](subject, folder, DATA / subject.labels[0])
    return {name: float(value) for name, value in scores.items()}
