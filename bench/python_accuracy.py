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
NEW_TOKENS, END_OF_TEXT = 32, 50256  # of GPT-2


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


class Decoder:
    """One with Optimum's names, and its cache."""

    def __init__(self, session: Any) -> None:
        self.session, self.length = session, 0
        self.cache = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in session.get_inputs()
            if each.name.startswith("past")
        }

    def logits_after(self, tokens: Any) -> NDArray[Any]:
        places = np.arange(self.length, self.length + len(tokens))[None]
        self.length += len(tokens)
        mask = np.ones((1, self.length), np.int64)
        feed = {"input_ids": np.array([tokens]), "position_ids": places, "attention_mask": mask}
        logits, *present = self.session.run(None, self.cache | feed)
        self.cache = dict(zip(self.cache, present))
        return np.asarray(logits[0, -1])


def continuation(session: Any, prompt: Any) -> list[int]:
    decoder, made = Decoder(session), list[int]()
    while len(made) < NEW_TOKENS and END_OF_TEXT not in made:
        made.append(int(decoder.logits_after(made[-1:] or prompt).argmax()))
    return made


def decoded(model: str, rows: NDArray[Any]) -> tuple[NDArray[np.float64], list[list[int]]]:
    """Each token's logits from the cache, and what the model writes after each row."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    logits = []
    for row in rows:
        decoder = Decoder(session)
        logits.append([decoder.logits_after([token]) for token in row])
    return np.array(logits, np.float64), [continuation(session, row) for row in rows]


def log_shares(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    shifted: NDArray[np.float64] = logits - logits.max(axis=2, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=2, keepdims=True))
    return shifted


def language(reference: str, candidate: str, rows: NDArray[Any]) -> dict[str, float]:
    logits = [decoded(model, rows)[0] for model in (reference, candidate)]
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
