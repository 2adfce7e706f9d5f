"""What a user would write in place of `ort_runner accuracy`: the reference for figures and time.

It takes two models, and an .npz of samples or a folder with one for each, and prints JSON.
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


def classes(wanted: Arrays, got: Arrays, labels: NDArray[Any]) -> dict[str, float]:
    first, second = (np.argsort(-np.stack(each), kind="stable")[:, :5] for each in (wanted, got))
    return {
        "top_1_agreement": np.mean(first[:, 0] == second[:, 0]),
        "top_5_agreement": (first[:, :, None] == second[:, None, :]).sum() / first.size,
        "value": np.mean(second[:, 0] == labels),
        "drop": np.mean(first[:, 0] == labels) - np.mean(second[:, 0] == labels),
    }


def main() -> None:
    reference, candidate, data = sys.argv[1:]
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
