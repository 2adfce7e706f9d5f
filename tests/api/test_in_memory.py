"""Arrays and models that have no file."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest

import ort_runner
from tests.program import models

X = np.arange(64, dtype=np.float32)[None]
PRODUCT = X @ (np.tri(64, dtype=np.float32) + 0.5)
EXTERNAL = {"save_as_external_data": True, "location": "weights.bin"}


def outputs_of(model, **flags):
    ort_runner.measure(model, iterations=1, save_outputs="outputs.npz", **flags)
    with np.load("outputs.npz") as saved:
        return dict(saved)


@pytest.mark.parametrize(
    "flags",
    [{"inputs": {"x": X}}, {"inputs": X}, {"input": {"x": X}}, {"inputs": {"x": X.tolist()}}],
)
def test_arrays_reach_the_model(flags, temporary):
    assert np.allclose(outputs_of(onnx.load(models.matmul()), **flags)["y"], PRODUCT)
    assert os.listdir(temporary) == []


def test_awkward_arrays_and_names():
    given = {
        "file": np.arange(24, dtype=np.float32).reshape(4, 6).T[::2],
        "a/b:0": np.array(["é", "two"], dtype=object),
    }
    text = models.value("a/b:0", [2], onnx.TensorProto.STRING)
    saved = outputs_of(models.identity(models.value("file", [3, 4]), text), inputs=given)
    assert all(np.array_equal(saved[f"{name}_out"], array) for name, array in given.items())


def test_data_sets_keep_their_order():
    sets = (np.ones((n, 4), np.float32) for n in range(1, 13))
    result = ort_runner.measure(models.identity(models.value("x", ["n", 4])), inputs=sets)
    assert result.input_plan.data_sets == 12
    assert [its.shapes[0][0] for its in result.input_plan.sets] == list(range(1, 13))


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (X, "Give a dict with the keys 'a', 'b'"),
        ({"a": X}, "no array for the input b;"),
        ({"a": [object()], "b": X}, "Python objects"),
        ({"a": [[1], [1, 2]], "b": X}, "'a' of inputs"),
        ({"a": Path("a.npy"), "b": X}, "input="),
        ([], "empty"),
        (3, "paths or arrays"),
    ],
)
def test_bad_arrays(inputs, message, temporary):
    model = models.identity(models.value("a", [1, 64]), models.value("b", [1, 64]))
    with pytest.raises(ort_runner.UsageError, match=message):
        ort_runner.measure(model, inputs=inputs)
    assert os.listdir(temporary) == []


def test_external_data_that_was_not_loaded(monkeypatch):
    proto = onnx.load(models.matmul(path="far/m.onnx", **EXTERNAL), load_external_data=False)
    with pytest.raises(ort_runner.UsageError, match=r"'weights\.bin'.*folder="):
        ort_runner.measure(proto)
    assert np.allclose(outputs_of(ort_runner.Model(proto, folder="far"), inputs=X)["y"], PRODUCT)
    monkeypatch.chdir("far")
    assert np.allclose(outputs_of(proto.SerializeToString(), inputs=X)["y"], PRODUCT)
    assert os.stat("weights.bin").st_nlink == 1


def test_a_model_too_large_for_one_file_is_left_as_it_was(monkeypatch):
    monkeypatch.setattr("ort_runner.models.MOST_INLINE_BYTES", 1000)
    weights = [models.weight(n, np.tri(64, dtype=np.float32) * k) for n, k in (("a", 1), ("b", 2))]
    nodes = [models.node("MatMul", ["x", "a"], ["h"]), models.node("MatMul", ["h", "b"], ["y"])]
    ends = [models.value("x", [1, 64])], [models.value("y", [1, 64])]
    proto = onnx.load(models.save(nodes, *ends, weights))
    before = proto.SerializeToString()
    assert np.allclose(outputs_of(proto, inputs=X)["y"], X @ np.tri(64) @ np.tri(64) * 2)
    assert ort_runner.measure(proto).model.external_data
    assert proto.SerializeToString() == before


def test_models_are_labelled_by_their_graphs():
    proto = onnx.load(models.relu())
    named = ort_runner.Model(proto, "../int 8")
    result = ort_runner.compare([proto, proto, named], iterations=5, repeat=1)
    assert [case.label for case in result.cases] == ["graph.onnx", "graph-2.onnx", "int_8.onnx"]
    with pytest.raises(ort_runner.UsageError, match="not GraphProto"):
        ort_runner.measure(proto.graph)
