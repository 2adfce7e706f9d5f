"""accuracy --layers: which node is to blame, and what to leave in float."""

import csv
import io
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnxruntime import quantization
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from bench import weak_layers
from tests.program import models
from tests.program.graphs import Graph

MATMUL, GEMM, CONV = 0, 4, 2  # seeds
UNSIGNED = quantization.QuantType.QUInt8


def plant(kind, seed, change=lambda model: None):
    planted = weak_layers.plant(seed, kind)
    change(planted.model)
    onnx.save(planted.model, "float.onnx")
    np.savez("data.npz", x=planted.samples)
    weak_layers.convert(kind, Path("float.onnx"), Path("low.onnx"), planted.samples)
    return planted


def blame(runner, *flags, candidate="low.onnx", code=0):
    words = ("accuracy", "float.onnx", candidate, "--data", "data.npz", "--layers")
    result = runner(*words, *flags, code=code)
    assert not list(runner.folder.glob("**/.ort_runner-*"))
    return result, result.report["cases"][1]


def sqnr(path):
    samples = np.load("data.npz")["x"]
    exact, found = (
        np.float64([session.run(None, {"x": sample[None]})[0] for sample in samples])
        for session in map(onnxruntime.InferenceSession, ("float.onnx", path))
    )
    return 10 * np.log10((exact**2).sum() / ((exact - found) ** 2).sum())


def paste(code):
    """Runs the report's code, with the other arguments that weak_layers.convert() gives."""
    model = onnx.load("float.onnx")

    unsigned = {"activation_type": UNSIGNED, "weight_type": UNSIGNED}
    names = {
        "model": model,
        "output": "cured.onnx",
        "reader": weak_layers.Reader(np.load("data.npz")["x"]),
        "QuantFormat": quantization.QuantFormat,
        "quantize_static": partial(quantization.quantize_static, **unsigned),
        "quantize_dynamic": partial(quantization.quantize_dynamic, weight_type=UNSIGNED),
        "MatMulNBitsQuantizer": partial(MatMulNBitsQuantizer, block_size=weak_layers.WIDTH),
        "OnnxModel": OnnxModel,
    }
    exec(code, names)
    return sqnr("cured.onnx")


def forget_names(model, tensors=False):
    names = {value.name: value.name for value in (*model.graph.input, *model.graph.output)}

    def renamed(name):
        return names.setdefault(name, f"t{len(names)}") if tensors and name else name

    for node in model.graph.node:
        node.name = ""
        node.input[:] = [renamed(name) for name in node.input]
        node.output[:] = [renamed(name) for name in node.output]
    for weight in model.graph.initializer:
        weight.name = renamed(weight.name)
    del model.graph.value_info[:]


@pytest.mark.parametrize(
    ("kind", "seed"),
    [("qdq", 5), ("operator", CONV), ("dynamic", GEMM), ("nbits", MATMUL), ("float16", GEMM)],
)
def test_the_weak_layer_comes_first_and_the_pasted_cure_does_what_was_expected(runner, kind, seed):
    planted = plant(kind, seed)
    result, case = blame(runner)
    layers = {layer["node"]: layer for layer in case["layers"]}
    assert case["layers"][0]["node"] == planted.culprit
    assert layers[planted.decoy]["harm"] < layers[planted.culprit]["harm"] / 10
    assert (case["blame"]["format"], case["blame"]["matched_share"]) == (kind, 1)
    last = max(case["layers"], key=lambda layer: layer["position"])
    assert last["accumulated_sqnr_db"] == pytest.approx(sqnr("low.onnx"), abs=2)

    cure = case["blame"]["cure"]
    assert (cure["verdict"], cure["is_estimate"]) == ("cured", True)
    assert planted.culprit in case["exclude"]
    assert planted.decoy not in case["exclude"][:1]
    assert cure["code"] in result.out
    assert paste(cure["code"]) == pytest.approx(cure["sqnr_db"], abs=1)
    assert cure["sqnr_db"] > sqnr("low.onnx") + 6
    assert cure["sample_ms"] == pytest.approx(cure["time_ratio"] * case["sample_ms"])


@pytest.mark.parametrize(("kind", "seed"), [("qdq", 5), ("dynamic", GEMM), ("nbits", MATMUL)])
def test_a_second_cure_keeps_the_nodes_of_the_first_in_float(runner, kind, seed):
    planted = plant(kind, seed)
    first = paste(blame(runner)[1]["blame"]["cure"]["code"])
    Path("cured.onnx").rename("low.onnx")
    cure = blame(runner, "--min-sqnr", first + 2, code=3)[1]["blame"]["cure"]
    assert planted.culprit in cure["already_in_float"]
    assert paste(cure["code"]) == pytest.approx(cure["sqnr_db"], abs=1)


def test_own_and_accumulated_errors_are_numpys(runner):
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 8, 8)).astype(np.float32)
    for path, change in (("float.onnx", np.copy), ("low.onnx", partial(np.round, decimals=1))):
        g = Graph()
        g.save(g.MatMul(g.MatMul(g.input("x", [1, 8]), change(first)), change(second)), path=path)
    x = rng.normal(size=(20, 8)).astype(np.float32)
    np.savez("data.npz", x=x)

    def error(exact, found):
        return pytest.approx(((exact - found) ** 2).sum() / (exact**2).sum(), rel=1e-3)

    _, case = blame(runner)
    early, late = sorted(case["layers"], key=lambda layer: layer["position"])
    rounded = x @ first.round(1)
    assert early["own_error"] == error(x @ first, rounded)
    assert early["harm"] == error(x @ first @ second, rounded @ second)
    assert late["own_error"] == error(rounded @ second, rounded @ second.round(1))
    assert late["accumulated_error"] == error(x @ first @ second, rounded @ second.round(1))
    assert case["blame"]["taps"]["outputs_unchanged"]
    assert (case["blame"]["format"], case["blame"]["cure"]["code"]) == ("other", None)


def test_a_tap_that_changes_the_outputs_is_told(runner):
    """The runtime merges two roundings in a row, unless the tensor between them is read."""
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 8, 8))
    for path, steps in (("float.onnx", ()), ("low.onnx", (1.0, 0.1))):
        g = Graph()
        y = g.MatMul(g.input("x", [1, 8]), first)
        for step in steps:
            y = g.DequantizeLinear(g.QuantizeLinear(y, step, np.uint8(128)), step, np.uint8(128))
        y = g.Identity(g.MatMul(g.Tanh(y), second.round(1) if steps else second))
        g.nodes[-1].output[0] = "y"
        g.save("y", path=path)
    np.savez("data.npz", x=rng.normal(size=(8, 8)).astype(np.float32))
    result, case = blame(runner)
    assert not case["blame"]["taps"]["outputs_unchanged"]
    assert "changed the outputs" in " ".join(result.out.split())


def test_nodes_without_names_go_by_their_outputs_and_the_code_names_them(runner):
    planted = plant("dynamic", GEMM, forget_names)
    _, case = blame(runner)
    assert case["exclude"] == [f"{planted.culprit}_out"]
    assert paste(case["blame"]["cure"]["code"]) > sqnr("low.onnx") + 5


@pytest.mark.parametrize("kind", ["operator", "dynamic"])
def test_a_candidate_with_other_names_and_external_data_is_matched(runner, kind):
    planted = plant(kind, GEMM)
    model = onnx.load("low.onnx")
    forget_names(model, tensors=True)
    Path("far").mkdir()
    onnx.save(model, "far/low.onnx", save_as_external_data=True, size_threshold=512)
    _, case = blame(runner, candidate="far/low.onnx")
    assert (case["layers"][0]["node"], case["blame"]["matched_share"]) == (planted.culprit, 1)


def test_the_first_overflow_is_named_and_cured(runner):
    g, rng = Graph(), np.random.default_rng(0)
    small = g.MatMul(g.input("x", [1, 8]), rng.normal(size=(8, 8)))
    loud = g.MatMul(small, rng.normal(size=(8, 8)) * 1e4)
    y = g.Relu(loud)
    models.save(g.nodes, g.inputs, [models.value(y, [1, 8])], g.weights, path="float.onnx")
    onnx.save(convert_float_to_float16(onnx.load("float.onnx")), "low.onnx")
    np.savez("data.npz", x=rng.normal(size=(20, 8)).astype(np.float32))
    result, case = blame(runner)
    assert case["blame"]["first_overflow"]["tensor"] == loud
    assert (case["layers"][0]["node"], case["layers"][0]["harm"]) == ("vMatMul1", None)
    assert "first at vMatMul1" in result.out
    assert paste(case["blame"]["cure"]["code"]) == pytest.approx(
        case["blame"]["cure"]["sqnr_db"], abs=6
    )


def chain_of_like_layers(path, change, seed=0):
    g, rng = Graph(), np.random.default_rng(seed)
    x = g.input("x", [1, 32])
    for _ in range(12):
        x = g.MatMul(x, change(np.linalg.qr(rng.normal(size=(32, 32)))[0]))
    g.save(x, path=path)
    np.savez("data.npz", x=rng.normal(size=(16, 32)).astype(np.float32))


def test_a_spread_loss_is_called_so_and_a_gate_still_gets_its_list(runner):
    chain_of_like_layers("float.onnx", np.copy)
    chain_of_like_layers("low.onnx", partial(np.round, decimals=2))
    result, case = blame(runner)
    assert (case["blame"]["cure"]["verdict"], len(case["exclude"])) == ("spread", 4)
    assert "The loss is spread" in result.out

    _, case = blame(runner, "--min-sqnr", sqnr("low.onnx") + 5, code=3)
    cure = case["blame"]["cure"]
    assert (cure["verdict"], cure["is_enough"]) == ("spread", True)
    assert 0 <= cure["sqnr_db"] - (sqnr("low.onnx") + 5) < 1.5

    _, case = blame(runner, "--min-sqnr", 10)
    assert (case["blame"]["cure"]["verdict"], case["exclude"]) == ("not_needed", [])


def test_what_cannot_be_blamed_says_why_and_keeps_its_figures(runner):
    chain_of_like_layers("float.onnx", np.copy)
    chain_of_like_layers("retrained.onnx", np.copy, seed=1)
    g = Graph("other")
    g.save(g.Tanh(g.Neg(g.input("x", [1, 32]))), path="unrelated.onnx")
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = "float.ort"
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    onnxruntime.InferenceSession("float.onnx", options)
    reasons = {
        "float.onnx": "no node was converted",
        "unrelated.onnx": "could be found in it",
        "retrained.onnx": "other weights",
        "float.ort": ".ort file",
    }
    result = runner("accuracy", "float.onnx", *reasons, "--data", "data.npz", "--layers")
    for case, reason in zip(result.report["cases"][1:], reasons.values()):
        assert reason in case["why_no_layers"]
        assert (case["layers"], case["exclude"], case["samples"]) == ([], [], 16)


def test_a_node_with_subgraphs_is_spliced_whole(runner):
    for path, change in (("float.onnx", np.copy), ("low.onnx", np.round)):
        g, then, other = Graph(), Graph("t"), Graph("e")
        rng = np.random.default_rng(0)
        y = g.MatMul(g.input("x", [1, 32]), change(rng.normal(size=(32, 32)) * 100))
        branches = {
            "then_branch": then.subgraph(then.MatMul(y, change(rng.normal(size=(32, 32))))),
            "else_branch": other.subgraph(other.Neg(y)),
        }
        g.save(g.Relu(g.If(g.Greater(g.ReduceMax(y, keepdims=0), 0.0), **branches)), path=path)
    np.savez("data.npz", x=rng.normal(size=(8, 32)).astype(np.float32))
    _, case = blame(runner)
    assert [layer["op_type"] for layer in case["layers"]] == ["If", "MatMul"]


def test_every_format_shows_it_and_a_name_stays_text(runner, each_runtime):
    name = '<b>"a|b"</b>'

    def rename(model):
        culprit = weak_layers.plant(MATMUL, "dynamic").culprit
        next(node for node in model.graph.node if node.name == culprit).name = name

    plant("dynamic", MATMUL, rename)
    result, case = blame(runner, *each_runtime)
    assert case["exclude"] == [name]

    def shown(kind):
        return runner("show", *result.saved, "--output-format", kind).out

    assert case["blame"]["cure"]["code"] in shown("markdown")
    page = shown("html")
    assert "along the converted nodes" in page
    assert name not in page
    assert list(csv.DictReader(io.StringIO(shown("csv"))))[1]["worst_layer"] == name
