"""Writes token_classifier.onnx and the inputs.npz to feed it.

The model drops padding before its heavy layer, so its speed depends on the input's values. That is
when real inputs matter.

Run: ./dev python examples/token_classifier/generate.py
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

VOCABULARY, WIDTH, CLASSES = 200, 32, 64


def write(folder: Path) -> None:
    random = np.random.RandomState(0)
    weights = {
        "embedding": random.standard_normal((VOCABULARY, WIDTH)).astype(np.float32),
        "projection": random.standard_normal((WIDTH, CLASSES)).astype(np.float32),
    }
    graph = helper.make_graph(
        [
            helper.make_node("Compress", ["token_ids", "is_real"], ["kept"], axis=0),
            helper.make_node("Gather", ["embedding", "kept"], ["vectors"]),
            helper.make_node("MatMul", ["vectors", "projection"], ["logits"]),
            helper.make_node("Softmax", ["logits"], ["scores"]),
        ],
        "token_classifier",
        [
            helper.make_tensor_value_info("token_ids", TensorProto.INT64, ["tokens"]),
            helper.make_tensor_value_info("is_real", TensorProto.BOOL, ["tokens"]),
        ],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["real_tokens", CLASSES])],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "token_classifier.onnx")

    token_ids = np.zeros(512, np.int64)
    token_ids[:400] = random.randint(1, VOCABULARY, 400)
    np.savez(folder / "inputs.npz", token_ids=token_ids, is_real=token_ids != 0)


if __name__ == "__main__":
    write(Path(__file__).parent)
