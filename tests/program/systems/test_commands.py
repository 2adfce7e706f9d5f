"""Each kind of measurement once, since each uses processes and files in its own way."""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from tests.program import models
from tests.program.loops import decoders
from tests.program.runner import IS_MACOS, IS_WINDOWS, ROOT, WINE

pytestmark = pytest.mark.platform


def test_a_run_computes_what_the_runtime_does_and_describes_the_system(runner):
    saving = ("--save-inputs", "in.npz", "--save-outputs", "out.npz")
    result = runner(models.matmul(), "--iterations", 50, *saving)
    with np.load("in.npz") as inputs, np.load("out.npz") as outputs:
        (expected,) = onnxruntime.InferenceSession("model.onnx").run(None, dict(inputs))
        np.testing.assert_allclose(outputs["y"], expected, rtol=1e-4, atol=1e-5)
    report, system = result.report, result.report["system"]
    assert len(report["latency"]["samples_ms"]) == 50
    assert report["placement"] == [{"provider": "cpu", "nodes": 1, "operators": None}]
    assert system["kernel"].split()[0] == ("Windows" if IS_WINDOWS else os.uname().sysname)
    assert system["logical_cpus"] == os.cpu_count()
    assert system["memory_bytes"] > 1 << 30
    assert system["cpu"]
    assert system["emulated"] == bool(WINE)
    assert all(report["unavailable"].values())
    assert runner("show", result.saved[0]).out in result.out


def test_a_rate_is_kept_and_cpu_time_is_counted(runner):
    paced = runner(models.relu(), "--rate", 200, "--iterations", 100, "--threads", 1).report
    assert paced["processes"][0]["duration_ms"] >= 495
    busy = runner(models.matmul(512), "--duration", 1.5, "--threads", 1).report
    used = busy["conditions"]["per_inference"]
    assert 0 < used["cpu_ms"] < 3 * busy["latency"]["mean_ms"]
    assert (used["minor_page_faults"] is None) == IS_WINDOWS
    assert busy["conditions"]["other_load_cpus"] >= 0


def test_a_run_keeps_to_its_cpus_or_says_that_it_cannot(runner):
    result = runner(models.relu(), "--cpus", 0, code=2 if IS_MACOS else 0)
    if IS_MACOS:
        assert "Use --threads" in result.err
    else:
        assert result.report["conditions"]["affinity"] == [0]


def test_a_comparison_finds_the_slower_model_and_checks_outputs(runner, fault_ops):
    fast, slow = models.fault("none", 0, path="a.onnx"), models.fault("sleep", -1, path="b.onnx")
    report = runner("compare", fast, slow, *fault_ops, "--iterations", 3, "--repeat", 3).report
    assert report["cases"][1]["ratio"] > 10
    assert report["cases"][1]["outputs_match"] is True


def test_a_generation_gives_tokens_and_a_checked_cache(runner):
    lengths = ("--prompt-tokens", 6, "--new-tokens", 10)
    generation = runner(decoders.growing(), "--generate", *lengths).report["generation"]
    assert len(generation["tokens"]) == 10
    assert generation["decode_tokens_per_s"] > 0
    assert generation["cache_check"] == "passed"


def test_accuracy_sends_its_samples_to_workers_and_back(runner):
    np.savez("data.npz", x=np.random.default_rng(0).random((300, 512), "float32"))
    report = runner("accuracy", models.matmul(512), "model.onnx", "--data", "data.npz").report
    assert report["samples"] == 300
    assert report["cases"][1]["outputs"][0]["max_abs_error"] == 0


def test_a_suite_is_judged_against_its_own_report(runner):
    models.relu(path="my suite/models/relu.onnx")
    Path("my suite/suite.toml").write_text("[[benchmark]]\nmodel = 'models\\relu.onnx'\n")
    runner("suite", "my suite/suite.toml", "--report", "first.json")
    runner("suite", "my suite/suite.toml", "--baseline", "first.json", "--report", "last.json")
    (benchmark,) = json.loads(Path("last.json").read_bytes())["benchmarks"]
    assert (benchmark["name"], benchmark["status"]) == ("relu", "ok")
    assert "relu" in runner("history", "last.json").out


@pytest.mark.parametrize("name", ["released/schema-1/run", "systems/saved/windows"])
def test_a_report_of_any_system_shows_as_it_did_there(runner, name):
    saved = ROOT / "tests/program" / name
    expected = saved.with_suffix(".txt").read_text(encoding="utf-8")
    assert runner("show", saved.with_suffix(".json")).out == expected


@pytest.mark.skipif(not WINE, reason="it needs an emulator")
def test_wine_is_refused(runner):
    result = runner(models.relu(), may_emulate=False, code=1)
    assert "refusing to time under emulation: this Windows program runs under Wine" in result.err
    assert result.saved == []


@pytest.mark.skipif(not IS_MACOS, reason="only Apple's systems have Core ML")
def test_core_ml_takes_the_graph_and_is_not_taken_for_an_accelerator(runner):
    result = runner(models.matmul(), "--provider", "coreml")
    assert [part["provider"] for part in result.report["placement"]] == ["coreml"]
    assert "may have run on the CPU" in result.warnings["coreml_units"]


@pytest.mark.skipif(not IS_WINDOWS, reason="the other systems count CPU time finely")
def test_cpu_time_is_not_judged_by_a_few_ticks(runner):
    tune = ("tune", models.relu(), "--objective", "cpu-time", "--time-budget", 2)
    assert "steps of 16 ms" in runner(*tune, "--iterations", 5, code=1).err
    processes = runner(*tune).report["cases"][0]["processes"]
    assert processes
    assert all(process["cpu_ms"] > 0 for process in processes)
