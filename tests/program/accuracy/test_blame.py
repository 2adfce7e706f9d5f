"""accuracy --layers: by the task's figure, across a folder, and through a merged decoder."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper
from onnxruntime import quantization

from tests.program import models
from tests.program.graphs import Graph
from tests.program.loops import decoders

UNSIGNED = quantization.QuantType.QUInt8
CELLS, CLASSES = 84, 3


class Pictures:
    """For calibration."""

    def __init__(self):
        self.feeds = ({"images": picture[None]} for picture in np.load("data.npz")["images"])

    def get_next(self):
        return next(self.feeds, None)


def detector():
    """A raw YOLO head: the last Concat joins boxes in pixels and scores from 0 to 1."""
    g, rng = Graph(), np.random.default_rng(0)
    pooled = g.AveragePool(
        g.input("images", [1, 3, 96, 112]), kernel_shape=[8, 16], strides=[8, 16]
    )
    hidden = g.Relu(g.Conv(pooled, rng.normal(size=(16, 3, 1, 1))))

    def head(weights, bias):
        made = g.Conv(hidden, weights[..., None, None], np.full(len(weights), bias))
        return g.Reshape(made, [1, len(weights), CELLS])

    rows, columns = np.divmod(np.arange(CELLS), 7)
    places = np.stack([columns * 80 + 40, rows * 50 + 25, *np.full((2, CELLS), 40.0)])
    boxes = g.Add(head(rng.normal(size=(4, 16)) * 0.2, 0.0), places[None])
    scores = g.Sigmoid(head(rng.normal(size=(CLASSES, 16)) * 0.7, -7.0))
    output = models.value(g.Concat(boxes, scores, axis=1), [1, 4 + CLASSES, CELLS])
    models.save(g.nodes, g.inputs, [output], g.weights, path="float.onnx")
    cells = rng.normal(size=(24, 3, 12, 7)).astype(np.float32)
    np.savez("data.npz", images=cells.repeat(8, axis=2).repeat(16, axis=3))
    return g.nodes[-1].name


def quantised(path, **options):
    unsigned = {"activation_type": UNSIGNED, "weight_type": UNSIGNED}
    quantization.quantize_static("float.onnx", path, Pictures(), **unsigned, **options)
    return path


def test_the_concat_that_drowns_the_scores_comes_first_and_its_cure_is_in_boxes(runner):
    concat = detector()
    words = ("accuracy", "--data", "data.npz", "--task", "boxes", "float.onnx")
    result = runner(*words, quantised("int8.onnx"), "--layers")
    case = result.report["cases"][1]
    assert case["outputs"][0]["sqnr_db"] > 30
    assert case["agreement"] < 0.5
    assert (case["blame"]["task"], case["layers"][0]["node"]) == ("boxes", concat)
    assert case["exclude"][0] == concat

    expected = case["blame"]["cure"]["answers"]
    assert f"{expected['answers_kept']} of {expected['answers']} boxes" in " ".join(
        result.out.split()
    )
    cured = runner(*words, quantised("cured.onnx", nodes_to_exclude=case["exclude"]))
    assert cured.report["cases"][1]["agreement"] == pytest.approx(expected["agreement"], abs=0.03)
    assert expected["agreement"] > 0.85


def graphs_in(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def change_weights(path, change):
    model = onnx.load(path)
    for graph in graphs_in(model.graph):
        for weight in graph.initializer:
            values = numpy_helper.to_array(weight)
            if values.dtype == np.float32 and values.ndim == 2:
                weight.CopyFrom(numpy_helper.from_array(change(values), weight.name))
    onnx.save(model, path)


def translator(coarse_file, is_coarse):
    """Every weight is rounded a little, and those of one file that `is_coarse` picks a lot."""
    decoders.encoder_decoder("float")
    shutil.copytree("float", "low")
    for path in Path("low").glob("*.onnx"):
        change_weights(path, lambda values: values.round(3))
    for path in Path("low").glob(coarse_file):
        change_weights(path, lambda values: values.round() if is_coarse(values) else values)
    sources = np.random.default_rng(0).integers(0, decoders.VOCABULARY, (12, 6))
    np.savez("data.npz", input_ids=sources, attention_mask=np.ones_like(sources))
    return "accuracy", "float", "low", "--data", "data.npz", "--layers", "--new-tokens", 8


@pytest.mark.parametrize("decoder", ["merged", "split"])
def test_the_encoder_of_a_folder_is_blamed(runner, decoder):
    result = runner(*translator("encoder*", lambda values: True), "--decoder", decoder)
    case = result.report["cases"][1]
    worst, *others = case["blame"]["files"]
    assert (worst["file"], case["layers"][0]["file"]) == ("encoder_model.onnx",) * 2
    assert worst["in_float"]["agreement"] > 0.9 > case["agreement"]
    assert all(other["in_float"]["agreement"] < 0.9 for other in others)
    assert worst["exclude"] == case["exclude"] == ["vGather0"]
    assert case["blame"]["splicing_is_faithful"]
    assert all(layer["own_error"] > 0 for layer in case["layers"])


def test_a_node_inside_a_merged_decoder_is_blamed(runner):
    def is_the_head(values):
        return values.shape == decoders.HEAD.shape

    case = runner(*translator("*merged*", is_the_head)).report["cases"][1]
    merged = onnx.load("float/decoder_model_merged.onnx").graph
    heads = {branch.node[-1].name for branch in list(graphs_in(merged))[1:]}
    assert {layer["node"] for layer in case["layers"][:2]} == heads
    assert case["layers"][0]["file"] == "decoder_model_merged.onnx"
    assert case["blame"]["cure"]["answers"]["agreement"] > 0.95


def forked_model():
    """Both branches have the same nodes and make the If's own name, as Optimum's merged ones do."""
    rng, branches = np.random.default_rng(0), {}
    g = Graph()
    weights = rng.normal(size=(3, 32, 32)) / 6
    weights[1, :2] += np.array([[30], [-30]])
    weights[0, :, 1] = weights[0, :, 0]
    g.weights = [models.weight(f"w{i}", np.float32(each)) for i, each in enumerate(weights)]
    for name, last in (("then_branch", "Tanh"), ("else_branch", "Neg")):
        nodes = [
            models.node("MatMul", [f"h{i}", f"w{i}"], [f"h{i + 1}"], name=f"layer{i}")
            for i in range(3)
        ]
        nodes.append(models.node(last, ["h3"], ["y"]))
        branches[name] = onnx.helper.make_graph(nodes, name, [], [models.value("y", [1, 32])])
    g.If(g.Greater(g.ReduceMean(g.input("h0", [1, 32]), keepdims=0), 0.0), **branches)
    g.nodes[-1].output[0] = "y"
    models.save(g.nodes, g.inputs, [models.value("y", [1, 32])], g.weights, path="float.onnx")
    np.savez("data.npz", h0=rng.normal(size=(20, 32)).astype(np.float32))


def test_a_node_of_both_branches_is_one_and_its_code_goes_into_them(runner):
    forked_model()

    def quantize_dynamic(*arguments, **options):
        quantization.quantize_dynamic(*arguments, weight_type=UNSIGNED, **options)

    quantize_dynamic("float.onnx", "low.onnx", extra_options={"EnableSubgraph": True})
    result = runner("accuracy", "float.onnx", "low.onnx", "--data", "data.npz", "--layers")
    case = result.report["cases"][1]
    assert sorted(layer["node"] for layer in case["layers"]) == ["layer0", "layer1", "layer2"]
    assert case["layers"][0]["node"] == "layer1"

    cure = case["blame"]["cure"]
    names = {"model": onnx.load("float.onnx"), "output": "cured.onnx"}
    exec(cure["code"], names | {"quantize_dynamic": quantize_dynamic})
    exact, found = (
        np.float64([session.run(None, {"h0": row[None]})[0] for row in np.load("data.npz")["h0"]])
        for session in map(onnxruntime.InferenceSession, ("float.onnx", "cured.onnx"))
    )
    sqnr = 10 * np.log10((exact**2).sum() / ((exact - found) ** 2).sum())
    assert sqnr == pytest.approx(cure["sqnr_db"], abs=0.5)
