"""What a processor hides of a float16 file's faults, and what it adds to an int8 file's."""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator
from onnxruntime.transformers.onnx_model import OnnxModel

from tests.program import models
from tests.program.graphs import Graph
from tests.program.runner import TARGET

EMULATOR = os.environ.get("ORT_RUNNER_TEST_X86_EMULATOR")
WIDTH, LOUD_SAMPLE = 16, 137
PAIR = ("float.onnx", "low.onnx", "--data", "data.npz")
BRIEFLY = ("--time-budget", "1s")


def halve(path="low.onnx", **options):
    half = OnnxModel(onnx.load("float.onnx"))
    half.convert_float_to_float16(use_symbolic_shape_infer=False, max_finite_val=65504.0, **options)
    half.save_model_to_file(path)


def residual_model(loudness, samples=200):
    """A mask overflows in every sample, harmlessly. The residual does in one, if that is loud."""
    g, rng = Graph(), np.random.default_rng(0)
    x = g.input("x", [1, WIDTH])
    mask = np.where(np.arange(WIDTH) < 12, 0.0, -65504.0)
    shares = g.Softmax(g.Add(g.Sub(g.Tanh(x), 40.0), mask))
    residual = g.Add(g.Mul(x, 200.0), g.Mul(g.Add(x, shares), 200.0))
    culprit = g.nodes[-1].name
    normal = g.LayerNormalization(residual, np.ones(WIDTH))
    scores = g.Softmax(g.MatMul(normal, rng.normal(size=(WIDTH, 10))))
    models.save(g.nodes, g.inputs, [models.value(scores, [1, 10])], g.weights, path="float.onnx")
    halve()
    x = rng.normal(size=(samples, WIDTH)).astype(np.float32)
    x[LOUD_SAMPLE % samples, 3] = loudness
    np.savez("data.npz", x=x)
    return culprit


def is_sound_in_true_float16(path):
    with np.errstate(all="ignore"):
        feed = {"x": np.load("data.npz")["x"][LOUD_SAMPLE][None]}
        return np.isfinite(ReferenceEvaluator(path).run(None, feed)[0]).all()


def test_an_overflow_in_one_sample_stands_above_the_figures_and_unsettles_the_gate(runner):
    culprit = residual_model(250)
    assert not is_sound_in_true_float16("low.onnx")
    result = runner("accuracy", *PAIR, "--min-agreement", "90%", code=3)
    assert "float16 OVERFLOW" in " ".join(result.out.split("\n\n")[0].split())
    assert [gate["outcome"] for gate in result.report["gates"]] == ["not settled"]
    case = result.report["cases"][1]
    assert case["agreement"] > 0.98
    found = case["hidden_overflow"]
    assert (found["node"], found["largest"]) == (culprit, pytest.approx(1e5, rel=0.01))

    halve("cured.onnx", node_block_list=found["keep_in_float32"])
    assert is_sound_in_true_float16("cured.onnx")
    Path("cured.onnx").replace("low.onnx")
    assert "hidden_overflow" not in runner("accuracy", *PAIR, "--min-agreement", "90%").warnings


def test_a_mask_that_overflows_harmlessly_is_no_fault(runner):
    residual_model(1)
    result = runner("accuracy", *PAIR, "--min-agreement", "90%")
    assert not {"hidden_overflow", "overflow_not_checked"} & set(result.warnings)


def test_layers_cures_a_hidden_overflow(runner):
    culprit = residual_model(250)
    case = runner("accuracy", *PAIR, "--layers").report["cases"][1]
    assert (case["layers"][0]["node"], case["layers"][0]["harm"]) == (culprit, None)
    halve("cured.onnx", node_block_list=case["exclude"])
    assert is_sound_in_true_float16("cured.onnx")


def test_compare_finds_a_hidden_overflow(runner):
    culprit = residual_model(250, samples=8)
    result = runner("compare", *PAIR, *BRIEFLY, "--fail-on-mismatch", code=3)
    assert culprit in result.warnings["hidden_overflow"]


def classifier(top, bias=0.0):
    """Large uint8 activations meet int8 weights of up to `top`."""
    rng = np.random.default_rng(0)
    weights = rng.choice([-1, 1], (64, 10)) * rng.uniform(0.8, 1, (64, 10))
    weights -= weights.mean(axis=0)
    step = np.abs(weights).max() / top
    for path in ("float.onnx", "low.onnx"):
        g = Graph()
        x = g.input("x", [1, 64])
        if path == "float.onnx":
            y = g.MatMul(x, weights)
        else:
            whole = np.rint(weights / step).astype(np.int8)
            sums = g.MatMulInteger(g.QuantizeLinear(x, 1 / 255, np.uint8(0)), whole)
            y = g.Mul(g.Cast(sums, to=models.FLOAT), step / 255)
            y = g.Add(y, np.eye(10)[0] * bias)
        scores = models.value(g.Softmax(y), [1, 10])
        models.save(g.nodes, g.inputs, [scores], g.weights, path=path)
    np.savez("data.npz", x=rng.uniform(0.7, 1, (200, 64)).astype(np.float32))


def agreement_here():
    exact, found = (
        np.array([session.run(None, {"x": x[None]})[0].argmax() for x in np.load("data.npz")["x"]])
        for session in map(onnxruntime.InferenceSession, PAIR[:2])
    )
    return np.mean(exact == found)


@pytest.mark.parametrize("top", [127, 63])
def test_saturation_is_named_only_where_it_happens(runner, top):
    classifier(top)
    assert ("saturated_products" in runner("accuracy", *PAIR).warnings) == (agreement_here() < 0.8)


def test_saturation_is_not_blamed_for_answers_that_the_file_loses(runner):
    classifier(127, bias=9.0)
    result = runner("accuracy", *PAIR)
    assert result.report["cases"][1]["agreement"] < 0.5
    assert "saturated_products" not in result.warnings


@pytest.mark.skipif(TARGET != "linux-x64" or not EMULATOR, reason="it needs qemu-x86_64")
def test_saturation_on_a_processor_without_vnni(runner):
    """A worker would leave the emulator, but the Python engine's interpreter can be put in it."""
    classifier(127)
    haswell = Path("haswell").absolute()
    haswell.write_text(f'#!/bin/sh\nexec "{EMULATOR}" -cpu Haswell "{sys.executable}" "$@" 2>&-\n')
    haswell.chmod(0o755)
    cases = ("--case", "", "--case", f"low.onnx --engine python --python {haswell}")
    result = runner("accuracy", "float.onnx", *cases, "--data", "data.npz")
    assert result.report["cases"][1]["agreement"] < 0.8
    for cure in ("reduce_range=True", "uint8 weights", "session.x64quantprecision=1"):
        assert cure in result.warnings["saturated_products"]
