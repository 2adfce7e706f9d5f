"""A decoder whose steps cost almost nothing, so that what is left is the loop around it."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

LAYERS, WIDTH, VOCABULARY, CONTEXT = 2, 8, 64, 2048
node = helper.make_node
value = helper.make_tensor_value_info


def embedding_and_mask() -> list[onnx.NodeProto]:
    """Gives h0 as [batch, 1, new, width], and `visible` for each new token and each position."""
    return [
        node("Gather", ["words", "input_ids"], ["word"]),
        node("Gather", ["places", "position_ids"], ["place"]),
        node("Add", ["word", "place"], ["embedded"]),
        node("Unsqueeze", ["embedded", "second_axis"], ["h0"]),
        node("CumSum", ["attention_mask", "one"], ["counts"]),
        node("Unsqueeze", ["counts", "middle_axes"], ["key_counts"]),
        node("Add", ["position_ids", "one"], ["lengths"]),
        node("Unsqueeze", ["lengths", "odd_axes"], ["query_counts"]),
        node("LessOrEqual", ["key_counts", "query_counts"], ["visible"]),
    ]


def attention(i: int) -> list[onnx.NodeProto]:
    nodes = []
    for part in ("key", "value"):
        past, new = f"past_key_values.{i}.{part}", f"new_{part}{i}"
        nodes.append(node("MatMul", [f"h{i}", f"to_{part}{i}"], [new]))
        nodes.append(node("Concat", [past, new], [f"present.{i}.{part}"], axis=2))
    return [
        *nodes,
        node("Transpose", [f"present.{i}.key"], [f"keys{i}"], perm=[0, 1, 3, 2]),
        node("MatMul", [f"h{i}", f"keys{i}"], [f"scores{i}"]),
        node("Where", ["visible", f"scores{i}", "hidden"], [f"masked{i}"]),
        node("Softmax", [f"masked{i}"], [f"shares{i}"]),
        node("MatMul", [f"shares{i}", f"present.{i}.value"], [f"read{i}"]),
        node("Add", [f"h{i}", f"read{i}"], [f"h{i + 1}"]),
    ]


def weights() -> list[TensorProto]:
    shapes = {"words": (VOCABULARY, WIDTH), "places": (CONTEXT, WIDTH), "head": (WIDTH, VOCABULARY)}
    shapes |= {f"to_{part}{i}": (WIDTH, WIDTH) for i in range(LAYERS) for part in ("key", "value")}
    random = np.random.default_rng(0)
    arrays = {name: random.normal(0, 0.5, shape).astype("f") for name, shape in shapes.items()}
    arrays["hidden"] = np.array(-1e9, "f")
    axes = {"one": 1, "second_axis": [1], "middle_axes": [1, 2], "odd_axes": [1, 3]}
    arrays |= {name: np.array(numbers, np.int64) for name, numbers in axes.items()}
    return [numpy_helper.from_array(array, name) for name, array in arrays.items()]


def tiny_decoder(path: Path) -> Path:
    """Has the inputs and outputs of Optimum's decoders, and one attention head in each layer."""
    batch, new, past = "batch_size", "sequence_length", "past_sequence_length"
    total = f"{past} + {new}"
    inputs = [
        value("input_ids", TensorProto.INT64, [batch, new]),
        value("attention_mask", TensorProto.INT64, [batch, total]),
        value("position_ids", TensorProto.INT64, [batch, new]),
    ]
    outputs = [value("logits", TensorProto.FLOAT, [batch, new, VOCABULARY])]
    nodes = embedding_and_mask()
    for i in range(LAYERS):
        nodes += attention(i)
        for name in (f"{i}.key", f"{i}.value"):
            inputs += [value(f"past_key_values.{name}", TensorProto.FLOAT, [batch, 1, past, WIDTH])]
            outputs += [value(f"present.{name}", TensorProto.FLOAT, [batch, 1, total, WIDTH])]
    nodes.append(node("Squeeze", [f"h{LAYERS}", "second_axis"], ["last"]))
    nodes.append(node("MatMul", ["last", "head"], ["logits"]))
    graph = helper.make_graph(nodes, path.stem, inputs, outputs, weights())
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path
