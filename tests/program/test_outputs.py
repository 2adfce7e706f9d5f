"""Whether the outputs of a comparison's cases match. The rules for numbers have unit tests."""

import csv
import io
import resource
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

from tests.program import models
from tests.program.graphs import ML, Graph

GATED = ("--repeat", 1, "--iterations", 3, "--fail-on-mismatch")


def rival(result):
    return result.report["cases"][1]


def said(result):
    return " ".join(result.out.split())


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def built(path, make, shape=(1, 64)):
    g = Graph()
    outputs = make(g, g.input("x", list(shape)))
    return g.save(*([outputs] if isinstance(outputs, str) else outputs), path=path)


def rounded(g, value, step):
    return g.DequantizeLinear(g.QuantizeLinear(value, step, np.uint8(0)), step, np.uint8(0))


def test_every_set_is_checked_and_the_worst_is_named(runner):
    sets = []
    for number, value in enumerate((1, -0.25, 2, -1, 3)):
        np.savez(f"{number}.npz", x=np.full((1, 64), value, np.float32))
        sets += ["--inputs", f"{number}.npz"]
    pair = built("a", lambda g, x: g.Relu(x)), built("b", lambda g, x: g.Abs(x))
    result = runner("compare", *pair, *sets, *GATED, code=3)
    check = rival(result)["output_check"]
    assert (check["data_sets_checked"], check["data_sets_mismatched"]) == (5, 2)
    assert Path(check["data_set_source"]).name == "3.npz"
    assert "on 2 of 5 given data sets, worst on data set 3" in said(result)
    check = rival(runner("compare", *pair, *sets, *GATED, "--atol", 1000))["output_check"]
    assert (check["data_set"], check["outputs"][0]["max_abs_error"]) == (3, 1)
    assert [path.suffix for path in Path("reports").iterdir()] == [".json"] * 2


def test_no_room_for_the_baselines_outputs_is_not_a_match(runner):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))

    model = built("a", lambda g, x: g.Neg(x), shape=(1024, 1024))
    result = runner("compare", model, model, *GATED, preexec_fn=limit_files, code=3)
    assert rival(result)["outputs_match"] is None
    assert "could not be kept" in rival(result)["output_check"]["skipped"]


def test_scores_that_are_rounded_to_zero_beside_boxes(runner):
    def head(g, x):
        return g.Mul(g.Sigmoid(g.Mul(x, 3.0)), np.reshape([640.0] * 4 + [1.0], (1, 5, 1)))

    full = built("full", head, (1, 5, 100))
    int8 = built("int8", lambda g, x: rounded(g, head(g, x), 640 / 255), (1, 5, 100))
    assert "channel 4 of axis 1" in said(runner("compare", full, int8, *GATED, code=3))


@pytest.mark.parametrize(
    ("head", "reason"),
    [
        (lambda g, h: g.Sqrt(g.Sub(h, 1000.0)), "all NaN"),
        (lambda g, h: g.Compress(h, g.Greater(g.Reshape(h, [-1]), 1000.0)), "empty"),
        (lambda g, h: g.Relu(g.Sub(h, 1000.0)), "constant"),
    ],
)
def test_unrelated_models_do_not_match_through_blank_outputs(runner, head, reason):
    pair = [
        built(
            f"{seed}.onnx", lambda g, x, seed=seed: head(g, g.MatMul(x, normal(64, 64, seed=seed)))
        )
        for seed in (0, 1)
    ]
    result = runner("compare", *pair, *GATED, code=3)
    assert rival(result)["outputs_match"] is None
    assert reason in rival(result)["output_check"]["skipped"]
    assert "not checked on one generated input" in said(result)


def test_one_random_output_leaves_the_others_checked(runner):
    def model(factor):
        return built(f"{factor}.onnx", lambda g, x: [g.RandomNormalLike(x), g.Mul(x, factor)])

    result = runner("compare", model(2.0), model(2.0), *GATED)
    assert rival(result)["outputs_match"] is True
    assert "RandomNormalLike" in result.warnings["output_not_checked"]
    runner("compare", model(2.0), model(3.0), *GATED, code=3)


@pytest.mark.parametrize(
    "stray",
    [
        lambda g, y: (g.Identity(np.zeros(5000, np.float16)), y)[1],
        lambda g, y: (rounded(g, y, 0.1), y)[1],
        lambda g, y: g.Add(y, g.Cast(np.float16(0), to=TensorProto.FLOAT)),
        lambda g, y: g.Add(y, g.DequantizeLinear(np.int8(0), 0.1)),
    ],
)
def test_a_stray_low_precision_weight_widens_nothing(runner, stray):
    weights = normal(64, 64)
    plain = built("a", lambda g, x: g.MatMul(x, weights))
    other = built("b", lambda g, x: stray(g, g.MatMul(x, weights * 1.005)))
    result = runner("compare", plain, other, *GATED, code=3)
    assert rival(result)["output_check"]["outputs"][0]["rtol"] == 0.001


def test_weights_that_are_stored_in_low_precision_match_only_on_given_data(runner):
    weights = normal(64, 64)
    levels = np.rint(weights * 20).astype(np.int8)
    plain = built("a", lambda g, x: g.MatMul(x, weights))
    half = built("b", lambda g, x: g.MatMul(x, g.Cast(weights.astype(np.float16), to=models.FLOAT)))
    int8 = built("c", lambda g, x: g.MatMul(x, g.DequantizeLinear(levels, 0.05)))
    cases = runner("compare", plain, half, int8, *GATED, code=3).report["cases"][1:]
    assert [case["outputs_match"] for case in cases] == [None, None]
    runner(plain, "--iterations", 1, "--save-inputs", "x.npz")
    cases = runner("compare", plain, half, int8, *GATED, "--data", "x.npz").report["cases"][1:]
    assert [case["outputs_match"] for case in cases] == [True, True]


def test_a_classifiers_maps_pair_with_its_tensor_export(runner):
    def zipped(path, labels):
        return built(
            path, lambda g, x: g.ZipMap(g.Softmax(x), classlabels_strings=labels, **ML), (4, 3)
        )

    maps, tensor = zipped("maps", ["a", "b", "c"]), built("t", lambda g, x: g.Softmax(x), (4, 3))
    for pair in ((maps, tensor), (tensor, maps)):
        result = runner("compare", *pair, *GATED)
        (output,) = rival(result)["output_check"]["outputs"]
        assert (rival(result)["outputs_match"], output["elements"]) == (True, 12)
    runner("compare", maps, built("other", lambda g, x: g.Sigmoid(x), (4, 3)), *GATED, code=3)
    relabelled = runner("compare", maps, zipped("z", ["a", "b", "z"]), *GATED, code=3)
    assert "has other keys" in said(relabelled)


def test_every_format_says_what_the_check_ran_on(runner):
    model = built("a", lambda g, x: g.Neg(x))
    (path,) = runner("compare", model, model, *GATED).saved
    for form in ("human", "markdown", "html"):
        text = said(runner("show", path, "--output-format", form))
        assert text.partition("match the baseline")[2][:40].count(" on one generated input") == 1
    rows = list(csv.DictReader(io.StringIO(runner("show", path, "--output-format", "csv").out)))
    assert (rows[1]["outputs_match"], rows[1]["outputs_checked_on"]) == (
        "true",
        "one generated input",
    )
