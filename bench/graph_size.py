"""Whether deriving the inputs costs the same per node in a small graph and in a huge one."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bench.harness import planning_ms, scratch, verdict

SMALL, LARGE = 10_000, 100_000
MOST = 1.5


def chain(path: Path, count: int) -> Path:
    """An index that passes through `count` nodes, so that both passes visit every one."""
    steps = [("Add", ["one"]), ("Reshape", ["flat"]), ("Sub", ["one"]), ("Identity", [])]
    nodes = [
        helper.make_node(steps[i % 4][0], [f"v{i}", *steps[i % 4][1]], [f"v{i + 1}"])
        for i in range(count)
    ]
    nodes.append(helper.make_node("Gather", ["table", f"v{count}"], ["y"]))
    constants = {"one": np.array(1), "flat": np.array([-1]), "table": np.ones(7, np.float32)}
    graph = helper.make_graph(
        nodes,
        "chain",
        [helper.make_tensor_value_info("v0", TensorProto.INT64, ["n"])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


def main() -> None:
    with scratch() as folder:
        small, large = (planning_ms(chain(folder / f"{n}.onnx", n)) for n in (SMALL, LARGE))
    ratio = (large / LARGE) / (small / SMALL)
    result = f"{ratio:.2f}x ({large:.0f} ms against {small:.0f} ms)"
    verdict(f"per node at {LARGE:,} against {SMALL:,}, at most {MOST}x", result, ratio <= MOST)
