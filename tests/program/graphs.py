"""Builds a model by calling operators: g.Add(g.input("x", [2]), 1.0)."""

import numpy as np
from onnx import TensorProto, helper

from tests.program import models

INT = TensorProto.INT64
TEXT = TensorProto.STRING
BOOL = TensorProto.BOOL
ML = {"domain": "ai.onnx.ml"}
MS = {"domain": "com.microsoft"}
SMALLEST = ("--sizes", "smallest")


def filled(*shape):
    return np.random.default_rng(0).random(shape, np.float32) / shape[-1]


class Graph:
    def __init__(self, prefix="v"):
        self.prefix, self.nodes, self.inputs, self.weights = prefix, [], [], []

    def input(self, name, shape, dtype=models.FLOAT):
        self.inputs.append(models.value(name, shape, dtype))
        return name

    def typed_input(self, name, type_proto):
        self.inputs.append(helper.make_value_info(name, type_proto))
        return name

    def _name_of(self, operand):
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.weights.append(models.weight(f"{self.prefix}w{len(self.weights)}", array))
        return self.weights[-1].name

    def __getattr__(self, op):
        def add(*operands, outputs=1, **attributes):
            name = f"{self.prefix}{op}{len(self.nodes)}"
            results = [f"{name}_{i}" for i in range(outputs)]
            names = [self._name_of(operand) for operand in operands]
            self.nodes.append(models.node(op, names, results, name=name, **attributes))
            return results[0] if outputs == 1 else results

        return add

    def size(self, value, axis):
        return self.Gather(self.Shape(value), axis)

    def subgraph(self, *outputs):
        untyped = [helper.make_empty_tensor_value_info(name) for name in outputs]
        return helper.make_graph(self.nodes, self.prefix, self.inputs, untyped, self.weights)

    def save(self, *outputs, **options):
        untyped = [helper.make_empty_tensor_value_info(name) for name in outputs]
        return models.save(self.nodes, self.inputs, untyped, self.weights, **options)


def fed(runner, model, *flags):
    """Runs the model; returns the result and the arrays that it was fed."""
    result = runner(model, "--iterations", 1, "--save-inputs", "fed.npz", *flags)
    with np.load("fed.npz") as archive:
        return result, dict(archive)


def derived(runner, model, *flags):
    """The same, where the graph alone must be enough."""
    result, arrays = fed(runner, model, *flags)
    assert result.report["input_plan"]["search"] is None
    assert "nonfinite_output" not in result.warnings
    return result, arrays


def shapes(result):
    return [item["shape"] for item in result.report["inputs"]]


def span(array):
    return array.min(), array.max()
