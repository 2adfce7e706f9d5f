"""The figures and the time of `accuracy` on real models, against a loop in Python."""

from __future__ import annotations

import json
import math
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic

from bench import digit_classifier
from bench.harness import (
    ROOT,
    RUNNER,
    Word,
    interleave,
    output_of,
    python_in,
    scratch,
    seconds_of,
    verdict,
)
from bench.loops.models import from_optimum
from bench.real_models import FROM_THE_HUB

SENTENCES = 200
ROWS, TOKENS = 8, 64
PAIRS = 5
TOLERANCE = 1e-9


def word_pieces(sentence: str, vocabulary: Mapping[str, int]) -> Iterator[int]:
    """BERT's tokens, for text in ASCII."""
    yield vocabulary["[CLS]"]
    for word in re.findall(r"[a-z0-9]+|\S", sentence.lower()):
        rest, mark = word, ""
        while rest:
            end = max(n for n in range(1, len(rest) + 1) if mark + rest[:n] in vocabulary)
            yield vocabulary[mark + rest[:end]]
            rest, mark = rest[end:], "##"
    yield vocabulary["[SEP]"]


def sentences() -> list[str]:
    """From Python's manual."""
    text = " ".join(" ".join(topics.values()).split())
    return list(dict.fromkeys(re.findall(r"(?<=\. )[A-Z][a-z ,]{30,300}\.", text)))[:SENTENCES]


def minilm_and_sentences() -> tuple[Path, Path, Path]:
    """The model, its dynamic int8 form, and a file for each sentence."""
    repository, file = FROM_THE_HUB["all-MiniLM-L6-v2"]
    model = Path(hf_hub_download(repository, file))
    folder = ROOT / "build/sentences"
    quantised = folder / "int8.onnx"
    if not quantised.exists():
        tokenizer = json.loads(Path(hf_hub_download(repository, "tokenizer.json")).read_bytes())
        (folder / "data").mkdir(parents=True, exist_ok=True)
        for i, sentence in enumerate(sentences()):
            ids = np.array([list(word_pieces(sentence, tokenizer["model"]["vocab"]))])
            others = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            np.savez(folder / f"data/{i:03}.npz", allow_pickle=False, input_ids=ids, **others)
        quantize_dynamic(model, quantised)
    return model, quantised, folder / "data"


def distilgpt2_and_tokens() -> tuple[Path, Path, Path]:
    exported = from_optimum("distilgpt2")
    folder = ROOT / "build/sentences"
    quantised = folder / "distilgpt2-int8.onnx"
    if not quantised.exists():
        folder.mkdir(exist_ok=True)
        command = (*python_in("optimum"), "-m", "bench.loops.token_ids", exported)
        ids = output_of((*command, " ".join(sentences())), ROOT).split()
        np.save(folder / "tokens.npy", np.array(ids[: ROWS * TOKENS], int).reshape(ROWS, TOKENS))
        quantize_dynamic(exported / "model.onnx", quantised)
    return exported / "model.onnx", quantised, folder / "tokens.npy"


def check(name: str, files: tuple[Path, Path, Path], folder: Path, is_timed: bool) -> None:
    reference, candidate, data = files
    labels = ("--labels", "labels") if data.suffix == ".npz" else ()
    quiet_json = ("--output-format", "json", "--progress", "off")
    ours: list[Word] = [RUNNER, "accuracy", reference, candidate, "--data", data]
    ours += [*labels, *quiet_json]
    theirs: list[Word] = [sys.executable, ROOT / "bench/python_accuracy.py", *files]
    case = json.loads(output_of(ours, folder))["cases"][1]
    figures = case["outputs"][0] | (case["score"] or {}) | (case["language"] or {})
    expected = json.loads(output_of(theirs, folder))
    wrong = [
        f"{key} is {figures[key]}, not {value}"
        for key, value in expected.items()
        if not math.isclose(figures[key], value, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    ]
    result = f"{len(expected)} figures on {case['samples']} samples, at {figures['sqnr_db']:.1f} dB"
    verdict(f"{name} has numpy's figures", "; ".join(wrong) or result, not wrong)
    if is_timed:
        mine, python, ratio = interleave(
            lambda: seconds_of(ours, folder), lambda: seconds_of(theirs, folder), PAIRS
        )
        result = f"{mine:.2f} s against {python:.2f} s, {ratio:.2f} times"
        verdict(f"{name} takes no longer than a Python loop", result, ratio <= 1)


def main() -> None:
    digits = digit_classifier.build()
    with scratch() as folder:
        for name in digit_classifier.CONVERSIONS:
            files = (digits / "float32.onnx", digits / f"{name}.onnx", digits / "test.npz")
            check(f"ResNet-18 as {name}", files, folder, is_timed=name == "qdq-per-channel")
        check("MiniLM as dynamic int8", minilm_and_sentences(), folder, is_timed=True)
        check("DistilGPT2 as dynamic int8", distilgpt2_and_tokens(), folder, is_timed=True)
