"""ONNX Runtime's own conversions, and damage to weights. Each writes one changed graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization import QuantType
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.onnx_model import OnnxModel

Feeds = list[dict[str, Any]]
PRODUCTS = ["Conv", "MatMul", "Gemm"]


class Calibration:
    def __init__(self, feeds: Feeds) -> None:
        self.left = iter(feeds)

    def get_next(self) -> dict[str, Any] | None:
        return next(self.left, None)


def prepared(source: Path, target: Path) -> Path:
    """The quantisers need weights as initializers, and operator set 13 for a scale per channel."""
    model = onnx.load(source)
    if next(each.version for each in model.opset_import if not each.domain) < 13:
        onnx.save(onnx.version_converter.convert_version(model, 13), target)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(target)
        onnxruntime.InferenceSession(target.read_bytes(), options)
        return target
    return source


def dynamic(source: Path, target: Path, _: Feeds, **options: Any) -> None:
    extra = {"EnableSubgraph": True}
    quantization.quantize_dynamic(prepared(source, target), target, extra_options=extra, **options)


def static(source: Path, target: Path, feeds: Feeds, **options: Any) -> None:
    quantization.quantize_static(prepared(source, target), target, Calibration(feeds), **options)


def half(source: Path, target: Path, _: Feeds) -> None:
    model = OnnxModel(onnx.load(source))
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
    model.save_model_to_file(str(target))


def blocks(source: Path, target: Path, _: Feeds, bits: int) -> None:
    quantiser = MatMulNBitsQuantizer(str(source), bits=bits, block_size=32, accuracy_level=4)
    quantiser.process()
    quantiser.model.save_model_to_file(str(target))


UNSIGNED = {"activation_type": QuantType.QUInt8, "per_channel": True}
WIDE = {"activation_type": QuantType.QUInt16, "extra_options": {"UseQDQContribOps": True}}
CONVERSIONS: dict[str, Callable[[Path, Path, Feeds], None]] = {
    "float16": half,
    "dynamic": partial(dynamic, weight_type=QuantType.QUInt8),
    "dynamic-matmul": partial(dynamic, op_types_to_quantize=["MatMul"], per_channel=True),
    "dynamic-reduced": partial(dynamic, op_types_to_quantize=["MatMul"], reduce_range=True),
    "blocks-int8": partial(blocks, bits=8),
    "blocks-int4": partial(blocks, bits=4),
    "static": static,
    "static-per-channel": partial(static, **UNSIGNED),
    "static-products": partial(static, op_types_to_quantize=PRODUCTS, **UNSIGNED),
    "static-reduced": partial(static, op_types_to_quantize=PRODUCTS, reduce_range=True, **UNSIGNED),
    "static-int16": partial(static, op_types_to_quantize=PRODUCTS, per_channel=True, **WIDE),
}


def weights_of(graph: onnx.GraphProto) -> Iterator[onnx.TensorProto]:
    constants = (node.attribute[0].t for node in graph.node if node.op_type == "Constant")
    for tensor in (*graph.initializer, *constants):
        is_matrix = sum(size > 1 for size in tensor.dims) > 1 and np.prod(tensor.dims) >= 64
        if tensor.data_type == onnx.TensorProto.FLOAT and is_matrix:
            yield tensor


def rounded(values: Any, step: float) -> Any:
    return np.round(values / step) * step


def some_rows(values: Any, random: np.random.Generator) -> Any:
    chosen = random.permutation(len(values)) <= len(values) // 8
    return chosen.reshape(-1, *[1] * (values.ndim - 1))


# Each takes a weight, a strength and the dice. At a strength of 1, little is left of the weight.
HARMS: dict[str, Callable[[Any, float, np.random.Generator], Any]] = {
    "noise": lambda w, by, random: w + by * w.std() * random.standard_normal(w.shape, np.float32),
    "rounding": lambda w, by, _: rounded(w, 3 * by * w.std()),
    "pruning": lambda w, by, _: w * (np.abs(w) > by * w.std()),
    "a wrong scale": lambda w, by, _: w / (1 + by),
    "fading channels": lambda w, by, random: w * (1 - by * some_rows(w, random)),
    "an offset": lambda w, by, _: w + by * w.std() / 8,
}


@dataclass(frozen=True)
class Damage:
    harm: str
    strength: float
    weights: int
    seed: int

    def __str__(self) -> str:
        return f"{self.harm} of {self.strength:.2g} in {self.weights} of its weights"

    def __call__(self, source: Path, target: Path, _: Feeds) -> None:
        random, model = np.random.default_rng(self.seed), onnx.load(source)
        weights = list(weights_of(model.graph))
        for index in random.permutation(len(weights))[: self.weights]:
            tensor = weights[index]
            values = HARMS[self.harm](numpy_helper.to_array(tensor), self.strength, random)
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float32), tensor.name))
        onnx.save(model, target)
