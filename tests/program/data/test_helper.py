"""How the program finds, starts and stops the helper."""

import os
import signal
import sys
import time
import venv
from pathlib import Path

import pytest

from tests.program.data import files


def test_the_bare_program_takes_the_python_on_path(runner):
    del runner.environment["ORT_RUNNER_HELPER_PYTHON"]
    runner.environment.pop("PYTHONPATH", None)
    runner.environment["PATH"] = str(Path(sys.executable).parent)
    Path("numpy.py").write_text("raise SystemExit('a file of the user was imported')")
    assert runner(files.colour_model(), *files.pictures(), *files.QUICK).report["data"]["used"] == 6


def test_without_python_or_its_libraries_the_error_gives_the_command(runner):
    command = (files.colour_model(), *files.pictures())
    venv.create("bare")
    for python in ("absent", "bare/bin/python"):
        runner.environment["ORT_RUNNER_HELPER_PYTHON"] = python
        assert "pip install '.[data]'" in runner(*command, code=1).err


def is_running(pid):
    try:
        return " Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_helper_ends_with_the_program(runner, number):
    files.pictures()
    Path("slow.py").write_text(
        "import os, time\n"
        "def preprocess(sample):\n"
        f"    os.symlink(str(os.getpid()), {str(runner.folder / 'pid')!r})\n"
        "    time.sleep(100)\n"
    )
    process = runner.start(
        files.colour_model(), "--data", "pets/red/red0.png", "--preprocess", "slow.py"
    )
    while not os.path.islink("pid"):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
    process.send_signal(number)
    process.communicate(timeout=10)
    deadline = time.monotonic() + 10
    while is_running(os.readlink("pid")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
