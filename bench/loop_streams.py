"""The outputs of --stream against a Python loop that is told each model's states."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from bench.harness import Word, missed_on_failure, report_of, scratch, verdict
from bench.loops.models import STREAMING, StreamingModel, from_package

Arrays = dict[str, Any]
TOLERANCE = 1e-5
CHUNKS = 7


def last_outputs(path: Path, states: dict[str, str], calls: Sequence[Arrays]) -> Arrays:
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    carried = {
        value.name: np.zeros([size if isinstance(size, int) else 1 for size in value.shape], "f")
        for value in session.get_inputs()
        if value.name in states.values()
    }
    names = [value.name for value in session.get_outputs()]
    for chunk in calls:
        outputs = dict(zip(names, session.run(names, chunk | carried)))
        carried = {into: outputs[out] for out, into in states.items()}
    return outputs


def distance(outputs: Arrays, expected: Arrays) -> float:
    """The largest error, as a share of the largest value of its output."""
    if any(name not in outputs or outputs[name].shape != expected[name].shape for name in expected):
        return float("inf")
    errors = [
        np.abs(outputs[name] - value).max() / np.abs(value).max()
        for name, value in expected.items()
    ]
    return float(np.max(errors))


def streamed(path: Path, folder: Path, *flags: Word) -> tuple[dict[str, Any], Arrays]:
    saved = folder / "outputs.npz"
    report = report_of(path, "--stream", "--output-dir", folder, "--save-outputs", saved, *flags)
    return report, dict(np.load(saved))


def compare(
    what: str, model: StreamingModel, run: tuple[dict[str, Any], Arrays], chunks: list[Arrays]
) -> None:
    report, outputs = run
    (process,) = report["processes"]
    # The measured calls start at the first chunk again.
    phases = (process["warmup_count"], process["sample_count"])
    calls = [chunks[call % len(chunks)] for count in phases for call in range(count)]
    expected = last_outputs(from_package(model), model.states, calls)
    error = distance(outputs, expected)
    # Unless a call from zeros gives something else, a loop that carried nothing would pass.
    forgetful = distance(last_outputs(from_package(model), model.states, calls[-1:]), expected)
    result = f"off by {error:.1e} after {len(calls)} calls; with no state, by {forgetful:.1e}"
    verdict(f"{model.name}, {what}", result, error <= TOLERANCE < forgetful)


def shuffled(chunk: Arrays, seed: int) -> Arrays:
    random = np.random.default_rng(seed)
    return {
        name: random.permutation(value.ravel()).reshape(value.shape)
        for name, value in chunk.items()
    }


def check(model: StreamingModel, folder: Path) -> None:
    path = from_package(model)
    run = streamed(path, folder, "--save-inputs", folder / "inputs.npz")
    found = {state["output"]: state["input"] for state in run[0]["states"]}
    pairs = " ".join(f"{out}={into}" for out, into in found.items())
    verdict(f"{model.name}, its states", pairs, found == model.states)

    saved = np.load(folder / "inputs.npz")
    chunk = {name: saved[name] for name in saved if name not in model.states.values()}
    compare("with no other flag", model, run, [chunk])

    # On one repeated chunk the state settles, which would hide a call too many or too few.
    chunks = [shuffled(chunk, seed) for seed in range(CHUNKS)]
    (folder / "chunks").mkdir()
    for index, each in enumerate(chunks):
        np.savez(folder / f"chunks/{index}.npz", **each)
    run = streamed(path, folder, "--inputs", folder / "chunks")
    compare(f"on {CHUNKS} chunks in turn", model, run, chunks)


def main() -> None:
    for model in STREAMING:
        with scratch() as folder, missed_on_failure(f"{model.name} streams"):
            check(model, folder)
