"""compare, --repeat and saved reports. How often verdicts are right is measured in bench/."""

import json
import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

from tests.program import models
from tests.program.graphs import Graph
from tests.program.runner import LARGE_REDUCE, as_if_quiet

ONCE = ("--repeat", 1, "--iterations", 5)


def square(path, dtype=TensorProto.FLOAT, factor=1000, name="x"):
    scale = models.weight(
        "k", np.array(factor, np.float16 if dtype == TensorProto.FLOAT16 else np.float32)
    )
    nodes = [models.node("Mul", [name, "k"], ["h"]), models.node("Mul", ["h", "h"], ["y"])]
    ends = [models.value(name, [2, 50], dtype)], [models.value("y", [2, 50], dtype)]
    return models.save(nodes, *ends, [scale], path=path)


def column(result, key):
    return [case[key] for case in result.report["cases"]]


def test_a_clear_difference_in_each_direction_with_its_gate(runner, fault_ops):
    fast, slow = (
        models.fault("none", 0, path="fast.onnx"),
        models.fault("sleep", -1, path="slow.onnx"),
    )
    flags = (*fault_ops, "--warmup", 1, "--fail-if-slower", "5%")
    result = runner("compare", fast, slow, *flags, code=3)
    baseline, rival = result.report["cases"]
    assert (baseline["verdict"], rival["verdict"]) == ("baseline", "slower")
    assert 1 < rival["ratio_low"] <= rival["ratio"] <= rival["ratio_high"]
    assert "'slow.onnx' is slower than 'fast.onnx'" in result.out
    assert "gate: --fail-if-slower 5%" in result.err
    assert len(rival["processes"]) < 30, "it should have stopped early"
    assert sum(p["sample_count"] for p in rival["processes"]) == len(rival["latency"]["samples_ms"])

    result = runner("compare", slow, fast, *flags)
    assert column(result, "verdict") == ["baseline", "faster"]
    assert "'fast.onnx' is faster than 'slow.onnx'" in result.out


def test_too_few_processes_give_no_verdict(runner):
    result = runner("compare", models.relu(), "--vary", "threads=1,2", "--time-budget", "1ms")
    assert column(result, "verdict") == ["baseline", "undecided"]
    assert column(result, "ratio_low") == [1, None]
    assert result.report["differences"] == [{"setting": "threads", "values": [1, 2]}]
    assert max(map(len, result.out.splitlines()[:-1])) <= 80


def test_fast_but_wrong_is_shown(runner):
    full, half = square("full.onnx"), square("half.onnx", TensorProto.FLOAT16)
    result = runner("compare", full, half, *ONCE)
    (output,) = result.report["cases"][1]["output_check"]["outputs"]
    assert column(result, "outputs_match") == [None, False]
    assert output["infinities"] == output["mismatches"] > 0
    assert all(word in result.out for word in ("WRONG", "Inf", "do not match"))
    assert "gate:" in runner("compare", full, half, *ONCE, "--fail-on-mismatch", code=3).err


def test_inputs_are_shared_across_names_and_precisions(runner):
    full, half = (
        square("full.onnx", factor=3),
        square("half.onnx", TensorProto.FLOAT16, 3, "renamed"),
    )
    np.savez("in.npz", x=np.linspace(-2, 2, 100, dtype=np.float32).reshape(2, 50))
    for source, code, match in (((), 3, None), (("--inputs", "in.npz"), 0, True)):
        result = runner("compare", full, half, *source, *ONCE, "--fail-on-mismatch", code=code)
        rival = result.report["cases"][1]
        assert rival["outputs_match"] is match
        assert 0 < rival["output_check"]["outputs"][0]["max_abs_error"] < 0.1
        assert "converted from float32" in rival["inputs"][0]["reason"]
    strict = runner("compare", full, half, *ONCE, "--atol", 0, "--rtol", "1e-6")
    assert column(strict, "outputs_match") == [None, False]


def test_expected_outputs_judge_the_baseline_too(runner):
    x = np.arange(100, dtype=np.float32).reshape(2, 50)
    Path("test_data_set_0").mkdir()
    for name, array in (("input_0", x), ("output_0", x * x * 9)):
        Path(f"test_data_set_0/{name}.pb").write_bytes(models.weight("", array).SerializeToString())
    wrong, right = square("wrong.onnx", factor=2), square("right.onnx", factor=3)
    result = runner("compare", wrong, right, "--inputs", "test_data_set_0", *ONCE)
    assert column(result, "outputs_match") == [False, True]


def test_every_data_set_is_checked_and_tune_goes_by_the_defaults(runner):
    x = np.arange(100, dtype=np.float32).reshape(2, 50)
    for number, y in enumerate((x * x * 9, x * x * 8)):
        folder = Path(f"data/test_data_set_{number}")
        folder.mkdir(parents=True)
        for name, array in (("input_0", x), ("output_0", y)):
            (folder / f"{name}.pb").write_bytes(models.weight("", array).SerializeToString())
    model = square("model.onnx", factor=3)
    result = runner("compare", model, model, "--inputs", "data", *ONCE)
    assert column(result, "outputs_match") == [False, False]
    assert "on data set 1" in " ".join(result.out.split())
    assert column(result, "output_check")[0]["data_set_source"].endswith("test_data_set_1")
    tuned = runner("tune", model, "--inputs", "data", "--time-budget", 0.5).report
    assert tuned["cases"][0]["outputs_match"] is False
    assert "its outputs differ" not in [trial["outcome"] for trial in tuned["trials"]]


def test_a_large_value_does_not_hide_the_small_ones_unseen(runner):
    def scaled(path, factors):
        g = Graph()
        return g.save(g.Mul(g.Exp(g.input("x", [8, 4])), factors), path=path)

    result = runner("compare", scaled("a", [1e7, 1, 1, 1]), scaled("b", [1e7, 0, 0, 0]), *ONCE)
    assert column(result, "outputs_match") == [None, False]
    masked = scaled("a", [-1e9, 1, 1, 1]), scaled("b", [-1e9, -1, -1, -1])
    assert column(runner("compare", *masked, *ONCE), "outputs_match") == [None, False]


def test_coarse_quantisation_without_a_task_is_not_passed(runner):
    def rounded(step):
        g = Graph()
        quantised = g.QuantizeLinear(g.input("x", [1, 200]), step, np.int8(0))
        return g.save(g.DequantizeLinear(quantised, step, np.int8(0)), path=f"{step}.onnx")

    values = np.linspace(-1, 1, 200, dtype=np.float32).reshape(1, 200)
    np.savez("in.npz", x=values)
    fine, flags = rounded(0.04), ("--inputs", "in.npz", *ONCE, "--fail-on-mismatch")
    assert "no task says" in runner("compare", fine, rounded(0.35), *flags, code=3).err
    runner("compare", fine, rounded(0.05), *flags)
    runner("compare", fine, rounded(0.5), "--atol", 0.4, *flags)


def test_a_label_is_true_or_the_case_is_refused(runner):
    model = models.relu()
    for flags, message in (
        (("--vary", "fix-dims=off,on", "--fix-dims"), "also given for all"),
        (("--vary", "threads=default,2", "--threads", 1), "also given for all"),
        (("--case", "", "--case", "--atol 5"), "whole comparison"),
        (("--vary", "repeat=2,3"), "whole comparison"),
        (("--vary", "dim=n=1,2"), "dim:NAME"),
    ):
        assert message in runner("compare", model, *flags, code=2).err
    result = runner("compare", model, "--vary", "iterations=3,7", "--repeat", 1)
    assert [latency["sample_count"] for latency in column(result, "latency")] == [3, 7]
    assert runner("compare", model, "--vary", "dim:typo=1,64", *ONCE).report["sweeps"] == []


def test_saved_runs_on_other_shapes_are_warned_of(runner):
    saved = [runner(models.identity(models.value("x", [n]))).saved[0] for n in (1, 8)]
    assert "inputs_differ" in runner("compare", *saved).warnings


def test_random_outputs_are_not_called_wrong(runner):
    nodes = [models.node("RandomNormalLike", ["x"], ["y"])]
    model = models.save(nodes, [models.value("x", [9])], [models.value("y", [9])])
    result = runner("compare", model, model, *ONCE, "--fail-on-mismatch", "--lenient")
    assert column(result, "outputs_match") == [None, None]
    assert "from one inference to the next" in result.warnings["gate_undecided"]


def test_a_case_that_crashes_or_hangs_is_a_row(runner, fault_ops):
    paths = [
        models.fault(action, 2, path=f"{action}.onnx") for action in ("a", "crash", "hang", "b")
    ]
    flags = ("--iteration-timeout", 1, "--repeat", 3, "--iterations", 5)
    result = runner("compare", *paths, *fault_ops, *flags, code=1)
    assert column(result, "status") == ["ok", "failed", "failed", "ok"]
    assert [ratio is None for ratio in column(result, "ratio_low")] == [False, True, True, False]
    assert all(cause in " ".join(result.out.split()) for cause in ("Segmentation fault", "timeout"))
    assert "baseline 'crash.onnx' failed" in runner("compare", *paths[1::2], *fault_ops, code=1).out
    result = runner("compare", paths[1], *paths[::3], *fault_ops, *flags, code=1)
    assert column(result, "label") == ["a.onnx", "b.onnx", "crash.onnx"]
    assert column(result, "outputs_match") == [None, True, None]
    assert "crash.onnx" in result.warnings["baseline_replaced"]


def test_an_interrupt_keeps_the_finished_rounds(runner):
    process = runner.start(
        "compare", models.relu(), "model.onnx", "--repeat", 40, "--iterations", 5
    )
    assert any("10%" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    result = runner.finish(process, 130)
    assert result.report["status"] == "interrupted"
    assert column(result, "ratio_low")[1] is not None


def test_a_bad_case_is_refused_before_any_is_measured(runner):
    result = runner("compare", models.relu(), "absent.onnx", code=2)
    assert "absent.onnx" in result.err
    assert result.saved == []


def test_a_size_sweep_shows_growth(runner):
    model = models.save(
        [models.node("Neg", ["x"], ["y"])],
        [models.value("x", ["n", 1024])],
        [models.value("y", None)],
    )
    result = runner("compare", model, "--vary", "dim:n=1024,2048,4096", *ONCE)
    (sweep,) = result.report["sweeps"]
    assert (sweep["axis"], sweep["sizes"]) == ("n", [1024, 2048, 4096])
    assert sweep["memory_exponent"] == pytest.approx(1, abs=0.1)
    assert column(result, "outputs_match") == [None] * 3
    assert "growth with n" in result.out
    by_shape = runner("compare", model, "--vary", "shape:x=2x1024,1x1024", *ONCE)
    assert by_shape.report["sweeps"][0]["sizes"] == [1024, 2048]
    assert "growth with the elements of x" in by_shape.out


def test_repeat_sets_the_cold_starts_side_by_side(runner):
    cases = ("compare", models.relu(), "--vary", "seed=1,2", "--iterations", 5)
    assert "cold start" not in runner(*cases, "--repeat", 1).out
    result = runner(*cases, "--repeat", 3)
    rows = result.out.partition("cold start")[2].splitlines()[2:4]
    for row, case in zip(rows, result.report["cases"]):
        label, *shown = row.split()
        times = sorted(process["first_result_ms"] for process in case["processes"])
        assert label == case["label"]
        assert [float(text) for text in shown] == pytest.approx(times, rel=0.02)


def test_the_usual_causes_are_named(runner, oldest_runtime):
    cases = ("--case", "--threads 64", "--case", "--inter-op-threads 64")
    warnings = runner("compare", models.relu(), *cases, *ONCE).warnings
    assert {"intra_against_inter", "too_many_threads"} <= set(warnings)
    other = f"--ort-dylib '{oldest_runtime}' --graph-optimization-level basic --warmup 0"
    result = runner("compare", "model.onnx", "--threads", 1, "--case", "", "--case", other, *ONCE)
    causes = {"runtime_version_differs", "optimization_level_differs", "cold_first_run"}
    assert result.steady_warnings - {"few_samples", "no_warmup"} == causes
    assert "ONNX Runtime 1.15.1" in result.out


def test_engines_meet_in_one_comparison(runner):
    engines = ("--vary", "engine=ort,tract,python", "--python", sys.executable)
    result = runner("compare", models.matmul(), *engines, "--threads", 2, *ONCE)
    assert column(result, "outputs_match") == [None, True, True]
    assert "'engine=ort', 'engine=python' on more" in result.warnings["tract_one_thread"]
    assert "other_engine" not in result.warnings
    assert all(name in result.out for name in ("tract 0.", "ONNX Runtime for Python 1."))


def test_repeat_measures_in_fresh_processes(runner, fault_ops):
    # The fourth inference of a process is slow, and each process counts its own.
    result = runner(models.fault("sleep", 4), *fault_ops, "--repeat", 3, "--iterations", 10)
    samples = result.report["latency"]["samples_ms"]
    assert [p["sample_count"] for p in result.report["processes"]] == [10, 10, 10]
    assert min(samples[0], samples[10], samples[20]) >= 20
    assert "processes    3" in result.out


def test_cpus_confine_the_threads(runner):
    report = runner(models.relu(), "--cpus", min(os.sched_getaffinity(0))).report
    assert (report["config"]["threads"], report["config"]["effective"]["session_threads"]) == (1, 1)


def saved(report, path, p50s, **system):
    report["processes"] = [report["processes"][0] | {"p50_ms": p50} for p50 in p50s]
    report["system"] |= system
    Path(path).write_text(json.dumps(report))
    return as_if_quiet(path)


def test_saved_reports_claim_only_what_their_processes_support(runner):
    run = runner(LARGE_REDUCE, "--threads", 1)
    old = saved(run.report, "old.json", [1.0, 1.01, 0.99, 1.0])
    single = runner("compare", saved(run.report, "a.json", [1]), saved(run.report, "b.json", [2]))
    assert column(single, "verdict") == ["baseline", "undecided"]
    assert "--repeat" in single.warnings["few_processes"]

    new = saved(run.report, "new.json", [1.5], cpu="another")
    result = runner("compare", old, new, "--fail-if-slower", "10%", code=3)
    assert column(result, "verdict") == ["baseline", "slower"]
    assert column(result, "ratio")[1] == pytest.approx(1.5, abs=0.01)
    assert "'new.json' ran on" in result.warnings["device_differs"]
    assert "another" in result.warnings["device_differs"]
    assert "cpu" in result.warnings["settings_differ"]
    runner("compare", old, new, "--fail-if-slower", "60%", "--lenient")

    other = runner(LARGE_REDUCE, "--threads", 2).saved[0]
    assert "threads" in runner("compare", old, other).warnings["settings_differ"]


def test_files_that_are_no_run_reports(runner):
    whole = runner(models.relu()).saved[0]
    report = json.loads(whole.read_text())
    for text, cause in (
        (whole.read_text()[:999], "cut short"),
        ("[1]", "not an ort_runner report"),
        (json.dumps(report | {"schema_version": 2}), "newer"),
        (runner("compare", "model.onnx", "model.onnx", *ONCE).saved[0].read_text(), "plain runs"),
        (json.dumps(report | {"load_ms": None}), "samples without their figures"),
        (json.dumps(report | {"latency": 1}), "changed after it was saved"),
    ):
        Path("bad.json").write_text(text)
        assert cause in runner("compare", whole, "bad.json", code=2).err
    assert "other saved reports" in runner("compare", whole, "model.onnx", code=2).err
