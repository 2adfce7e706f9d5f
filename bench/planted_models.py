"""Models and data with a planted regression, a planted fault or a harmless change."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

WIDTH = 128
node = helper.make_node


def _value(name: str, shape: Sequence[int | str] | None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def save(
    path: Path,
    nodes: Sequence[onnx.NodeProto],
    shape: Sequence[int | str],
    weights: dict[str, ArrayLike],
    outputs: Sequence[str] = ("y",),
) -> Path:
    stored = [numpy_helper.from_array(np.asarray(array), name) for name, array in weights.items()]
    ends = [_value("x", shape)], [_value(name, None) for name in outputs]
    graph = helper.make_graph(nodes, path.stem, *ends, stored)
    opsets = [helper.make_opsetid("", 18)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
    return path


def _products(count: int, result: str) -> list[onnx.NodeProto]:
    names = ["x", *(f"{result}{i}" for i in range(1, count)), result]
    return [node("MatMul", [a, "unit"], [b]) for a, b in zip(names, names[1:])]


def work(path: Path, layers: int, rare_layers: int = 0, when: str = "large") -> Path:
    """Gives x back after `layers` products, or after `rare_layers` for some inputs."""
    test = {
        "large": [node("Shape", ["x"], ["n"], end=1), node("Greater", ["n", "rows"], ["rare"])],
        "small": [node("Shape", ["x"], ["n"], end=1), node("Less", ["n", "few"], ["rare"])],
        "value": [node("ReduceMax", ["x"], ["m"]), node("Greater", ["m", "high"], ["rare"])],
    }[when]
    branches = {
        side: helper.make_graph(_products(count, side), side, [], [_value(side, None)])
        for side, count in (("then_branch", rare_layers or layers), ("else_branch", layers))
    }
    weights: dict[str, ArrayLike] = {"unit": np.eye(WIDTH, dtype=np.float32)}
    weights |= {"rows": [200], "few": [40], "high": np.float32(50)}
    return save(path, [*test, node("If", ["rare"], ["y"], **branches)], ["n", WIDTH], weights)


def classifier(path: Path, change: str = "") -> Path:
    """Ten class scores for each row. `change` names what is done to them."""
    random = np.random.default_rng(0)
    matrix = random.standard_normal((WIDTH, 10)).astype(np.float32)
    noise = random.standard_normal(matrix.shape).astype(np.float32)
    weights: dict[str, ArrayLike] = {
        "w": {
            "noisy": matrix + noise / 3,
            "swapped": matrix[:, [1, 0, *range(2, 10)]],
            "one_class_lost": matrix * (np.arange(10) != 7).astype(np.float32),
            "zero": matrix * 0,
            "nan": matrix * np.float32("nan"),
            "rounded": matrix * np.float32(1 + 1e-6),
        }.get(change, matrix),
        "high": np.float32(50),
    }
    source = "clipped" if change == "clips" else "x"
    result = "scores" if change == "renamed" else "y"
    nodes = [node("Min", ["x", "high"], ["clipped"]), node("MatMul", [source, "w"], [result])]
    outputs = [result]
    if change in ("renamed", "added_output"):
        nodes.append(node("Softmax", [result], ["shares"]))
        outputs.append("shares")
    return save(path, nodes, ["n", WIDTH], weights, outputs)


def detector(path: Path, step: float = 0) -> Path:
    """Boxes up to 640 beside scores up to 1, rounded to multiples of `step`."""
    sides = np.array([640] * 4 + [1] * 4, np.float32).reshape(1, 8, 1)
    nodes = [node("Sigmoid", ["x"], ["s"]), node("Mul", ["s", "sides"], ["all" if step else "y"])]
    if step:
        nodes.append(node("QuantizeLinear", ["all", "step"], ["q"]))
        nodes.append(node("DequantizeLinear", ["q", "step"], ["y"]))
    return save(path, nodes, [1, 8, 400], {"sides": sides, "step": np.float32(step)})


def image_model(path: Path, layers: int) -> Path:
    names = ["x", *(f"h{i}" for i in range(1, layers)), "y"]
    nodes = [node("Conv", [a, "k"], [b]) for a, b in zip(names, names[1:])]
    kernel = np.eye(3, dtype=np.float32).reshape(3, 3, 1, 1)
    return save(path, nodes, [1, 3, "height", "width"], {"k": kernel})


def heavy(path: Path, mebibytes: int) -> Path:
    matrix = np.ones((1024, mebibytes * 256), np.float32)
    return save(path, [node("MatMul", ["x", "w"], ["y"])], [1, 1024], {"w": matrix})


def data(folder: Path, rows: Sequence[int], odd_one: int | None = None, seed: int = 0) -> Path:
    """A file for each count of rows. That of `odd_one` has far larger values."""
    folder.mkdir()
    random = np.random.default_rng(seed)
    for index, count in enumerate(rows):
        x = random.standard_normal((count, WIDTH), np.float32) * (100 if index == odd_one else 1)
        np.savez(folder / f"{index}.npz", x=x)
    return folder
