"""Crashes, hangs and Ctrl-C: nothing measured is lost, and no worker stays behind."""

from pathlib import Path

import pytest

from tests.program import models
from tests.program.graphs import Graph
from tests.program.runner import IS_WINDOWS
from tests.program.systems.processes import (
    OWN_GROUP,
    counts,
    ends_soon,
    interrupt,
    is_running,
    start_hanging,
)

pytestmark = pytest.mark.platform

CRASH = "access violation" if IS_WINDOWS else "Segmentation fault"
HAS_SIGKILL = pytest.mark.skipif(IS_WINDOWS, reason="Windows kills no process for its memory")


@pytest.mark.parametrize(
    ("action", "at_call", "phase", "kept", "cause"),
    [
        ("crash", 0, "load", (0, 0), CRASH),
        ("crash", 2, "warmup", (1, 0), CRASH),
        ("crash", 11, "measure", (3, 7), CRASH),
        ("crash", 104, "memory", (3, 100), CRASH),
        pytest.param("kill", 11, "measure", (3, 7), "memory", marks=HAS_SIGKILL),
        ("exit", 11, "measure", (3, 7), "exited with code 7"),
    ],
)
def test_a_dead_worker_is_a_result(runner, fault_ops, action, at_call, phase, kept, cause):
    result = runner(models.fault(action, at_call), *fault_ops, code=1)
    report = result.report
    assert (report["status"], report["error"]["phase"], counts(report)) == ("failed", phase, kept)
    assert cause in result.err
    assert report["memory"]["working_set"]["peak_bytes"] is None
    assert ("ended early" in result.out) == (phase == "measure")


@pytest.mark.parametrize(
    ("flag", "at_call", "phase", "kept"),
    [("--load-timeout", 0, "load", (0, 0)), ("--iteration-timeout", 6, "measure", (3, 2))],
)
def test_timeouts_hold_inside_a_stuck_kernel(runner, fault_ops, flag, at_call, phase, kept):
    process, worker = start_hanging(runner, fault_ops, at_call, flag, 1)
    report = runner.finish(process, 1).report
    assert (report["error"]["phase"], counts(report)) == (phase, kept)
    assert flag in report["error"]["message"]
    assert not is_running(worker)


def test_ctrl_c_saves_the_samples_so_far(runner, fault_ops):
    process, worker = start_hanging(runner, fault_ops, 9, **OWN_GROUP)
    interrupt(process)
    result = runner.finish(process, 130)
    report = result.report
    assert (report["status"], report["error"]["phase"]) == ("interrupted", "measure")
    assert counts(report) == (3, 5)
    assert "Ctrl-C" in result.err
    assert not is_running(worker)
    assert list(Path("reports").iterdir()) == [Path("reports", result.saved[0].name)]


def test_the_worker_dies_with_a_killed_parent(runner, fault_ops):
    process, worker = start_hanging(runner, fault_ops, 9)
    assert is_running(worker)
    process.kill()
    assert ends_soon(worker)


def test_what_a_kernel_prints_stays_out_of_the_results(runner, fault_ops):
    result = runner(models.fault("environment", 1), *fault_ops)
    assert result.report["runtime_log"][-1] == "telemetry off: 1"
    assert "telemetry" not in result.out


def test_an_allocation_that_fails_is_named(runner):
    g = Graph()
    petabytes = g.Expand(g.input("x", ["n"]), [2**25, 2**25, 1])
    report = runner(g.save(g.ReduceSum(petabytes)), code=1).report
    assert "ran out of memory" in report["error"]["message"]
    assert report["input_plan"]["search"] is None
