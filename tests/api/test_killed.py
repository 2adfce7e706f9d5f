"""What a caller that is killed leaves behind, and a save that fails half-way."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ort_runner
from tests.api.interrupting import processes_naming
from tests.api.test_targets import target  # noqa: F401
from tests.device.conftest import board  # noqa: F401
from tests.program import models
from tests.program.runner import ROOT

SCRIPT = """
import os, pathlib, sys, time, ort_runner
model = pathlib.Path("model.onnx").read_bytes()
ort_runner.measure(model, iterations=1)
if not (child := os.fork()):  # as a pool of data loaders, which outlives its parent
    os.close(2)
    sys.stdin.read()
    os._exit(0)
print(child, flush=True)
ort_runner.measure(model, rate=50, duration=600, target={target!r}, output_dir="out")
"""


def killed_while_measuring(target, temporary, is_measuring):  # noqa: F811
    models.relu()
    command = [sys.executable, "-S", "-c", SCRIPT.format(target=target)]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    before = set(processes_naming(temporary))
    with subprocess.Popen(command, env=environment, text=True, **pipes) as script:
        child = script.stdout.readline().strip()
        wait_until(is_measuring)
        assert list(temporary.glob("*/*/*.onnx"))
        script.kill()
        wait_until(lambda: set(processes_naming(temporary)) - before == {child})
    assert os.listdir(temporary) == []
    (report,) = Path("out/reports").glob("*.json")
    assert json.loads(report.read_bytes())["status"] == "interrupted"


def wait_until(condition):
    deadline = time.monotonic() + 50
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_worker_in(folder):
    def is_worker(process):
        try:
            is_there = folder in [(cwd := (process / "cwd").readlink()), *cwd.parents]
            return is_there and b"--worker" in (process / "cmdline").read_bytes()
        except OSError:
            return False

    return lambda: any(map(is_worker, Path("/proc").glob("[0-9]*")))


def test_the_measurement_and_the_copies_go_with_their_caller(temporary):
    killed_while_measuring(None, temporary, has_worker_in(Path.cwd()))


def test_so_does_a_measurement_on_a_device(target, board, temporary):  # noqa: F811
    killed_while_measuring(target, temporary, has_worker_in(board.work))
    assert not has_worker_in(board.work)()


def test_a_save_that_fails_leaves_the_earlier_file():
    result = ort_runner.measure(models.relu())
    Path("kept.json").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(OSError, match=r"kept\.json"):
            result.save("kept.json")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert Path("kept.json").read_text() == "earlier"
    assert sorted(os.listdir()) == ["kept.json", "model.onnx"]


def test_a_save_keeps_a_link_and_the_permissions():
    Path("real.json").touch(mode=0o600)
    Path("link.json").symlink_to("real.json")
    ort_runner.measure(models.relu()).save("link.json")
    assert json.loads(Path("real.json").read_bytes())["kind"] == "run"
    assert Path("real.json").stat().st_mode & 0o777 == 0o600
