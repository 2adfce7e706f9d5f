"""Models whose cost is known by construction. Each takes a float32 matrix x and gives y."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def save(
    path: Path,
    nodes: Sequence[onnx.NodeProto],
    x_shape: Sequence[int],
    weights: Sequence[TensorProto] = (),
    external: bool = False,
) -> Path:
    graph = helper.make_graph(
        nodes,
        path.stem,
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x_shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        weights,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, path, save_as_external_data=external, location=f"{path.name}.data")
    return path


def matmul_nodes(count: int) -> list[onnx.NodeProto]:
    """x times w0, w1, ... in turn."""
    names = ["x", *(f"h{i}" for i in range(1, count)), "y"]
    return [helper.make_node("MatMul", [names[i], f"w{i}"], [names[i + 1]]) for i in range(count)]


def one_node(path: Path) -> Path:
    return save(path, [helper.make_node("Relu", ["x"], ["y"])], [1, 4])


def matmul_chain(path: Path, rows: int, width: int, count: int, external: bool = False) -> Path:
    """Has count * width * width * 4 bytes of weights."""
    random = np.random.default_rng(0)
    weights = [
        numpy_helper.from_array(random.random((width, width), np.float32) / width, f"w{i}")
        for i in range(count)
    ]
    return save(path, matmul_nodes(count), [rows, width], weights, external)


def one_output(path: Path, mebibytes: int) -> Path:
    """Has no weights, and allocates nothing but an output of this size."""
    return save(path, [helper.make_node("Neg", ["x"], ["y"])], [mebibytes * 256, 1024])


def one_activation(path: Path, mebibytes: int) -> Path:
    """Has no weights, and one intermediate tensor of this size."""
    nodes = [
        helper.make_node("Neg", ["x"], ["large"]),
        helper.make_node("ReduceMax", ["large"], ["y"], keepdims=0),
    ]
    return save(path, nodes, [mebibytes * 256, 1024])
