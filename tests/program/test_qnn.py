"""Qualcomm's own plugin, on the simulator of the NPU that comes with it."""

import sys
from pathlib import Path

import numpy as np
import onnxruntime_qnn
import pytest

from tests.program import models
from tests.program.snippets import run_cpp, run_python

QNN = ("--provider", "qnn", "--allow-emulation")
BRIEF = ("--warmup", 1, "--iterations", 2)

pytestmark = pytest.mark.usefixtures("pip_plugins")


@pytest.fixture(params=["ort", "python"])
def each_engine(request):
    return ("--engine", "python", "--python", sys.executable) if request.param == "python" else ()


def nodes_of(report):
    return {part["provider"]: part["nodes"] for part in report["placement"]}


def test_the_simulator_is_timed_only_on_request_and_then_marked(runner, each_engine):
    model = models.quantised_convs()
    refused = runner(model, "--provider", "qnn", *each_engine, code=1)
    assert "simulator" in refused.err
    assert "--allow-emulation" in refused.err
    assert refused.report["latency"]["samples_ms"] == []

    allowed = runner(model, *QNN, *BRIEF, *each_engine)
    report = allowed.report
    assert allowed.out.index("EMULATED") < allowed.out.index("p50")
    assert report["system"]["emulated"] is True
    assert nodes_of(report) == {"qnn": 1, "cpu": 2}
    assert report["config"]["effective"]["provider_library"] == onnxruntime_qnn.get_library_path()


def test_info_and_tune_do_not_offer_the_simulator(runner):
    assert "simulator" in runner("--info").out
    trials = runner("tune", models.relu(), "--time-budget", "1ms").report["trials"]
    assert trials
    assert not any("qnn" in trial["flags"] for trial in trials)


def test_outputs_are_checked_against_the_cpus(runner):
    flags = ("--vary", "provider=cpu,qnn", "--allow-emulation", "--repeat", 1, "--profile")
    model = models.quantised_convs("Relu")
    runner(model, *BRIEF, "--save-inputs", "x.npz")
    ((name, one),) = np.load("x.npz").items()
    np.savez("x.npz", **{name: np.random.default_rng(0).random((4, *one.shape), np.float32)})
    result = runner("compare", model, *flags, *BRIEF, "--data", "x.npz", "--fail-on-mismatch")
    cpu, qnn = result.report["cases"]
    assert (cpu["system"]["emulated"], qnn["system"]["emulated"]) == (False, True)
    assert result.warnings["emulated"].startswith("provider=qnn: EMULATED")
    assert qnn["outputs_match"] is True
    assert qnn["output_check"]["outputs"][0]["cosine_similarity"] > 0.999
    assert qnn["profile"]["operators"][0]["providers"] == ["qnn"]


def test_advice_blames_neither_the_arena_nor_the_ends_of_a_model_that_qnn_has_whole(runner):
    result = runner(models.quantised_convs(), *QNN, *BRIEF)
    assert "partial_placement" not in result.warnings
    (advice,) = result.report["advice"]
    assert advice["code"] == "io_quantization"
    tested = runner(*advice["command"][1:], "--repeat", 1, *BRIEF).report["cases"]
    assert [nodes_of(case) for case in tested] == [{"qnn": 1, "cpu": 2}, {"qnn": 1}]

    partial = runner(models.quantised_convs("Relu", "Shrink"), *QNN, *BRIEF)
    assert "Left on the CPU" in partial.warnings["partial_placement"]
    assert [advice["code"] for advice in partial.report["advice"]] == ["cpu_fallback"]


def test_a_backend_that_does_not_start_is_no_cpu_result(runner, each_engine):
    missing = ("--provider-option", "backend_path=libQnnAbsent.so")
    result = runner(models.quantised_convs(), *QNN, *missing, *each_engine, code=1)
    assert "took 0 of" in result.err
    assert result.report["latency"]["samples_ms"] == []


def test_a_failure_inside_qnn_is_not_blamed_on_the_model(runner):
    lstm = Path(__file__).parents[2] / "examples/lstm/lstm.onnx"
    error = runner(lstm, *QNN, code=1).report["error"]["message"]
    assert "or that of qnn, try --provider cpu" in error
    assert "onnx.checker" not in error


def test_the_code_of_tune_runs_on_the_plugin(runner):
    model = models.quantised_convs()
    code = runner("tune", model, *QNN, *BRIEF, "--time-budget", "1ms").report["best"]["code"]
    assert "placed on [QNNExecutionProvider]" in run_python(code["python"], model)
    assert "placed on [QNNExecutionProvider]" in run_cpp(code["cpp"], model)
    assert onnxruntime_qnn.get_library_path() in code["java"]


def test_a_compiled_model_runs_like_any_other(runner, each_engine):
    model = models.quantised_convs("Relu")
    saving = ("--compiled-model-path", "compiled.onnx", "--save-outputs", "plain.npz")
    runner(model, *QNN, *BRIEF, *saving, *each_engine)
    assert {path.name for path in Path().iterdir()} == {
        *("model.onnx", "compiled.onnx", "plain.npz", "reports")
    }
    result = runner("compiled.onnx", *QNN, *BRIEF, "--save-outputs", "again.npz", *each_engine)
    assert np.array_equal(np.load("plain.npz")["y"], np.load("again.npz")["y"])
    assert result.report["model"]["compiled_for"] == "qnn"
    assert result.report["model"]["weights"]["parameters"] is None
    assert "add --provider qnn" in runner("compiled.onnx", *each_engine, code=1).err
    assert "is compiled" in runner("compiled.onnx", "--engine", "tract", code=2).err


def test_a_graph_that_was_compiled_is_saved_with_the_other_flag(runner):
    flags = (*QNN, *BRIEF, "--optimized-model-path", "o.onnx")
    assert "--compiled-model-path" in runner(models.quantised_convs(), *flags, code=1).err


def test_compare_shows_the_start_that_compiling_saves(runner):
    model = models.quantised_convs("Relu", "Shrink")
    runner(model, *QNN, *BRIEF, "--compiled-model-path", "compiled.onnx")
    result = runner("compare", model, "compiled.onnx", *QNN, *BRIEF, "--repeat", 1)
    assert result.report["cases"][1]["outputs_match"] is True
    assert "cold start" in result.out
    assert "is compiled, and loads in" in result.out
    again = runner("compiled.onnx", *QNN, *BRIEF, "--compiled-model-path", "twice.onnx")
    assert "compiled already" in again.warnings["nothing_compiled"]


def test_the_runtimes_own_setting_compiles_once_and_outside_the_timing(runner):
    model = models.quantised_convs()
    flags = ("--session-config", "ep.context_enable=1", "--repeat", 2, "--profile")
    for _ in range(2):
        runner(model, *QNN, *BRIEF, *flags)
    (context,) = Path().glob("*.bin")
    report = runner("model_ctx.onnx", *QNN, *BRIEF).report
    assert [Path(file["path"]).name for file in report["model"]["external_data"]] == [context.name]
    context.unlink()
    assert f"{context.name}', which is missing" in runner("model_ctx.onnx", *QNN, code=2).err


def test_nothing_compiled_is_said_and_keeps_an_earlier_file(runner):
    Path("compiled.onnx").write_text("earlier")
    result = runner(models.relu(), "--compiled-model-path", "compiled.onnx")
    assert "Nothing was compiled" in result.err
    assert Path("compiled.onnx").read_text() == "earlier"
    same = runner("model.onnx", "--compiled-model-path", "model.onnx", code=2)
    assert "would overwrite the model" in same.err
