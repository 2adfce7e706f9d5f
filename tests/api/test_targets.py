"""target=, on the stand-in board."""

import os
import platform
import signal
from pathlib import Path

import numpy as np
import onnx
import pytest

import ort_runner
from ort_device import bundles, local, settings
from tests.api.interrupting import interrupt, processes_naming
from tests.device.conftest import board  # noqa: F401
from tests.program import models
from tests.program.runner import ROOT


@pytest.fixture
def target(board, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PATH", board.environment["PATH"])
    return board.address


def test_what_is_in_memory_travels_and_replaces_its_last_copy(target, board, temporary):  # noqa: F811
    proto = onnx.load(models.relu())
    copies = []
    for value in (1, 2):
        x = np.full((1, 4), value, np.float32)
        result = ort_runner.measure(
            proto, target=target, source="build", inputs=x, save_outputs="y.npz"
        )
        assert result.model.path.startswith(str(board.work))
        with np.load("y.npz") as saved:
            assert np.array_equal(saved["y"], x)
        copies.append(sorted(board.work.glob("files/*/*")))
    assert copies[0] == copies[1]
    assert (sorted(os.listdir()), os.listdir(temporary)) == (["model.onnx", "y.npz"], [])


def test_a_gate_and_a_kept_report(target):
    with pytest.raises(ort_runner.GateError, match=r"^--max-p50[^\n]*$") as failure:
        ort_runner.measure(models.relu(), target=target, max_p50="1ns", output_dir="out")
    assert failure.value.result.path.parent == Path("out/reports").absolute()


def test_from_a_computer_without_a_program_of_its_own(target, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    with pytest.raises(ort_runner.RunError, match="no ort_runner for Darwin on x86_64"):
        ort_runner.measure(models.relu())
    assert ort_runner.measure("model.onnx", target=target).rows()[0]["status"] == "ok"
    assert os.listdir() == ["model.onnx"]


def test_such_a_computer_sends_the_external_data_of_a_model_in_memory(target, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    file = models.matmul(path="far/m.onnx", save_as_external_data=True, location="weights.bin")
    model = ort_runner.Model(onnx.load(file, load_external_data=False), folder="far")
    (data,) = ort_runner.measure(model, target=target).model.external_data
    assert data.path.endswith("/weights.bin")


def test_from_a_computer_whose_program_is_not_to_be_had(target, monkeypatch):
    monkeypatch.setattr(local, "own_target", lambda: "macos-arm64")
    monkeypatch.setattr(bundles, "own_build", lambda _: None)
    monkeypatch.setattr(settings, "checkout", lambda: None)
    with pytest.raises(ort_runner.UsageError, match="ORT_DEVICE_RELEASE_URL"):
        ort_runner.measure(models.relu())
    assert ort_runner.measure("model.onnx", target=target).rows()[0]["status"] == "ok"


def test_an_earlier_runs_report_is_not_lost(target, board, tmp_path):  # noqa: F811
    left = board.work / "runs/abcd/out/reports/earlier.json"
    left.parent.mkdir(parents=True)
    left.write_text("{}")
    with pytest.warns(ort_runner.ReportWarning) as caught:
        ort_runner.measure(models.relu(), target=target)
    (kept,) = tmp_path.glob("cache/recovered-*/reports/earlier.json")
    assert any(str(kept.parents[1]) in str(warning.message) for warning in caught)


def test_ctrl_c_brings_the_samples_back(target, board, temporary):  # noqa: F811
    models.relu()
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    assert interrupt(os.killpg, target, environment) == (-signal.SIGINT, "interrupted True\n")
    assert processes_naming(temporary) == []
    assert (os.listdir(temporary), list(board.work.glob("runs/*"))) == ([], [])


def test_a_wrong_target():
    with pytest.raises(ort_runner.UsageError, match=r"^'phone' is not a target"):
        ort_runner.measure(models.relu(), target="phone")
