"""The share of the reference's answers that a copy keeps, by each field's usual measure."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jiwer
import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import accuracy_score, jaccard_score
from sklearn.neighbors import NearestNeighbors
from torchvision.ops import box_iou

NEIGHBOURS = 10
PLAIN = jiwer.Compose(
    [jiwer.ToLowerCase(), jiwer.RemovePunctuation(), lambda text: " ".join(text.split())]
)


def same_classes(reference: list[Any], own: list[Any]) -> float:
    return float(accuracy_score(np.concatenate(reference), np.concatenate(own)))


def mean_iou(reference: list[Any], own: list[Any]) -> float:
    return float(jaccard_score(np.concatenate(reference), np.concatenate(own), average="macro"))


def matched(reference: Any, own: Any) -> int:
    overlap = box_iou(torch.tensor(reference[:, :4]), torch.tensor(own[:, :4])).numpy()
    same = (overlap >= 0.5) & (reference[:, 5, None] == own[None, :, 5])
    return int(same[linear_sum_assignment(same, maximize=True)].sum())


def same_boxes(reference: list[Any], own: list[Any]) -> float:
    """Of the side that has more, so that invented boxes count too."""
    return sum(map(matched, reference, own)) / max(sum(map(len, reference)), sum(map(len, own)))


def same_words(reference: list[str], own: list[str]) -> float:
    return 1 - float(jiwer.wer([PLAIN(text) for text in reference], [PLAIN(text) for text in own]))


def nearest(embeddings: list[Any], count: int) -> Any:
    points = np.array(embeddings, np.float64)
    search = NearestNeighbors(n_neighbors=count, metric="cosine").fit(points)
    return search.kneighbors(return_distance=False)


def same_neighbours(reference: list[Any], own: list[Any]) -> float:
    both = zip(nearest(reference, NEIGHBOURS), nearest(own, NEIGHBOURS))
    return float(np.mean([len(set(one) & set(other)) for one, other in both])) / NEIGHBOURS


def same_signal(reference: list[Any], own: list[Any]) -> float:
    wanted, made = np.concatenate(reference), np.concatenate(own)
    return 1 - float(np.linalg.norm(made - wanted) / np.linalg.norm(wanted))


AGREEMENTS: dict[str, Callable[[list[Any], list[Any]], float]] = {
    "classes": same_classes,
    "segments": mean_iou,
    "boxes": same_boxes,
    "map": same_boxes,
    "text": same_words,
    "embedding": same_neighbours,
    "signal": same_signal,
}
