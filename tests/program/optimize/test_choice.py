"""How optimize chooses among the user's own copies, and what it refuses."""

import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.program import models
from tests.program.optimize import scenes
from tests.program.optimize.scenes import QUICK, classifier, data, operators_of, quantised

OPTIMIZE = ("optimize", "model.onnx", "--output", "fast.onnx")
SEEN_ONLY_BY_THE_CHECK = 6  # of 60 samples, with the default seed


@pytest.fixture(autouse=True)
def scene(runner):
    scenes.without_converters(runner)
    classifier()


def outcomes(report):
    return {one["recipe"]: one["outcome"] for one in report["frontier"]}


def own_changed(change, path="changed.onnx"):
    """The sound int8 copy, whose outputs then go through the nodes that `change` adds."""
    model = onnx.load(quantised(path))
    maker = next(node for node in model.graph.node if "logits" in node.output)
    maker.output[0] = "sound"
    nodes, weights = change()
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(weights)
    onnx.save(model, path)
    return path


def test_the_node_that_harms_goes_back_to_float(runner):
    report = runner(*OPTIMIZE, *data(), *QUICK, "--candidate", quantised(spared=())).report
    assert outcomes(report)["your int8.onnx"] == "over budget"
    chosen = next(one for one in report["frontier"] if one["outcome"] == "chosen")
    assert "fragile" in chosen["stages"][0]["given_back"][0]["nodes"]
    assert operators_of("fast.onnx")["fragile"] == "MatMul"
    failed = [one["reason"] for one in report["frontier"] if one["outcome"] == "failed"]
    assert set(failed) == {"not today"}


def test_an_interval_past_the_budget_is_said_and_fails_only_with_strict(runner):
    words = (*OPTIMIZE, *data(60), *QUICK, "--candidate", quantised())
    result = runner(*words)
    report = result.report
    needed = report["choice"]["samples_to_settle"]
    assert f"reaches past the budget of 1 point; about {needed} samples" in report["conclusion"]
    assert 600 < needed < 1000
    assert "unused_arrays" not in [warning["code"] for warning in report["warnings"]]
    runner("show", *result.saved, "--strict", code=3)
    strict = runner(*words, "--strict", code=3).report
    assert strict["gates"][0]["outcome"] == "not settled"
    assert not strict["best"]["kept_original"]


def test_a_fault_that_only_the_check_sees_rejects_the_file(runner):
    flags = data(60)
    marked = np.load("data.npz")["x"][SEEN_ONLY_BY_THE_CHECK, 0]

    def nan_on_one_sample():
        nodes = [
            models.node("Gather", ["x", "zero"], ["mark"], axis=1),
            models.node("Sub", ["mark", "marked"], ["gap"]),
            models.node("Div", ["gap", "gap"], ["one"]),
            models.node("Mul", ["sound", "one"], ["logits"]),
        ]
        return nodes, [models.weight("zero", [0]), models.weight("marked", marked)]

    report = runner(*OPTIMIZE, *flags, *QUICK, "--candidate", own_changed(nan_on_one_sample)).report
    own = report["frontier"][0]
    assert (own["outcome"], own["agreement"]) == ("rejected", 1)
    assert "'logits'" in own["reason"]
    session = onnxruntime.InferenceSession("fast.onnx")
    assert np.isfinite(session.run(None, {"x": np.load("data.npz")["x"]})[0]).all()


def test_a_slower_file_is_never_handed_back_however_small(runner):
    def slow():
        nodes = [
            models.node("Expand", ["sound", "large"], ["copies"]),
            models.node("ReduceMax", ["copies"], ["logits"], axes=[0], keepdims=0),
        ]
        return nodes, [models.weight("large", [200_000, 1, 1])]

    words = (*OPTIMIZE, *data(60), *QUICK, "--objective", "size", "--candidate", own_changed(slow))
    report = runner(*words).report
    assert outcomes(report)["your changed.onnx"] == "slower"
    assert report["best"]["kept_original"]
    assert report["conclusion"].startswith("Keep the original")
    assert "nearest miss is number 1" in report["conclusion"]
    assert Path("fast.onnx").read_bytes() == Path("model.onnx").read_bytes()


def test_a_gate_on_memory_is_judged_on_the_written_file(runner):
    words = (*OPTIMIZE, *data(60), *QUICK, "--candidate", quantised(), "--objective", "memory")
    report = runner(*words, "--max-memory", "7MiB").report
    assert [gate["outcome"] for gate in report["gates"]] == ["passed", "not settled"]
    assert report["cases"][0]["gates"][0]["outcome"] == "failed"
    assert "MiB in place of" in report["conclusion"]
    assert (
        "it FAILS --max-memory"
        in runner(*words, "--max-memory", "1MiB", code=3).report["conclusion"]
    )


def test_wrong_labels_do_not_let_a_ruined_copy_through(runner):
    points, labels = scenes.samples(300, 3)
    np.savez("data.npz", x=points, truth=np.random.default_rng(9).permutation(labels))
    words = ("--data", "data.npz", "--labels", "truth", "--candidate", quantised(spared=()))
    result = runner(*OPTIMIZE, *words, *QUICK)
    assert "99% agreement" in result.warnings["doubtful_labels"]
    assert scenes.accuracy_of("fast.onnx") > 0.9
    pick = (*OPTIMIZE, *words, *QUICK, "--pick", 1, "--from", *result.saved)
    assert "same --data and --seed" in runner(*pick, "--seed", 7, code=2).err
    assert "OVER the budget of 99% agreement" in runner(*pick, code=3).report["conclusion"]


def test_an_output_that_the_budget_does_not_cover_is_named(runner):
    model = onnx.load("model.onnx")
    model.graph.node.append(models.node("Slice", ["second_sum", "start", "end", "axis"], ["pose"]))
    ends = {"start": [0], "end": [4], "axis": [1]}
    model.graph.initializer.extend(models.weight(*item) for item in ends.items())
    model.graph.output.append(models.value("pose", ["batch", 4]))
    onnx.save(model, "model.onnx")
    report = runner(*OPTIMIZE, *data(60), *QUICK, "--candidate", quantised()).report
    assert "outside the budget, it has an SQNR of" in report["conclusion"]
    assert "'pose'" in report["conclusion"]


def test_a_copy_with_other_inputs_is_a_row_with_its_reason(runner):
    model = onnx.load(quantised())
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    onnx.save(model, "int8.onnx")
    own = runner(*OPTIMIZE, *data(30), *QUICK, "--candidate", "int8.onnx").report["frontier"][0]
    assert own["outcome"] == "failed"
    assert "'x'" in own["reason"]


def test_weights_beside_the_original_lie_beside_the_output(runner):
    quantised()
    classifier(save_as_external_data=True, location="weights.bin")
    Path("fast.onnx.data").write_text("another model's")
    runner(*OPTIMIZE, *data(60), *QUICK, "--candidate", "int8.onnx")
    assert Path("fast.onnx.data").read_text() == "another model's"
    for name in ("weights.bin", "int8.onnx"):
        Path(name).unlink()
    assert Path("fast.onnx").stat().st_size < 20_000 < Path("fast.onnx.2.data").stat().st_size
    assert scenes.accuracy_of("fast.onnx") > 0.9


def test_the_time_budget_holds_against_a_converter_that_hangs(runner):
    Path("failing-python").write_text("#!/bin/sh\nexec sleep 100\n")
    start = time.monotonic()
    report = runner(*OPTIMIZE, *data(30), "--time-budget", 8).report
    assert time.monotonic() - start < 8
    assert report["choice"]["is_cut_short"]
    assert "--time-budget ran out" in report["conclusion"]


def test_missing_converters_are_an_error_that_says_how_to_get_them(runner):
    Path("failing-python").write_text(f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
    assert "pip install '.[optimize]'" in runner(*OPTIMIZE, *data(30), code=1).err
    assert not Path("fast.onnx").exists()
    assert scenes.hidden_in(".") == []


def test_in_a_suite_the_key_output_asks_for_it(runner):
    quantised()
    data(60)
    keys = 'data = "data.npz"\nlabels = "truth"\ncandidate = "int8.onnx"\noutput = "fast.onnx"\n'
    suite = f'[[benchmark]]\nmodel = "model.onnx"\nthreads = 1\ntime_budget = 90\n{keys}'
    Path("suite.toml").write_text(suite + "strict = true\n")
    (benchmark,) = runner("suite", "suite.toml", code=3).report["benchmarks"]
    assert (benchmark["kind"], benchmark["best"]["recipe"]) == ("optimize", "your int8.onnx")
    assert operators_of("fast.onnx") == operators_of("int8.onnx")


@pytest.mark.parametrize(
    ("output", "words"),
    [
        ("model.onnx", "the original or its weights"),
        ("./folder/../weights.bin", "the original or its weights"),
        ("link.onnx", "the original or its weights"),
        ("fast.ort", "writes .onnx files"),
        (".", "the original or its weights"),
        ("data.npz", "which this command uses"),
        ("notes.txt", "a file that is no model"),
        ("folder", "a folder"),
    ],
)
def test_the_output_replaces_nothing_but_a_model_of_its_own(runner, output, words):
    classifier(save_as_external_data=True, location="weights.bin")
    Path("link.onnx").symlink_to("model.onnx")
    Path("notes.txt").write_text("mine")
    Path("folder").mkdir()
    assert words in runner("optimize", "model.onnx", *data(30), "--output", output, code=2).err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "--output fast.onnx"),
        (("--output", "a.onnx", "--max-drop", "1%"), "--data"),
        (("--output", "a.onnx", "--objective", "tail"), "latency, memory and size"),
        (("--output", "a.onnx", "--pick", 1), "--from"),
        (("--output", "a.onnx", "--candidate", "typo.onnx"), "typo.onnx"),
        (("--output", "a.onnx", "other.onnx"), "--candidate"),
    ],
)
def test_bad_flags_name_the_next_step(runner, flags, words):
    assert words in runner("optimize", "model.onnx", *flags, code=2).err
