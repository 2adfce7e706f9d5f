"""The installed commands and the Python API, in each system's own Python."""

import json
import os
from pathlib import Path

import pytest

from tests.hosts.conftest import LAUNCHER
from tests.program import models
from tests.program.conftest import built, fault_ops  # noqa: F401
from tests.program.runner import IS_WINDOWS, TARGET, WINE
from tests.program.systems.processes import (
    OWN_GROUP,
    ends_soon,
    interrupt,
    is_running,
    start_hanging,
)

pytestmark = pytest.mark.platform

MODEL = "my models/模型 $1.onnx"
API = """
import json, pathlib, sys, warnings, ort_runner
warnings.simplefilter("ignore")
usual = {"allow_emulation": "--allow-emulation" in sys.argv, "threads": 1}
model = pathlib.Path(sys.argv[1])
"""
# Wine 8 cannot send Ctrl-Break, so Ctrl-C stands in. It lends a console only after FreeConsole.
UNDER_WINE = """
from ort_device import windows
windows.CTRL_BREAK = 0
windows.KERNEL.FreeConsole()
"""


class Launched:
    """The `ort_runner` of a pip install, for start_hanging()."""

    def __init__(self, python):
        self.folder = python.folder
        self.start = lambda *words, **options: python.start("-c", LAUNCHER, *words, **options)


def test_the_command_waits_for_the_program_and_has_its_exit_code(python):
    result = python("-c", LAUNCHER, models.relu(path=MODEL), "--max-p50", "1ns", code=3)
    assert result.report["command_line"][1] == str(Path(MODEL))
    assert "模型 $1.onnx" in result.out


def test_the_command_outlasts_ctrl_c_until_the_samples_are_saved(python, fault_ops):  # noqa: F811
    process, _ = start_hanging(Launched(python), fault_ops, 9, **OWN_GROUP)
    interrupt(process)
    assert python.finish(process, 130).report["latency"]["sample_count"] == 5


def test_no_worker_outlives_a_killed_command(python, fault_ops):  # noqa: F811
    process, worker = start_hanging(Launched(python), fault_ops, 9)
    assert is_running(worker)
    process.kill()
    assert ends_soon(worker)


def test_ort_device_knows_this_computers_target(python):
    run = ("-m", "ort_device", "run")
    report = python(*run, TARGET, models.relu(path=MODEL), "--iterations", 3).report
    assert report["system"]["bundle_source"] == "build"
    other = "macos-arm64" if IS_WINDOWS else "windows-x64"
    assert f"Its target is {TARGET}" in python(*run, other, MODEL, code=2).err


def test_the_api_takes_paths_and_memory(python):
    script = """
kept = ort_runner.measure(model, output_dir="выход", iterations=3, **usual)
cases = [{}, {"model": ort_runner.Model(model.read_bytes(), "aux")}]
both = ort_runner.compare(model, case=cases, repeat=1, iterations=3, **usual)
try:
    ort_runner.measure("нет.onnx")
except ort_runner.UsageError as error:
    print(json.dumps([kept.path.name, str(kept), both.rows(), str(error)]))
"""
    name, text, rows, error = json.loads(python.script(API + script, models.relu(path=MODEL)))
    assert os.listdir("выход/reports") == [name]
    assert "模型 $1.onnx" in text
    assert [row["status"] for row in rows] == ["ok", "ok"]
    assert "нет.onnx" in error


@pytest.mark.parametrize("target", [None, TARGET])
def test_a_notebooks_stop_button_keeps_the_samples(python, target):
    """It interrupts Python alone, where a terminal would tell the program too."""
    script = f"""
import _thread, io
class Cell(io.StringIO):
    def write(self, text):
        if " 10%" in text:
            _thread.interrupt_main()
sys.stderr = Cell()
try:
    ort_runner.measure(model, rate=200, duration=8, progress=True, target={target!r}, **usual)
except KeyboardInterrupt as stop:
    print(stop.result and (stop.result.status, stop.result.latency.sample_count > 0))
"""
    printed = python.script(API + (UNDER_WINE if WINE else "") + script, models.relu())
    assert printed.strip() == "('interrupted', True)"


def test_an_edit_that_keeps_size_and_time_is_noticed(python):
    script = """
import os, pathlib, time
from ort_device import memo
memo.SETTLED_NS = 0
file, reads = pathlib.Path("weights"), []
def content(path):
    reads.append(path)
    return path.read_text()
for text in ("old", "new"):
    time.sleep(0.05)
    file.write_text(text)
    os.utime(file, (1e9, 1e9))
    time.sleep(0.05)
    print(memo.remembered(content, file), memo.remembered(content, file), len(reads))
"""
    assert python.script(script).splitlines() == ["old old 1", "new new 2"]
