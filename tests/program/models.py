"""Small models, written to the working directory."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

node = helper.make_node
FLOAT = TensorProto.FLOAT


def value(name, shape, dtype=FLOAT):
    return helper.make_tensor_value_info(name, dtype, shape)


def weight(name, array):
    return numpy_helper.from_array(np.asarray(array), name)


def save(nodes, inputs, outputs, weights=(), path="model.onnx", opset=17, ir=8, **options):
    opsets = [helper.make_opsetid("", opset)]
    opsets += [helper.make_opsetid(domain, 1) for domain in {n.domain for n in nodes} - {""}]
    graph = helper.make_graph(nodes, "graph", inputs, outputs, weights)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=ir), path, **options)
    return Path(path)


def identity(*inputs, **options):
    """Passes each input through, so that the outputs' shapes are the inputs'."""
    nodes = [node("Identity", [x.name], [f"{x.name}_out"]) for x in inputs]
    outputs = [helper.make_value_info(f"{x.name}_out", x.type) for x in inputs]
    return save(nodes, inputs, outputs, **options)


def relu(**options):
    return save([node("Relu", ["x"], ["y"])], [value("x", [1, 4])], [value("y", [1, 4])], **options)


def matmul(width=64, **options):
    weights = [weight("w", np.tri(width, dtype=np.float32) + 0.5)]
    ends = [value("x", [1, width])], [value("y", [1, width])]
    return save([node("MatMul", ["x", "w"], ["y"])], *ends, weights, **options)


def fault(action, at_call, **options):
    """Needs the fault_ops fixture; see tests/libraries/fault_ops.cpp."""
    nodes = [node("Fault", ["x"], ["y"], domain="test", action=action, at_call=at_call)]
    return save(nodes, [value("x", [1])], [value("y", [1])], **options)


def quantised_convs(*between, path="model.onnx"):
    """Convolutions in the QDQ form, as an NPU wants them, with these operators between them."""
    random = np.random.default_rng(0)
    weights = [weight("scale", np.float32(1 / 32)), weight("zero", np.uint8(128))]
    weights.append(weight("w_scale", np.float32(1 / 512)))
    nodes = []

    def rounded(name, into):
        nodes.append(node("QuantizeLinear", [name, "scale", "zero"], [f"{name}_q"]))
        nodes.append(node("DequantizeLinear", [f"{name}_q", "scale", "zero"], [into]))
        return into

    last = "x"
    for i, operator in enumerate([*between, None]):
        weights.append(weight(f"w{i}_q", random.integers(0, 255, (4, 4, 3, 3), np.uint8)))
        nodes.append(node("DequantizeLinear", [f"w{i}_q", "w_scale", "zero"], [f"w{i}"]))
        nodes.append(node("Conv", [rounded(last, f"in{i}"), f"w{i}"], [f"c{i}"], pads=[1] * 4))
        last = rounded(f"c{i}", f"out{i}" if operator else "y")
        if operator:
            nodes.append(node(operator, [last], [last := f"between{i}"]))
    ends = [value("x", ["batch", 4, 8, 8])], [value("y", ["batch", 4, 8, 8])]
    return save(nodes, *ends, weights, path=path)
