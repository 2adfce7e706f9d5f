"""Models and data that change in the middle of a command, and what a killed one leaves behind."""

import contextlib
import os
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from tests.program import models

WIDTH = 256
EXTERNAL = {"save_as_external_data": True, "location": "weights.bin"}


def replace(path):
    shutil.copy2(path, "copy")
    os.replace("copy", path)


def overwrite(path):
    with open(path, "r+b") as file:
        file.seek(-64, os.SEEK_END)
        file.write(b"\1" * 64)


def truncate(path):
    os.truncate(path, 0)


def slow_product(path="model.onnx", **options):
    nodes = [
        models.node("MatMul", ["x", "w"], ["y"]),
        models.node("Fault", ["y"], ["z"], domain="test", action="sleep", at_call=-1),
    ]
    outputs = [models.value("y", [1, WIDTH]), models.value("z", [1])]
    weights = [models.weight("w", np.tri(WIDTH, dtype=np.float32))]
    return models.save(nodes, [models.value("x", [1, WIDTH])], outputs, weights, path, **options)


def disturbed(runner, words, change, path, after="%"):
    """Changes the file once the command shows that it is under way."""
    process = runner.start(*words, "--progress", "lines")
    next(line for line in process.stderr if after in line and " 0%" not in line)
    change(path)
    result = runner.finish(process, 1)
    assert result.report["status"] == "failed"
    assert f"{path}' was " in result.report["error"]["message"]
    assert path in result.warnings["file_changed"]
    if result.report["kind"] != "run":
        assert result.report["conclusion"].startswith("A model or data file changed")
    return result.report


@pytest.mark.parametrize("change", [replace, overwrite, truncate, os.remove])
@pytest.mark.parametrize("path", ["model.onnx", "weights.bin"])
def test_a_run_keeps_its_samples(runner, fault_ops, change, path):
    words = (slow_product(**EXTERNAL), *fault_ops, "--duration", 5, "--max-p50", "10s")
    report = disturbed(runner, words, change, path)
    assert report["latency"]["sample_count"] > 0
    assert report["model"]["content_hash"] is None
    assert "passed" not in [gate["outcome"] for gate in report["gates"]]


def test_repeats_do_not_pool_two_sets_of_data(runner, fault_ops):
    np.savez("x.npz", x=np.ones((1, WIDTH), np.float32))
    words = (slow_product(), *fault_ops, "--inputs", "x.npz", "--iterations", 5, "--repeat", 30)
    report = disturbed(runner, words, replace, "x.npz", after="repeating")
    assert 1 < len(report["processes"]) < 30


@pytest.mark.parametrize("change", [replace, truncate])
def test_a_comparison_gives_no_verdict(runner, fault_ops, change):
    pair = slow_product("a.onnx"), slow_product("b.onnx")
    words = ("compare", *pair, *fault_ops, "--time-budget", 20, "--fail-if-slower", "0.0001%")
    report = disturbed(runner, words, change, "b.onnx")
    assert all(case["latency"]["sample_count"] > 0 for case in report["cases"])
    assert report["cases"][1]["ratio"] is None


def test_a_search_stops(runner, fault_ops):
    words = ("tune", slow_product(), *fault_ops, "--time-budget", 20)
    report = disturbed(runner, words, truncate, "model.onnx")
    assert report["cases"][0]["latency"]["sample_count"] > 0
    assert report["best"]["flags"] == []


@pytest.mark.parametrize("change", [replace, overwrite, truncate])
@pytest.mark.parametrize("path", ["x.npy", "labels.npy"])
def test_accuracy_blames_no_model_for_its_data(runner, fault_ops, change, path):
    np.save("x.npy", np.random.default_rng(0).random((200, WIDTH), np.float32))
    np.save("labels.npy", np.zeros(200, np.int64))
    pair = slow_product("a.onnx"), slow_product("b.onnx")
    words = ("accuracy", *pair, *fault_ops, "--data", "x.npy", "--labels", "labels.npy")
    report = disturbed(runner, (*words, "--scored-output", "y", "--max-drop", "1%"), change, path)
    assert report["cases"][0]["samples"] > 0
    assert "passed" not in [gate["outcome"] for gate in report["gates"]]


def test_a_suite_goes_on(runner, fault_ops):
    slow_product("a.onnx")
    models.relu(path="b.onnx")
    Path("suite.toml").write_text(
        f"[[benchmark]]\nname = 'a'\nmodel = 'a.onnx'\ncustom_ops = '{fault_ops[1]}'\n"
        "duration = 5\n"
        "[[benchmark]]\nname = 'b'\nmodel = 'b.onnx'\n"
    )
    process = runner.start("suite", "suite.toml", "--progress", "lines")
    next(line for line in process.stderr if "10%" in line)
    replace("a.onnx")
    first, second = runner.finish(process, 1).report["benchmarks"]
    assert "'a.onnx' was replaced" in first["error"]["message"]
    assert first["latency"]["sample_count"] > 0
    assert second["status"] == "ok"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def children_of(process):
    return Path(f"/proc/{process}/task/{process}/children").read_text().split()


def is_swept_by(owner):
    with contextlib.suppress(OSError):
        commands = (Path(f"/proc/{child}/cmdline").read_bytes() for child in children_of(owner))
        return any(command.startswith(b"sh\0") for command in commands)
    return False


def hidden_folders():
    return list(Path().glob(".ort_runner-*"))


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_a_killed_program_leaves_no_copy_of_the_weights(runner, kill):
    words = (models.matmul(2048), "--iterations", 1, "--optimized-model-path", "saved.onnx")
    process = runner.start(*words, start_new_session=True)
    wait_until(lambda: is_swept_by(process.pid))
    assert hidden_folders()
    kill(process.pid, signal.SIGKILL)
    wait_until(lambda: not hidden_folders())


def test_nor_does_a_killed_worker_leave_one_of_the_inputs(runner):
    model = models.identity(models.value("x", [1 << 25]))
    process = runner.start(model, "--iterations", 1, "--warmup", 0, "--save-inputs", "x.npz")
    wait_until(lambda: any(map(is_swept_by, children_of(process.pid))))
    (worker,) = children_of(process.pid)
    assert hidden_folders()
    os.kill(int(worker), signal.SIGKILL)
    assert "SIGKILL" in runner.finish(process, 1).err
    wait_until(lambda: not hidden_folders())
