"""Writes large_reduce.onnx: the mean square of a float32 tensor of any size.

The squares are as large as the input, so the working set follows the axes.

Run: ./dev python examples/large_reduce/generate.py
"""

from pathlib import Path

import onnx
from onnx import TensorProto, helper


def write(folder: Path) -> None:
    graph = helper.make_graph(
        [
            helper.make_node("Mul", ["data", "data"], ["squares"]),
            helper.make_node("ReduceMean", ["squares"], ["mean"], keepdims=0),
        ],
        "large_reduce",
        [helper.make_tensor_value_info("data", TensorProto.FLOAT, ["batch", "height", "width"])],
        [helper.make_tensor_value_info("mean", TensorProto.FLOAT, [])],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "large_reduce.onnx")


if __name__ == "__main__":
    write(Path(__file__).parent)
