"""Exceptions, gates in pytest, Ctrl-C, and where the program comes from."""

import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import ort_runner
from tests.api.interrupting import interrupt, processes_naming
from tests.program import models
from tests.program.conftest import built  # noqa: F401
from tests.program.runner import PROGRAM, ROOT

IMPORTABLE = {"PYTHONPATH": str(ROOT / "python")}


def test_bad_input_has_the_programs_own_message():
    said = subprocess.run([PROGRAM, "absent.onnx"], capture_output=True, text=True).stderr
    with pytest.raises(ValueError, match="absent") as failure:
        ort_runner.measure("absent.onnx")
    assert f"error: {failure.value}\n" == said
    assert (failure.value.exit_code, failure.value.result) == (2, None)
    with pytest.raises(ort_runner.UsageError, match="not an ort_runner report"):
        ort_runner.load(models.relu())


def test_a_crash_keeps_what_was_measured(built):  # noqa: F811
    with pytest.raises(ort_runner.RunError) as failure:
        ort_runner.measure(models.fault("crash", 20), custom_ops=[built / "libfault_ops.so"])
    error = pickle.loads(pickle.dumps(failure.value))
    assert error.result.error.message in str(error)
    assert (error.result.status, error.exit_code) == ("failed", 1)
    assert 0 < error.result.latency.sample_count < 20


def test_a_gate_in_pytest_is_one_line_and_shows_only_that():
    models.relu()
    Path("test_speed.py").write_text(
        "import ort_runner\n"
        "def test_met(): ort_runner.measure('model.onnx', max_p50='1s')\n"
        "def test_missed(): ort_runner.measure('model.onnx', max_p50='1ns')\n"
    )
    settings = os.environ | IMPORTABLE | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", "--disable-warnings"]
    output = subprocess.run(command, env=settings, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in output
    (line,) = (line for line in output.splitlines() if line.startswith("E "))
    assert "GateError: " in line
    assert "--max-p50" in line
    assert "python/ort_runner" not in output


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_stops_the_worker_and_keeps_the_samples(send, temporary):
    models.relu()
    assert interrupt(send, None, os.environ | IMPORTABLE) == (-signal.SIGINT, "interrupted True\n")
    assert processes_naming(temporary) == []
    assert (os.listdir(temporary), os.listdir()) == ([], ["model.onnx"])


def test_another_bundle(monkeypatch):
    Path("other").mkdir()
    monkeypatch.setenv("ORT_RUNNER_BUNDLE", "other")
    with pytest.raises(ort_runner.UsageError, match="ORT_RUNNER_BUNDLE"):
        ort_runner.measure(models.relu())
    Path("other/ort_runner").touch()
    with pytest.raises(ort_runner.RunError, match="could not start"):
        ort_runner.measure("model.onnx")
    for name in ("ort_runner", "libonnxruntime.so", "bundle.json"):
        Path("other", name).unlink(missing_ok=True)
        Path("other", name).symlink_to(PROGRAM.with_name(name))
    for target in (None, "linux-x64"):
        started = ort_runner.measure("model.onnx", target=target).command_line[0]
        assert started == os.path.abspath("other/ort_runner")


def test_the_python_engine_is_this_interpreter(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert ort_runner.measure(models.relu(), engine="python", iterations=1).status == "ok"


def test_it_needs_only_the_standard_library():
    models.relu()
    code = "import ort_runner; print(ort_runner.measure('model.onnx').rows()[0]['status'])"
    output = subprocess.check_output([sys.executable, "-S", "-c", code], env=IMPORTABLE)
    assert output == b"ok\n"
