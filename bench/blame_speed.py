"""What --layers costs: on ResNet-50 beside an earlier program, and as a graph grows.

ORT_RUNNER_BENCH_EARLIER names the earlier program. `./dev bench tasks` makes ResNet-50.
"""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bench import weak_layers
from bench.harness import RUNNER, Word, interleave, scratch, seconds_of, verdict
from bench.tasks.subjects import FOLDER

MOST_OF_EARLIER = 1 / 3
RESNET_SAMPLES = 50
LAYERS, WIDTH = 50, 64
MOST_FOR_TEN_TIMES = 12


def layers_seconds(program: Path, folder: Path, *words: Word) -> float:
    return seconds_of((program, "accuracy", *words, "--layers", "--progress", "off"), folder)


def chain(folder: Path, layers: int) -> tuple[Word, ...]:
    """Like layers, so that no culprit ends the search early."""
    rng = np.random.default_rng(0)
    weights = [np.linalg.qr(rng.normal(size=(WIDTH, WIDTH)))[0] for _ in range(layers)]
    ends = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", WIDTH])
        for name in ("x", f"h{layers}")
    ]
    graph = helper.make_graph(
        [
            helper.make_node("MatMul", [f"h{i}" if i else "x", f"w{i}"], [f"h{i + 1}"], f"layer{i}")
            for i in range(layers)
        ],
        "chain",
        ends[:1],
        ends[1:],
        [
            numpy_helper.from_array(each.astype(np.float32), f"w{i}")
            for i, each in enumerate(weights)
        ],
    )
    source, target = folder / f"float-{layers}.onnx", folder / f"int8-{layers}.onnx"
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), source)
    samples = rng.normal(size=(50, WIDTH)).astype(np.float32)
    np.savez(folder / "rows.npz", x=samples)
    return source, weak_layers.convert("qdq", source, target, samples), "--data", "rows.npz"


def race_sizes(folder: Path) -> None:
    small, large = chain(folder, LAYERS), chain(folder, 10 * LAYERS)
    large_s, small_s, ratio = interleave(
        lambda: layers_seconds(RUNNER, folder, *large),
        lambda: layers_seconds(RUNNER, folder, *small),
        3,
    )
    verdict(
        f"{10 * LAYERS} nodes against {LAYERS}, at most {MOST_FOR_TEN_TIMES}x",
        f"{ratio:.1f}x ({large_s:.1f} s against {small_s:.1f} s)",
        ratio <= MOST_FOR_TEN_TIMES,
    )


def race_resnet(folder: Path, earlier: Path) -> None:
    samples = sorted((FOLDER / "tensors/resnet-50").glob("*.npz"))
    (folder / "samples").mkdir()
    for sample in samples[:: len(samples) // RESNET_SAMPLES]:
        (folder / "samples" / sample.name).symlink_to(sample)
    pair = [FOLDER / name / "model.onnx" for name in ("resnet-50", "resnet-50-int8")]
    now, then, ratio = interleave(
        lambda: layers_seconds(RUNNER, folder, *pair, "--data", "samples"),
        lambda: layers_seconds(earlier, folder, *pair, "--data", "samples"),
        1,
    )
    verdict(
        f"ResNet-50 against the earlier program, at most {MOST_OF_EARLIER:.2f}x",
        f"{ratio:.2f}x ({now:.1f} s against {then:.1f} s)",
        ratio <= MOST_OF_EARLIER,
    )


def main() -> None:
    with scratch() as folder:
        race_sizes(folder)
        if "ORT_RUNNER_BENCH_EARLIER" not in os.environ:
            print("  skipped: ORT_RUNNER_BENCH_EARLIER names no earlier program")
        elif not (FOLDER / "resnet-50-int8").exists():
            print("  skipped: `./dev bench tasks` has not made ResNet-50")
        else:
            race_resnet(folder, Path(os.environ["ORT_RUNNER_BENCH_EARLIER"]).absolute())
