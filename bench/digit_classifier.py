"""A real classifier, its labelled samples, and what ONNX Runtime's converters make of it.

The model is timm's pretrained ResNet-18 with a linear head fitted to scikit-learn's handwritten
digits (Alpaydin and Kaynak's, from the UCI repository) at 64x64. `build()` fills build/digits/:

    float32.onnx      takes `input` [batch, 3, 64, 64] and gives `logits` [batch, 10]
    test.npz          `input` and `labels`, for 500 digits that the head never saw
    calibration.npz   `input`, for 100 of the others
    NAME.onnx         for each name in CONVERSIONS
"""

from __future__ import annotations

import gzip
import json
import logging
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.transformers.float16 import convert_float_to_float16

from bench.harness import ROOT
from devtool.common import PINS
from devtool.toolchain import pip_wheel

Floats = NDArray[np.float32]
FOLDER = ROOT / "build/digits"
SIDE, CLASSES, FEATURES = 64, 10, 512
TEST_SAMPLES, CALIBRATION_SAMPLES = 500, 100


def _digits() -> tuple[Floats, NDArray[np.int64]]:
    """Read from scikit-learn's wheel, which spares installing it and SciPy."""
    pinned = PINS["environments"]["export"]["pip"]
    (requirement,) = (each for each in pinned if each.startswith("scikit-learn=="))
    with tempfile.TemporaryDirectory() as folder:
        wheel = pip_wheel(requirement, "manylinux2014_x86_64", "3.12", Path(folder))
        with zipfile.ZipFile(wheel) as archive:
            text = gzip.decompress(archive.read("sklearn/datasets/data/digits.csv.gz")).decode()
    table = np.random.default_rng(0).permutation(np.loadtxt(text.splitlines(), delimiter=","))
    places = (np.arange(SIDE) + 0.5) * 8 / SIDE - 0.5
    stretch = np.stack([np.interp(places, np.arange(8), unit) for unit in np.eye(8)])
    grey = stretch.T @ (table[:, :-1].reshape(-1, 1, 8, 8) / 16) @ stretch
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return ((grey - mean) / deviation).astype(np.float32), table[:, -1].astype(np.int64)


def _pretrained() -> dict[str, Floats]:
    raw = Path(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")).read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    return {
        name: np.frombuffer(
            raw, np.float32, int(np.prod(entry["shape"])), start + entry["data_offsets"][0]
        ).reshape(entry["shape"])
        for name, entry in json.loads(raw[8:start]).items()
        if entry.get("dtype") == "F32"
    }


class _ResNet:
    """The graph up to its features, with batch normalisation folded, as an exporter leaves it."""

    def __init__(self, pretrained: dict[str, Floats]) -> None:
        self.pretrained = pretrained
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        x = self.add("stem", "Relu", self.conv("conv1", "bn1", "input", 2))
        x = self.add("stem", "MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for layer in range(1, 5):
            x = self.block(f"layer{layer}.0", x, 1 if layer == 1 else 2)
            x = self.block(f"layer{layer}.1", x, 1)
        self.features = self.add("pool", "Flatten", self.add("pool", "GlobalAveragePool", x))

    def add(self, place: str, op_type: str, *inputs: str, **attributes: Any) -> str:
        name = f"/{place}/{op_type}"
        self.nodes.append(helper.make_node(op_type, inputs, [f"{name}_output"], name, **attributes))
        return f"{name}_output"

    def constant(self, name: str, values: NDArray[Any]) -> str:
        self.weights.append(numpy_helper.from_array(values.astype(np.float32), name))
        return name

    def conv(self, name: str, norm: str, x: str, stride: int) -> str:
        gain, shift, mean, variance = (
            self.pretrained[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + 1e-5)
        kernel = self.pretrained[f"{name}.weight"] * scale[:, None, None, None]
        weight = self.constant(f"{name}.weight", kernel)
        bias = self.constant(f"{name}.bias", shift - mean * scale)
        pads = [kernel.shape[-1] // 2] * 4
        return self.add(name, "Conv", x, weight, bias, strides=[stride] * 2, pads=pads)

    def block(self, name: str, x: str, stride: int) -> str:
        y = self.add(f"{name}.act1", "Relu", self.conv(f"{name}.conv1", f"{name}.bn1", x, stride))
        y = self.conv(f"{name}.conv2", f"{name}.bn2", y, 1)
        if stride > 1:
            x = self.conv(f"{name}.downsample.0", f"{name}.downsample.1", x, stride)
        return self.add(f"{name}.act2", "Relu", self.add(name, "Add", y, x))

    def model(self, output: str, width: int) -> onnx.ModelProto:
        graph = helper.make_graph(
            self.nodes,
            "digits",
            [helper.make_tensor_value_info("input", TensorProto.FLOAT, ["batch", 3, SIDE, SIDE])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["batch", width])],
            self.weights,
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def _fitted(images: Floats, labels: NDArray[np.int64]) -> onnx.ModelProto:
    """The head is a ridge regression from the features to one-hot labels."""
    net = _ResNet(_pretrained())
    session = onnxruntime.InferenceSession(net.model(net.features, FEATURES).SerializeToString())
    batches = np.array_split(images, len(images) // 32)
    features = np.concatenate([session.run(None, {"input": each})[0] for each in batches])
    centre = features.mean(axis=0)
    centred = (features - centre).astype(np.float64)
    targets = 10 * (np.eye(CLASSES)[labels] - 1 / CLASSES)
    weight = np.linalg.solve(centred.T @ centred + np.eye(FEATURES), centred.T @ targets)
    head = [net.constant("fc.weight", weight.T), net.constant("fc.bias", -centre @ weight)]
    net.nodes.append(
        helper.make_node("Gemm", [net.features, *head], ["logits"], "/fc/Gemm", transB=1)
    )
    return onnx.shape_inference.infer_shapes(net.model("logits", CLASSES))


class _Calibration:
    def __init__(self) -> None:
        self.batches = iter(np.array_split(np.load(FOLDER / "calibration.npz")["input"], 4))

    def get_next(self) -> dict[str, Floats] | None:
        batch = next(self.batches, None)
        return None if batch is None else {"input": batch}


def _static(source: Path, target: Path, exclude: list[str], **options: Any) -> None:
    quantization.quantize_static(
        source, target, _Calibration(), nodes_to_exclude=exclude, **options
    )


def _dynamic(source: Path, target: Path, exclude: list[str]) -> None:
    quantization.quantize_dynamic(
        source, target, weight_type=QuantType.QUInt8, nodes_to_exclude=exclude
    )


def _float16(source: Path, target: Path, exclude: list[str]) -> None:
    model = onnx.load(source)
    onnx.save(convert_float_to_float16(model, keep_io_types=True, node_block_list=exclude), target)


_UNSIGNED = {"activation_type": QuantType.QUInt8, "weight_type": QuantType.QUInt8}
CONVERSIONS: dict[str, Callable[[Path, Path, list[str]], None]] = {
    "float16": _float16,
    "qdq": _static,
    "qdq-per-channel": partial(_static, per_channel=True, **_UNSIGNED),
    "operator": partial(_static, quant_format=QuantFormat.QOperator, **_UNSIGNED),
    "dynamic": _dynamic,
}


def convert(name: str, target: Path, exclude: Sequence[str] = ()) -> Path:
    """Converts float32.onnx as CONVERSIONS[name] does, leaving the nodes of `exclude` in float."""
    logging.disable(logging.WARNING)  # Each call advises pre-processing, which was done.
    try:
        CONVERSIONS[name](FOLDER / "float32.onnx", target, list(exclude))
    finally:
        logging.disable(logging.NOTSET)
    return target


def build() -> Path:
    complete = FOLDER / "complete"
    if complete.exists():
        return FOLDER
    FOLDER.mkdir(parents=True, exist_ok=True)
    images, labels = _digits()
    np.savez(FOLDER / "test.npz", input=images[:TEST_SAMPLES], labels=labels[:TEST_SAMPLES])
    images, labels = images[TEST_SAMPLES:], labels[TEST_SAMPLES:]
    np.savez(FOLDER / "calibration.npz", input=images[:CALIBRATION_SAMPLES])
    onnx.save(_fitted(images, labels), FOLDER / "float32.onnx")
    for name in CONVERSIONS:
        convert(name, FOLDER / f"{name}.onnx")
    complete.touch()
    return FOLDER
