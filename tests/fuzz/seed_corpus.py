"""Writes valid files for the fuzzers to start from: seed_corpus.py FOLDER."""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

EXAMPLE = Path(__file__).parents[2] / "examples/large_reduce/large_reduce.onnx"


def nested_model():
    weight = numpy_helper.from_array(np.ones((2, 2), np.float32), "w")
    onnx.external_data_helper.set_external_data(weight, "w.bin", 8, 16)
    mapping = helper.make_map_type_proto(
        TensorProto.INT64, helper.make_tensor_type_proto(TensorProto.FLOAT, ["n", 2, None])
    )
    value = helper.make_value_info("x", helper.make_sequence_type_proto(mapping))
    branch = helper.make_graph([helper.make_node("Constant", [], ["y"], value=weight)], "b", [], [])
    node = helper.make_node("If", ["c"], ["y"], then_branch=branch, else_branch=branch)
    return helper.make_model(helper.make_graph([node], "g", [value], [value], [weight]))


def main(corpus):
    folders = {name: corpus / name for name in ("model", "zip", "npy")}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)

    (folders["model"] / "plain").write_bytes(EXAMPLE.read_bytes())
    (folders["model"] / "nested").write_bytes(nested_model().SerializeToString())
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folders["model"] / "flat.ort")
    onnxruntime.InferenceSession(str(EXAMPLE), options)

    # One test model for each operator, so that every rule is reached.
    operators = set()
    for path in sorted(Path(onnx.__file__).parent.glob("backend/test/data/node/*/model.onnx")):
        used = {node.op_type for node in onnx.load(path).graph.node}
        if not used <= operators:
            operators |= used
            (folders["model"] / path.parent.name).write_bytes(path.read_bytes())
            for tensor in path.parent.glob("*_0/input_0.pb"):
                (folders["npy"] / path.parent.name).write_bytes(tensor.read_bytes())

    arrays = [np.float32(1), np.arange(6, dtype=">i2").reshape(2, 3).T, np.ones((2, 0, 2), bool)]
    np.save(folders["npy"] / "text.npy", np.array([["a", "é"], ["", "long"]]).T)
    for version, array in enumerate(arrays, 1):
        with (folders["npy"] / f"v{version}").open("wb") as file:
            np.lib.format.write_array(file, np.asanyarray(array), (version, 0))

    zipfile.ZIP64_LIMIT = 64  # so that small archives get zip64 records too
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        for size in (8, 300):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", method) as archive:
                archive.writestr("a.npy", bytes(size))
                archive.writestr("folder/b.npy", b"0123")
            (folders["zip"] / f"{method}-{size}").write_bytes(buffer.getvalue())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
