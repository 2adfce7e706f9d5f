"""Signals and full disks on Linux. systems/test_faults.py has what holds on every system."""

import os
import resource
import signal
import time
from pathlib import Path

import pytest

from tests.program import models
from tests.program.graphs import Graph, filled
from tests.program.systems.processes import counts, is_running, start_hanging


def test_the_timeout_is_for_each_inference_and_zero_turns_it_off(runner, fault_ops):
    slow = (models.fault("sleep", -1), *fault_ops)
    runner(*slow, "--iterations", 70, "--iteration-timeout", 1)
    runner(*slow, "--iterations", 2, "--iteration-timeout", 0, "--load-timeout", 0)
    runner(*slow, "--iterations", 2, "--iteration-timeout", "10ms", code=1)


def test_a_slow_load_shows(runner, fault_ops):
    process, _ = start_hanging(runner, fault_ops, 0, "--progress", "lines")
    assert process.stderr.readline().startswith("loading the model... ")


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_an_interrupt_saves_the_samples_so_far(runner, fault_ops, number):
    process, worker = start_hanging(runner, fault_ops, 9, start_new_session=True)
    os.killpg(process.pid, number)
    report = runner.finish(process, 128 + number).report
    assert (report["status"], report["error"]["phase"]) == ("interrupted", "measure")
    assert counts(report) == (3, 5)
    assert "interrupted" in report["unavailable"]["model.content_hash"]
    assert not is_running(worker)


def test_a_hangup_saves_the_report_with_nobody_listening(runner, fault_ops):
    process, _ = start_hanging(runner, fault_ops, 9)
    process.stdout.close()
    process.stderr.close()
    process.send_signal(signal.SIGHUP)
    assert process.wait() == 128 + signal.SIGHUP
    assert len(list(Path("reports").glob("*.json"))) == 1


def test_a_closed_stderr_does_not_reach_the_samples(runner):
    result = runner(models.relu(), "--iterations", 1000, preexec_fn=lambda: os.close(2))
    assert counts(result.report) == (3, 1000)


def test_nohup_is_honoured(runner, fault_ops):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    process, _ = start_hanging(runner, fault_ops, 9, "--iteration-timeout", 0.5, preexec_fn=nohup)
    process.send_signal(signal.SIGHUP)
    assert "timeout" in runner.finish(process, 1).err


def test_the_worker_is_the_one_to_go_when_memory_runs_out(runner, fault_ops):
    _, worker = start_hanging(runner, fault_ops, 9)
    assert Path(f"/proc/{worker}/oom_score_adj").read_text() == "1000\n"


@pytest.mark.parametrize("folder", ["/proc", "model.onnx/below"])
def test_an_unwritable_folder_is_found_before_measuring(runner, fault_ops, folder):
    result = runner(models.fault("print", 0), *fault_ops, "--output-dir", folder, code=2)
    assert "--output-dir" in result.err
    assert "noise" not in result.err


def nearly_full_disk():
    # Writes fail past this size just as they do on a full disk, and it needs no root.
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_200_000, 1_200_000))


def test_a_failed_save_keeps_the_earlier_optimised_model(runner):
    g = Graph()
    model = g.save(g.MatMul(g.input("x", [1, 1024]), filled(1024, 1024)))
    Path("saved.onnx").write_text("earlier")
    flags = ("--optimized-model-path", "saved.onnx")
    result = runner(model, *flags, code=1, preexec_fn=nearly_full_disk)
    assert "cannot save the optimised model" in result.err
    assert Path("saved.onnx").read_text() == "earlier"
    assert list(Path().glob("partial*")) == []


def test_results_are_printed_when_the_report_cannot_be_written(runner):
    result = runner(models.relu(), "--iterations", 200_000, code=1, preexec_fn=nearly_full_disk)
    assert "p50" in result.out
    assert "could not be saved" in result.err
    assert list(Path("reports").iterdir()) == []


@pytest.mark.parametrize("flags", [("--disable-cpu-arena",), ("--engine", "tract")])
def test_an_allocation_that_fails_is_not_blamed_on_the_inputs(runner, flags):
    g = Graph()
    petabytes = g.Expand(g.input("x", ["n"]), [2**25, 2**25, 1])
    result = runner(g.save(g.ReduceSum(petabytes)), *flags, code=1)
    assert "ran out of memory" in result.report["error"]["message"]
    assert result.report["input_plan"]["search"] is None


def test_ctrl_c_while_tune_looks_for_providers(runner):
    Path("python").write_text("#!/bin/sh\ntouch started\nexec sleep 60\n")
    Path("python").chmod(0o755)
    process = runner.start("tune", models.relu(), "--engine", "python", "--python", "./python")
    while not Path("started").exists() and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert "Ctrl-C" in runner.finish(process, 130).err
