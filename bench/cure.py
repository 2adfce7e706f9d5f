"""On the real classifier: our list of nodes to leave in float, against trying every node."""

from __future__ import annotations

import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from bench import digit_classifier
from bench.harness import report_of, scratch, verdict

# The operators that each converter may touch, so that the loop tries no node in vain.
TRIED = {
    "dynamic": {"Conv", "Gemm"},
    "qdq": {"Conv", "Gemm", "Add", "GlobalAveragePool"},
}
LEAST_RECOVERY, MOST_TIME = 0.9, 0.2


def accuracy_of(model: Path) -> float:
    with np.load(digit_classifier.FOLDER / "test.npz") as data:
        images, labels = data["input"], data["labels"]
    session = onnxruntime.InferenceSession(model)
    answers = [session.run(None, {"input": image[None]})[0].argmax() for image in images]
    return float(np.mean(answers == labels))


def accuracy_without(kind: str, nodes: list[str], folder: Path) -> float:
    # The dynamic quantiser knows a Gemm by the name of the MatMul that it makes of it.
    names = nodes + [f"{node}_MatMul" for node in nodes]
    return accuracy_of(digit_classifier.convert(kind, folder / "again.onnx", names))


def measure(kind: str, folder: Path) -> None:
    models = digit_classifier.FOLDER
    reference, candidate = models / "float32.onnx", models / f"{kind}.onnx"
    flags = ("--data", "test.npz", "--labels", "labels", "--layers", "--output-dir", folder)
    start = time.perf_counter()
    cases = report_of(reference, candidate, *flags, command="accuracy")["cases"]
    ours_s = time.perf_counter() - start
    full, case = cases[0]["score"]["value"], cases[1]

    nodes = [node.name for node in onnx.load(reference).graph.node if node.op_type in TRIED[kind]]
    start = time.perf_counter()
    alone = {node: accuracy_without(kind, [node], folder) for node in nodes}
    loop_s = time.perf_counter() - start

    before, length, cure = case["score"]["value"], len(case["exclude"]), case["blame"]["cure"]
    ours = accuracy_without(kind, case["exclude"], folder)
    theirs = accuracy_without(kind, sorted(alone, key=lambda it: -alone[it])[:length], folder)
    verdict(
        f"{kind}, recovery",
        f"from {before:.1%} (float {full:.1%}), our {length} nodes give {ours:.1%} (expected "
        f"{cure['score']:.1%}, {cure['verdict']}), and the loop's best {length} give {theirs:.1%}",
        ours > before and ours - before >= LEAST_RECOVERY * (theirs - before),
    )
    verdict(
        f"{kind}, time",
        f"{ours_s:.1f} s against {loop_s:.1f} s for {len(nodes)} nodes, or {ours_s / loop_s:.2f}",
        ours_s <= MOST_TIME * loop_s,
    )


def main() -> None:
    digit_classifier.build()
    for kind in TRIED:
        with scratch() as folder:
            measure(kind, folder)
