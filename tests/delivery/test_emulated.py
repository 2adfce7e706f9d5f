"""The aarch64 bundle, with Microsoft's library for it, under qemu-user."""

import pytest

from devtool.portability import EMULATED_DIST, emulator_settings
from tests.program import models
from tests.program.runner import Runner


@pytest.fixture
def emulated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = Runner(tmp_path)
    # As this CPU, QEMU's /proc/cpuinfo is that of a Raspberry Pi 4.
    runner.environment |= {**emulator_settings(), "QEMU_CPU": "cortex-a72"}
    runner.program = runner.environment["QEMU_EXECVE"]
    yield lambda *arguments, code=0: runner(EMULATED_DIST / "ort_runner", *arguments, code=code)
    runner.kill_leftovers()


def test_timing_is_refused(emulated):
    result = emulated(models.matmul(), code=1)
    assert "this aarch64 program runs inside qemu" in result.err
    assert (result.out, result.saved) == ("", [])
    assert "x: shape" in emulated("model.onnx", "--list-io").out


def test_a_functional_run_is_marked(emulated):
    result = emulated(models.matmul(), "--allow-emulation", "--iterations", 5)
    assert "EMULATED" in result.out
    system = result.report["system"]
    assert (system["architecture"], system["emulated"]) == ("aarch64", True)
    assert len(result.report["latency"]["samples_ms"]) == 5
    assert result.report["outputs"][0]["shape"] == [1, 64]
