"""What a user would write in place of `ort_runner accuracy`: the reference for figures and time.

It takes two models, and an .npz of samples, a folder with one for each, or a .npy of a language
model's tokens. It prints JSON.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Arrays = list[NDArray[Any]]


def outputs_of(model: str, feeds: list[dict[str, NDArray[Any]]]) -> Arrays:
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    return [session.run(None, feed)[0].ravel().astype(np.float64) for feed in feeds]


def closeness(wanted: Arrays, got: Arrays) -> dict[str, float]:
    errors = np.concatenate(wanted) - np.concatenate(got)
    cosines = [a @ b / np.sqrt((a @ a) * (b @ b)) for a, b in zip(wanted, got)]
    return {
        "sqnr_db": 10 * np.log10(sum(a @ a for a in wanted) / (errors**2).sum()),
        "max_abs_error": np.abs(errors).max(),
        "cosine_similarity": np.mean(cosines),
        "worst_cosine_similarity": min(cosines),
    }


def top_5(scores: NDArray[Any]) -> NDArray[Any]:
    """The first of equal scores wins. Only the best few are sorted, since a vocabulary is long."""
    few = min(scores.shape[-1], 32)
    best = np.sort(np.argpartition(scores, -few)[..., -few:])
    order = np.argsort(-np.take_along_axis(scores, best, -1), kind="stable")
    return np.take_along_axis(best, order[..., :5], -1)


def classes(wanted: Arrays, got: Arrays, labels: NDArray[Any]) -> dict[str, float]:
    first, second = top_5(np.stack(wanted)), top_5(np.stack(got))
    return {
        "top_1_agreement": np.mean(first[:, 0] == second[:, 0]),
        "top_5_agreement": (first[:, :, None] == second[:, None, :]).sum() / first.size,
        "value": np.mean(second[:, 0] == labels),
        "drop": np.mean(first[:, 0] == labels) - np.mean(second[:, 0] == labels),
    }


def logits_of(model: str, rows: NDArray[Any]) -> NDArray[np.float64]:
    """Of a decoder with Optimum's names, on an empty cache."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    feed = {}
    for each in session.get_inputs():
        if each.name.startswith("past"):
            feed[each.name] = np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
    feed["attention_mask"] = np.ones_like(rows[:1])
    feed["position_ids"] = np.arange(rows.shape[1])[None]
    logits = [session.run(["logits"], feed | {"input_ids": row[None]})[0][0] for row in rows]
    return np.array(logits, np.float64)


def log_shares(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    shifted: NDArray[np.float64] = logits - logits.max(axis=2, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=2, keepdims=True))
    return shifted


def language(reference: str, candidate: str, rows: NDArray[Any]) -> dict[str, float]:
    logits = logits_of(reference, rows), logits_of(candidate, rows)
    wanted, got = map(log_shares, logits)
    first, second = map(top_5, logits)
    return closeness(*([sample.ravel() for sample in each] for each in logits)) | {
        "top_5_agreement": (first[..., :, None] == second[..., None, :]).sum() / first.size,
        "perplexity": np.exp(-np.take_along_axis(got[:, :-1], rows[:, 1:, None], 2).mean()),
        "kl_divergence": (np.exp(wanted) * (wanted - got)).sum(axis=2).mean(),
        "next_token_agreement": np.mean(wanted.argmax(axis=2) == got.argmax(axis=2)),
    }


def main() -> None:
    reference, candidate, data = sys.argv[1:]
    if data.endswith(".npy"):
        print(json.dumps(language(reference, candidate, np.load(data))))
        return
    labels = None
    if Path(data).is_dir():
        feeds = [dict(np.load(path)) for path in sorted(Path(data).glob("*.npz"))]
    else:
        arrays = dict(np.load(data))
        labels = arrays.pop("labels")
        feeds = [{name: x[i : i + 1] for name, x in arrays.items()} for i in range(len(labels))]
    wanted, got = outputs_of(reference, feeds), outputs_of(candidate, feeds)
    figures = closeness(wanted, got) | ({} if labels is None else classes(wanted, got, labels))
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
