"""A plain run: what it prints, records and saves."""

import json
import math
import os
import pty
import re
import statistics
from pathlib import Path

import onnx
import pytest

from tests.program import models
from tests.program.field_guide import undocumented
from tests.program.runner import LARGE_REDUCE


def test_the_readme_example(runner, each_runtime):
    sizes = ("--dim", "batch=1", "--dim", "height=64", "--dim", "width=32")
    result = runner("--model", LARGE_REDUCE, *sizes, *each_runtime)
    report = result.report
    assert (report["status"], report["error"]) == ("ok", None)
    # In a container with a CPU quota, the runtime's default is too many threads.
    assert result.steady_warnings <= {"too_many_threads"}
    assert report["inputs"][0]["declared_shape"] == [-1, -1, -1]
    assert report["inputs"][0]["shape"] == [1, 64, 32]
    assert report["outputs"][0].items() >= {"name": "mean", "dtype": "float32", "shape": []}.items()
    assert report["placement"] == [{"provider": "cpu", "nodes": 2, "operators": None}]
    assert re.fullmatch(r"large_reduce-\d{8}T\d{6}Z\.json", result.saved[0].name)
    for word in ("generated", "[1, 64, 32]", "p50", "stddev", "warm-up", "working set", "peak RSS"):
        assert word in result.out
    assert result.out.endswith(f"report: {result.saved[0]}\n")


def test_statistics_follow_from_the_raw_samples(runner):
    latency = runner(models.relu(), "--warmup", 5, "--iterations", 137).report["latency"]
    ordered = sorted(latency["samples_ms"])
    assert (len(ordered), len(latency["warmup_ms"])) == (137, 5)
    for percent in (50, 90, 95, 99):
        assert latency[f"p{percent}_ms"] == ordered[math.ceil(percent * 137 / 100) - 1]
    assert latency["mean_ms"] == pytest.approx(statistics.mean(ordered))
    assert latency["stddev_ms"] == pytest.approx(statistics.stdev(ordered))
    assert (latency["min_ms"], latency["max_ms"]) == (ordered[0], ordered[-1])


def test_a_slow_inference_lands_in_its_own_sample(runner, fault_ops):
    latency = runner(models.fault("sleep", 5), *fault_ops, "--iterations", 5).report["latency"]
    assert latency["samples_ms"][1] >= 20


def test_counts_beyond_one_batch_are_exact(runner):
    latency = runner(models.relu(), "--warmup", 66_000, "--iterations", 70_000).report["latency"]
    assert (len(latency["warmup_ms"]), len(latency["samples_ms"])) == (66_000, 70_000)


def test_a_duration_replaces_the_count(runner, fault_ops):
    report = runner(models.fault("sleep", -1), *fault_ops, "--duration", 0.1).report
    assert 1 <= len(report["latency"]["samples_ms"]) <= 5
    assert report["config"]["iterations"] is None


def test_too_few_samples_and_default_sizes_are_said_beside_the_figures(runner):
    result = runner(LARGE_REDUCE, "--dim", "hieght=8", "--iterations", 1)
    assert "Did you mean 'height'?" in result.err
    assert "yours may differ: height=512, width=512." in " ".join(result.out.split())
    assert "Too few samples for p50" in result.out
    assert result.report["latency"]["stddev_ms"] is None


def test_unset_settings_are_null_and_set_ones_reach_the_runtime(runner):
    flags = {
        "threads": 3,
        "inter_op_threads": 2,
        "execution_mode": "parallel",
        "graph_optimization_level": "basic",
        "intra_op_spinning": "off",
        "inter_op_spinning": "on",
    }
    config = runner(models.relu()).report["config"]
    assert {config[name] for name in (*flags, "disable_cpu_arena", "disable_mem_pattern")} == {None}

    words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    words += ["--disable-cpu-arena", "--disable-mem-pattern", "--session-config", "my.key=a=b"]
    result = runner(models.relu(), *words, "--log-severity", "info")
    seen_by_runtime = [line for line in result.err.splitlines() if "Session Options" in line][-1]
    for setting in (
        "execution_mode:1",
        "enable_mem_pattern:0",
        "enable_cpu_mem_arena:0",
        "graph_optimization_level:1",
        "intra_op_param:OrtThreadPoolParams { thread_pool_size: 3",
        "inter_op_param:OrtThreadPoolParams { thread_pool_size: 2",
        "session.intra_op.allow_spinning: 0",
        "session.inter_op.allow_spinning: 1",
        "my.key: a=b",
    ):
        assert setting in seen_by_runtime
    assert result.report["config"]["effective"]["session_threads"] == 4


def test_settings_that_do_harm_or_nothing_are_pointed_out(runner):
    def one_cpu():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    result = runner(models.relu(), "--threads", 2, "--inter-op-threads", 2, preexec_fn=one_cpu)
    assert "more threads (2) than usable CPUs (1)" in result.out
    assert "--execution-mode parallel" in result.warnings["unused_flag"]


def test_fix_dims_lets_the_session_fold_shapes(runner):
    nodes = [
        models.node("Shape", ["x"], ["shape"]),
        models.node("ConstantOfShape", ["shape"], ["zeros"]),
        models.node("Max", ["x", "zeros"], ["y"]),
    ]
    model = models.save(nodes, [models.value("x", ["n"])], [models.value("y", ["n"])])
    assert runner(model, "--dim", "n=4").report["placement"][0]["nodes"] == 3
    assert runner(model, "--dim", "n=4", "--fix-dims").report["placement"][0]["nodes"] == 1
    assert (
        "unfixed_dims" in runner(models.identity(models.value("x", [None])), "--fix-dims").warnings
    )


def test_json_output_is_the_report_and_nothing_else(runner, fault_ops):
    result = runner(models.fault("print", 1), *fault_ops, "--output-format", "json")
    assert json.loads(result.out) == result.report
    assert r"noise \x1b[31m from a kernel" in result.err
    assert "\x1b" not in result.out + result.err


def test_the_report_describes_the_model_and_itself(runner):
    model = onnx.load(models.relu())
    model.producer_name = "exporter"
    onnx.helper.set_model_props(model, {"licence": "MIT"})
    onnx.save(model, "model.onnx")
    report = runner("model.onnx", "--seed", 7).report
    assert report["command_line"][1:] == ["model.onnx", "--seed", "7"]
    assert report["model"]["metadata"] == {"licence": "MIT"}
    assert report["model"]["producer_name"] == "exporter"
    assert report["model"]["opsets"] == {"ai.onnx": 17}
    assert report["model"]["size_bytes"] == Path("model.onnx").stat().st_size
    assert report["model"]["content_hash"] != runner(models.relu()).report["model"]["content_hash"]
    assert report["documentation"]["caveats"]
    report["inputs"][0]["surprise"] = 1
    assert undocumented(report) == ["inputs[].surprise"]


def test_runs_in_the_same_second_keep_their_reports(runner):
    model = models.relu()
    processes = [runner.start(model, "--iterations", 1) for _ in range(6)]
    for process in processes:
        process.wait()
    printed = {runner.finish(process, 0).out.splitlines()[-1] for process in processes}
    assert len(printed) == len(list(Path("reports").iterdir())) == 6


def test_the_profile_is_valid_json_from_a_pass_of_its_own(runner, each_runtime):
    nodes = [models.node("Relu", ["x"], ["y"], name='a "quoted\\ name')]
    model = models.save(nodes, [models.value("x", [4])], [models.value("y", [4])])
    result = runner(model, "--profile", "--iterations", 150, "--output-dir", "out", *each_runtime)
    trace = Path(result.report["profile_path"])
    assert trace.parent == runner.folder / "out/ort_profiler"
    assert str(trace) in result.out
    names = [event["name"] for event in json.loads(trace.read_text())]
    assert names.count('a "quoted\\ name_kernel_time') == 103
    assert len(result.report["latency"]["samples_ms"]) == 150


def test_an_optimised_ort_model_runs_in_turn(runner, each_runtime):
    sizes = ("--dim", "height=3", *each_runtime)
    runner(LARGE_REDUCE, "--optimized-model-path", "saved.ort", *sizes)
    report = runner("saved.ort", *sizes).report
    assert report["model"]["format"] == "ort"
    assert report["inputs"][0]["shape"] == [1, 3, 512]
    assert runner("saved.ort", "--list-io").out == runner(LARGE_REDUCE, "--list-io").out


def test_the_optimised_model_never_replaces_the_model(runner):
    result = runner(models.relu(), "--optimized-model-path", "./model.onnx", code=2)
    assert "would overwrite" in result.err


def test_list_io(runner):
    result = runner(LARGE_REDUCE, "--list-io")
    line = "data: shape=[-1, -1, -1] dtype=float32 symbolic_dims=batch, height, width"
    assert result.out.startswith(f"inputs:\n  {line}\n")
    assert result.out.partition("a run would feed:\n")[0].endswith(
        "outputs:\n  mean: shape=[] dtype=float32\n"
    )
    listed = json.loads(runner(LARGE_REDUCE, "--list-io", "--output-format", "json").out)
    assert listed["inputs"][0]["symbolic_dims"] == ["batch", "height", "width"]
    assert not Path("reports").exists()


def test_progress_is_lines_on_a_pipe_and_a_bar_on_a_terminal(runner):
    model = models.relu()
    assert runner(model).err.splitlines() == [f"measuring {n}0%" for n in range(1, 11)]
    assert runner(model, "--progress", "off").err == ""
    ours, theirs = pty.openpty()
    runner(model, stderr=theirs)
    assert re.search(rb"\rmeasuring \[#+\] 100%, 0 s left", os.read(ours, 4096))
    os.close(ours)
    os.close(theirs)
