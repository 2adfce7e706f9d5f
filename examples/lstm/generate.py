"""Writes lstm.onnx: one recurrent layer, whose many small steps make thread settings matter.

Run: ./dev python examples/lstm/generate.py
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

STEPS, BATCH, WIDTH = 50, 4, 128


def write(folder: Path) -> None:
    # The runtime folds this into real weights as it loads, which keeps the file small.
    fill = numpy_helper.from_array(np.array([0.01], np.float32))
    graph = helper.make_graph(
        [
            helper.make_node("ConstantOfShape", ["shape"], ["weights"], value=fill),
            helper.make_node("LSTM", ["x", "weights", "weights"], ["y"], hidden_size=WIDTH),
        ],
        "lstm",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [STEPS, BATCH, WIDTH])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [STEPS, 1, BATCH, WIDTH])],
        [numpy_helper.from_array(np.array([1, 4 * WIDTH, WIDTH], np.int64), "shape")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "lstm.onnx")


if __name__ == "__main__":
    write(Path(__file__).parent)
