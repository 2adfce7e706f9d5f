"""Overrides, data sets, saved archives, and the warnings about values."""

import random
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, numpy_helper

from bench import backend
from tests.program import models
from tests.program.graphs import INT, TEXT, Graph, fed, filled, shapes, span


def lookup():
    g = Graph()
    rows = g.Gather(filled(1000), g.input("i", ["n"], INT))
    g.input("w", [2], TEXT)
    g.input("b", [2], TensorProto.UINT8)
    return g.save(g.Add(rows, g.input("x", ["n"])))


def test_flags_win_over_rules(runner):
    model = lookup()
    flags = "--dim", "n=300", "--range", "x=-3..-2.5", "--value", "w=a=b,c,d", "--value", "b=7,255"
    _, arrays = fed(runner, model, *flags, "--int-fill-max", 3)
    assert span(arrays["i"]) == (0, 3)
    assert -3 <= arrays["x"].min() < arrays["x"].max() < -2.5
    assert (arrays["w"].tolist(), arrays["b"].tolist()) == (["a=b,c,d"] * 2, [7, 255])
    assert span(fed(runner, model, "--dim", "n=300", "--fill", "random")[1]["i"]) == (0, 15)
    assert fed(runner, model, "--value", "i=[4, 5]", "--fill", "ones")[1]["i"].tolist() == [4, 5]


@pytest.mark.parametrize("fill", ["random", "ones", "zeros"])
def test_the_report_has_the_fill_by_its_name(runner, fill):
    assert fed(runner, models.relu(), "--fill", fill)[0].report["config"]["fill"] == fill


def test_a_given_value_is_never_changed(runner):
    result = runner(lookup(), "--value", "i=1000", code=1)
    assert "'i' [1] (1000 (--value))" in result.err


def test_a_large_integer_is_not_rounded(runner):
    model = models.identity(models.value("i", [], INT))
    assert fed(runner, model, "--value", f"i={2**62 + 1}")[1]["i"] == 2**62 + 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--value j=1", "not an input"),
        ("--value b=256", "uint8, cannot hold 256"),
        ("--value i=1.5", "cannot hold 1.5"),
        ("--value x=nan", "not a finite number"),
        ("--value b=1,2,3", "3 values"),
        ("--range i=5..2", "lower end first"),
        ("--range i=5", "LO..HI"),
        ("--range i=0..1 --value i=1", "more than one"),
        ("--input i=floats.npy", "int64 in the model, but float64"),
        ("--input i=missing.npy", "cannot open"),
        ("--input i=model.onnx", "cannot read"),
        ("--input i=floats.npy --inputs .", "cannot be combined"),
        ("--inputs .", "is one .npy array, but the model takes"),
        ("--save-inputs model.onnx", "would overwrite the model"),
        ("--save-inputs a.npz --save-outputs ./a.npz", "would overwrite"),
        ("--save-outputs absent/a.npz", "cannot write"),
    ],
)
def test_bad_overrides_are_refused_before_measuring(runner, flags, cause):
    np.save("floats.npy", np.full(2, 0.5))
    result = runner(lookup(), *flags.split(), code=2)
    assert cause in result.err
    assert result.saved == []


def test_one_input_from_a_file_and_the_rest_generated(runner):
    np.save("i.npy", np.array([9, 8, 7], ">i8"))
    np.save("w.npy", np.array(["é😀", ""]))
    result, arrays = fed(runner, lookup(), "--input", "i=i.npy", "--input", "w=w.npy")
    assert (arrays["i"].tolist(), arrays["w"].tolist()) == ([9, 8, 7], ["é😀", ""])
    assert arrays["x"].shape == (3,)
    assert "2 read from file, the other 2 generated" in result.out


def test_saved_outputs_are_those_of_the_saved_inputs(runner):
    model = lookup()
    _, arrays = fed(runner, model, "--dim", "n=9", "--save-outputs", "out.npz")
    (output,) = np.load("out.npz").values()
    assert (output == filled(1000)[arrays["i"]] + arrays["x"]).all()


def save_data_set(folder, *tensors):
    Path(folder).mkdir(parents=True)
    for i, tensor in enumerate(tensors):
        onnx.save_tensor(tensor, f"{folder}/input_{i}.pb")


def test_test_data_goes_by_name_or_else_by_number(runner):
    model = models.identity(models.value("a", ["n"]), models.value("b", ["m"]))
    two, three = np.ones(2, np.float32), np.ones(3, np.float32)
    save_data_set("plain", numpy_helper.from_array(two), numpy_helper.from_array(three))
    save_data_set("named", models.weight("b", two), models.weight("a", three))
    assert shapes(runner(model, "--inputs", "plain")) == [[2], [3]]
    assert shapes(runner(model, "--inputs", "named")) == [[3], [2]]


def test_data_sets_take_turns(runner):
    g = Graph()
    model = g.save(g.Gather(filled(3), g.input("i", ["n"], INT)))
    for number in (2, 10):
        save_data_set(f"data/test_data_set_{number}", models.weight("i", np.zeros(number, int)))
    np.savez("bad.npz", i=[5])
    result = runner(model, "--inputs", "data", "--fix-dims")
    assert "2 data sets" in result.out
    assert shapes(result) == [[2]]
    report = runner(model, "--inputs", "data", "--inputs", "bad.npz", code=1).report
    assert len(report["latency"]["warmup_ms"]) == 2
    assert (report["config"]["inputs"], report["config"]["all_inputs"]) == (
        "data",
        ["data", "bad.npz"],
    )


def test_work_that_depends_on_values_is_pointed_out_above_the_figures(runner):
    g = Graph()
    x = g.input("x", [50])
    rows = g.Gather(filled(50, 8), g.Squeeze(g.NonZero(g.Greater(x, 2.0)), [0]))
    model = g.save(g.MatMul(rows, filled(8, 8)), g.Log(g.Sin(g.Mul(x, 9.0))))
    result = runner(model)
    assert "NonZero" in result.warnings["value_dependent"]
    assert "vMatMul" in result.warnings["empty_output"]
    assert "NaN" in result.warnings["nonfinite_output"]
    assert result.out.index("--inputs") < result.out.index("latency")
    np.savez("real.npz", x=np.full(50, 2.2, np.float32))
    assert runner(model, "--inputs", "real.npz").steady_warnings == set()


@pytest.mark.parametrize(("ir", "codes"), [(3, []), (8, ["weights_as_inputs"])])
def test_weights_listed_as_inputs_are_not_fed(runner, ir, codes):
    g = Graph()
    y = g.BatchNormalization(
        g.Conv(g.input("x", [1, 2, 4, 4]), filled(2, 2, 1, 1)), *[filled(2)] * 4
    )
    for weight in g.weights:
        g.input(weight.name, weight.dims)
    result = runner(g.save(y, ir=ir, opset=9))
    assert shapes(result) == [[1, 2, 4, 4]]
    assert result.steady_warnings == set(codes)


def test_a_sample_of_onnxs_backend_tests_runs_with_no_flags(tmp_path):
    outcomes = backend.try_cases(random.Random(0).sample(backend.cases(), 80), tmp_path)
    assert len(outcomes) > 60
    assert sum(outcome.derived for outcome in outcomes) >= backend.LEAST_SHARE * len(outcomes)
    assert not all(outcome.blind for outcome in outcomes)
