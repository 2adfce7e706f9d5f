"""A test run must not depend on how it was started, and must end."""

import shutil
import subprocess
import sys

import pytest

from devtool import unit_tests
from devtool.common import ROOT, DevError
from tests.device.rigs.common import write_script

SIGNAL_TEST = """
import os, signal, subprocess

def test_signals():
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        assert subprocess.call(["sh", "-c", f"ulimit -c 0; kill -{number:d} $$"]) == -number
    os.kill(os.getpid(), signal.SIGHUP)
"""


@pytest.mark.parametrize("workers", [0, 1])
def test_under_nohup_children_get_signals_and_the_run_survives_a_hang_up(tmp_path, workers):
    shutil.copy(ROOT / "tests/conftest.py", tmp_path)
    (tmp_path / "test_signals.py").write_text(SIGNAL_TEST)
    command = [sys.executable, "-m", "pytest", f"--numprocesses={workers}"]
    in_background = ["sh", "-c", 'nohup "$@" & wait $!', "sh", *command]
    done = subprocess.run(in_background, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_python_tests_have_a_deadline(pytestconfig):
    assert float(pytestconfig.getini("timeout")) > 0


def test_unit_tests_that_hang_are_killed(tmp_path, monkeypatch):
    write_script(tmp_path / "tests/unit_tests", "exec sleep 60")
    monkeypatch.setattr(unit_tests, "UNIT_TEST_SECONDS", 0.1)
    with pytest.raises(DevError, match="unit_tests did not finish"):
        unit_tests.run_unit_tests(tmp_path, {})
