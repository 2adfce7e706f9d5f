"""Seeded models with one weak layer and a decoy, and ONNX Runtime's five ways to convert them.

The weak layer is on the way to the output. The decoy is weaker still, but its result is scaled to
almost nothing before it joins in. Both compute what a sound layer would, as long as they are float.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16

FORMATS = ("qdq", "operator", "dynamic", "nbits", "float16")
WIDTH, SIDE, SAMPLES = 32, 6, 64
# How much larger than the rest a weak layer's outliers are: float16 takes much more to hurt.
OUTLIERS = {"qdq": 80, "operator": 80, "dynamic": 80, "nbits": 12, "float16": 2000}


@dataclass
class Planted:
    model: onnx.ModelProto
    samples: NDArray[np.float32]
    culprit: str
    decoy: str


class _Builder:
    """Channels 0 and 1 of every tensor are equal, so opposite weights on them cancel."""

    def __init__(self, rng: np.random.Generator, op_type: str) -> None:
        self.rng, self.op_type = rng, op_type
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def node(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        name = f"{op_type}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op_type, inputs, [f"{name}_out"], name, **attributes))
        return f"{name}_out"

    def constant(self, values: Any) -> str:
        name = f"weight_{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def layer(self, x: str, outliers: float = 0, loud_channel: float = 0) -> str:
        """A loud channel widens the result's range. No layer reads the last channel."""
        deviation = (2 / WIDTH) ** 0.5
        weight = self.rng.normal(0, deviation, (WIDTH, WIDTH))
        weight[:2] += np.array([[1], [-1]]) * outliers * deviation
        weight[:, 1], weight[-1] = weight[:, 0], 0
        bias = self.rng.normal(0, 0.1, WIDTH)
        bias[1], bias[-1] = bias[0], loud_channel
        if self.op_type == "MatMul":
            return self.node("MatMul", x, self.constant(weight))
        if self.op_type == "Gemm":
            return self.node("Gemm", x, self.constant(weight.T), self.constant(bias), transB=1)
        return self.node("Conv", x, self.constant(weight.T[..., None, None]), self.constant(bias))


def plant(seed: int, kind: str) -> Planted:
    rng = np.random.default_rng(seed)
    op_type = "MatMul" if kind == "nbits" else ("MatMul", "Gemm", "Conv")[seed % 3]
    net, depth = _Builder(rng, op_type), int(rng.integers(5, 9))
    weak, beside = rng.choice(depth - 1, 2, replace=False)
    by_range = kind in ("qdq", "operator") and op_type != "MatMul" and seed % 2 == 1
    x = "x"
    for place in range(depth):
        if place != weak:
            y = net.layer(x)
        else:
            y = net.layer(x, loud_channel=300) if by_range else net.layer(x, OUTLIERS[kind])
            culprit = net.nodes[-1].name
        if place < depth - 1:
            y = net.node("Relu", y)
        if place == beside:
            side = net.layer(x, OUTLIERS[kind] * 8)
            decoy = net.nodes[-1].name
            y = net.node("Add", y, net.node("Mul", side, net.constant(0.002)))
        x = y
    axes = [WIDTH, SIDE, SIDE] if op_type == "Conv" else [WIDTH]
    graph = helper.make_graph(
        net.nodes,
        "planted",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", *axes])],
        [helper.make_tensor_value_info(x, TensorProto.FLOAT, ["batch", *axes])],
        net.weights,
    )
    samples = rng.normal(size=(SAMPLES, *axes)).astype(np.float32)
    samples[:, 1] = samples[:, 0]
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return Planted(model, samples, culprit, decoy)


class Reader:
    """For calibration."""

    def __init__(self, samples: NDArray[np.float32]) -> None:
        self.feeds = iter([{"x": samples}])

    def __iter__(self) -> Any:
        return self.feeds

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return next(self.feeds, None)


def _nbits(model: onnx.ModelProto, target: Path) -> None:
    quantizer = MatMulNBitsQuantizer(model, block_size=WIDTH)
    quantizer.process()
    onnx.save(quantizer.model.model, target)


def convert(kind: str, source: Path, target: Path, samples: NDArray[np.float32]) -> Path:
    unsigned = quantization.QuantType.QUInt8  # Signed weights saturate on some processors.

    def static(form: Any) -> None:
        quantization.quantize_static(
            source, target, Reader(samples), form, activation_type=unsigned, weight_type=unsigned
        )

    converters: dict[str, Callable[[], None]] = {
        "qdq": lambda: static(quantization.QuantFormat.QDQ),
        "operator": lambda: static(quantization.QuantFormat.QOperator),
        "dynamic": lambda: quantization.quantize_dynamic(source, target, weight_type=unsigned),
        "nbits": lambda: _nbits(onnx.load(source), target),
        "float16": lambda: onnx.save(
            convert_float_to_float16(onnx.load(source), keep_io_types=True), target
        ),
    }
    logging.disable(logging.WARNING)
    try:
        converters[kind]()
    finally:
        logging.disable(logging.NOTSET)
    return target
