"""tract and Python: the same results as ONNX Runtime, by the same method."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
import onnxruntime_ep_webgpu
import pytest
from onnx import TensorProto

from tests.program import models
from tests.program.models import node, value, weight
from tests.program.runner import PROGRAM, ROOT
from tests.program.test_faults import counts, is_running, start_hanging
from tests.program.test_memory import mebibytes

TRACT = ("--engine", "tract")
PYTHON = ("--engine", "python", "--python", sys.executable)
PINNED_TRACT = json.loads((ROOT / "pins.json").read_text())["tract"]["version"]


def script(name, body):
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def test_each_engine_gets_the_same_inputs_and_gives_the_same_outputs(runner, oldest_tract):
    nodes = [
        node("MatMul", ["x", "w"], ["product"]),
        node("Mul", ["product", "scale"], ["y"]),
        node("Neg", ["ids"], ["negated"]),
    ]
    ids = {"shape": ["batch"], "dtype": TensorProto.INT32}
    model = models.save(
        nodes,
        [value("ids", **ids), value("x", ["batch", 8]), value("scale", [])],
        [value("y", ["batch", 4]), value("negated", **ids)],
        [weight("w", np.arange(32, dtype=np.float32).reshape(8, 4))],
    )
    # The working directory is not where Python looks for packages.
    Path("numpy.py").write_text("raise SystemExit('the wrong numpy')")

    def run(*flags):
        report = runner(model, "--dim", "batch=3", "--save-outputs", "y.npz", *flags).report
        assert counts(report) == (3, 100)
        assert [output["shape"] for output in report["outputs"]] == [[3, 4], [3]]
        with np.load("y.npz") as outputs:
            return report["system"]["runtime"], dict(outputs)

    _, expected = run()
    for flags, name, version in (
        (TRACT, "tract", PINNED_TRACT),
        ((*TRACT, "--tract-dylib", oldest_tract), "tract", "0.21."),
        (PYTHON, "ONNX Runtime for Python", onnxruntime.__version__),
    ):
        runtime, outputs = run(*flags)
        assert (runtime["name"], runtime["version"][: len(version)]) == (name, version)
        for output, array in expected.items():
            np.testing.assert_allclose(outputs[output], array, rtol=1e-5, atol=1e-5, strict=True)


@pytest.mark.parametrize("engine", [TRACT, PYTHON], ids=["tract", "python"])
def test_memory_is_the_models_own(runner, engine):
    nodes = [node("MatMul", ["x", "w"], ["y"])]
    weights = [weight("w", np.random.default_rng(0).random((2048, 2048), np.float32))]
    inputs = [value("x", [16, 2048]), value("large", [2048, 1024])]
    nodes.append(node("ReduceMax", ["large"], ["most"]))
    model = models.save(nodes, inputs, [value("y", None), value("most", None)], weights)
    memory = runner(model, *engine, "--iterations", 2).report["memory"]
    assert memory["weights"]["pss_bytes"] == mebibytes(16)
    assert memory["inputs_bytes"] == mebibytes(16 if engine == TRACT else 8)


@pytest.mark.parametrize("engine", [TRACT, PYTHON], ids=["tract", "python"])
def test_data_sets_of_different_sizes_take_turns(runner, engine):
    nodes = [node("MatMul", ["x", "w"], ["y"])]
    weights = [weight("w", np.ones((256, 256), np.float32))]
    model = models.save(nodes, [value("x", ["n", 256])], [value("y", ["n", 256])], weights)
    for rows in (2, 2048):
        np.savez(f"{rows}.npz", x=np.ones((rows, 256), np.float32))
    sets = ("--inputs", "2.npz", "--inputs", "2048.npz", "--warmup", 0)
    report = runner(model, *engine, *sets, "--iterations", 20).report
    samples = report["latency"]["samples_ms"]
    assert 5 * min(samples[0::2]) < min(samples[1::2])
    assert report["outputs"][0]["shape"] == [2, 256]


def test_tract_starts_a_recurrent_layer_afresh_in_each_inference(runner, oldest_tract):
    cases = ("--case", "", "--case", "--engine tract")
    cases += ("--case", f"--engine tract --tract-dylib '{oldest_tract}'")
    result = runner("compare", ROOT / "examples/lstm/lstm.onnx", *cases, "--repeat", 1)
    assert [case["outputs_match"] for case in result.report["cases"]] == [None, True, True]


def test_tract_hands_over_an_output_of_its_internal_integer_type(runner):
    outputs = [value("y", [2], TensorProto.INT64)]
    model = models.save([node("Shape", ["x"], ["y"])], [value("x", [5, 7])], outputs)
    runner(model, *TRACT, "--save-outputs", "y.npz")
    with np.load("y.npz") as saved:
        assert saved["y"].tolist() == [5, 7]


def test_tract_names_the_settings_that_it_lacks(runner):
    result = runner(models.relu(), *TRACT, "--threads", 2, "--disable-cpu-arena", "--python", "p")
    assert result.report["config"]["effective"]["session_threads"] == 1
    assert "one thread" in result.warnings["tract_threads"]
    assert "--disable-cpu-arena" in result.warnings["tract_settings"]
    assert "--python" in result.warnings["other_engine"]
    assert "--profile" in runner(models.relu(), *TRACT, "--profile", code=2).err
    assert "--provider" in runner(models.relu(), *TRACT, "--provider", "xnnpack", code=2).err


def test_a_model_that_tract_cannot_load_fails_with_its_reason(runner):
    for model, reason in (
        (models.fault("none", 0, path="custom.onnx"), "Fault"),
        (models.identity(value("x", [1], TensorProto.STRING)), "string"),
    ):
        error = runner(model, *TRACT, code=1).report["error"]
        assert error["phase"] == "load"
        assert reason in error["message"].splitlines()[0]


def test_version_and_info_describe_the_chosen_engine(runner):
    assert f"tract {PINNED_TRACT} ({PROGRAM.parent}/libtract.so)" in runner("-V", *TRACT).out
    assert str(Path(onnxruntime.__file__).parent) in runner("-V", *PYTHON).out
    info = json.loads(runner("--info", *TRACT, "--output-format", "json").out)
    assert [provider["name"] for provider in info["providers"] if provider["available"]] == ["cpu"]


def test_a_missing_engine_is_named(runner):
    for flags, cause in (
        ((*TRACT, "--tract-dylib", "none.so"), "does not exist"),
        ((*TRACT, "--tract-dylib", PROGRAM.parent / "libonnxruntime.so"), "no tract_version"),
        ((*PYTHON, "--python", "./none"), "does not exist"),
        ((*PYTHON, "--python", script("other", "echo unwell; exit 3")), "code 3. unwell"),
        ((*PYTHON, "--python", script("bare", f'exec "{sys.executable}" -S "$@"')), "No module"),
    ):
        error = runner(models.relu(), *flags, code=1).report["error"]
        assert error["phase"] == "runtime"
        assert cause in error["message"]
        assert flags[-2] in error["message"]


def test_python_is_found_on_path_and_gets_the_settings(runner, fault_ops):
    runner.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}/bin"
    runner.environment.pop("ORT_DISABLE_TELEMETRY", None)
    model = models.fault("environment", 1)
    result = runner(model, "--engine", "python", *fault_ops, "--threads", 3, "--duration", 0.05)
    report = result.report
    assert sys.version.split()[0] in report["system"]["runtime"]["build"]
    assert report["config"]["effective"]["session_threads"] == 3
    assert [(part["provider"], part["nodes"]) for part in report["placement"]] == [("cpu", 1)]
    assert result.err.count("runtime: ") == 1
    assert "telemetry off: 1" in result.err


def test_python_applies_the_optimization_level_and_writes_a_trace(runner):
    nodes = [node("Identity", ["x"], ["same"]), node("Relu", ["same"], ["y"])]
    model = models.save(nodes, [value("x", [4])], [value("y", [4])])
    report = runner(model, *PYTHON, "--graph-optimization-level", "disable", "--profile").report
    assert report["placement"][0]["nodes"] == 2
    assert "Identity" in Path(report["profile_path"]).read_text()


@pytest.mark.usefixtures("software_vulkan")
def test_python_never_falls_back_to_the_cpu(runner):
    model = models.save([node("Det", ["x"], ["y"])], [value("x", [4, 4])], [value("y", None)])
    plugin = ("--provider-library", onnxruntime_ep_webgpu.get_library_path())
    assert "took 0 of 1" in runner(model, *PYTHON, "--provider", "webgpu", *plugin, code=1).err
    assert "cuda is unavailable" in runner(model, *PYTHON, "--provider", "cuda", code=1).err


def test_a_crash_or_an_overrun_in_python_keeps_the_samples(runner, fault_ops):
    crashed = runner(models.fault("crash", 11), *PYTHON, *fault_ops, code=1)
    assert counts(crashed.report) == (3, 7)
    assert "Segmentation fault" in crashed.err
    slow = (models.fault("sleep", 1), *PYTHON, *fault_ops, "--iteration-timeout", "10ms")
    overran = runner(*slow, code=1)
    assert counts(overran.report) == (1, 0)
    assert "--iteration-timeout" in overran.err


def test_python_behind_a_script_outlives_neither_a_timeout_nor_a_killed_parent(runner, fault_ops):
    wrapped = (*PYTHON, "--python", script("wrapper", f'"{sys.executable}" "$@"; exit'))
    process, python = start_hanging(runner, fault_ops, 6, *wrapped, "--iteration-timeout", 0.3)
    assert counts(runner.finish(process, 1).report) == (3, 2)
    assert not is_running(python)

    process, python = start_hanging(runner, fault_ops, 6, *wrapped)
    process.kill()
    deadline = time.monotonic() + 10
    while is_running(python) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_running(python)
