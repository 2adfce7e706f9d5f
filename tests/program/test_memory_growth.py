"""Memory from call to call: its peak, and whether it levels off."""

import re
import time
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.graphs import Graph, filled
from tests.program.runner import MIB

KIB = 1024
GATE = ("--max-memory", "100MiB")


def peaks_of(run):
    working_set = run["memory"]["working_set"]
    return working_set["peak_bytes"] / MIB, working_set["all_calls_peak_bytes"] / MIB


@pytest.mark.platform
@pytest.mark.parametrize("call", [1, 50])
def test_the_need_is_that_of_the_largest_call(runner, fault_ops, call):
    result = runner(models.fault("keep_briefly", call), *fault_ops, "--max-memory", "32MiB", code=3)
    assert peaks_of(result.report) == pytest.approx((0, 48), abs=2)
    assert result.report["gates"][0]["outcome"] == "failed"
    assert result.report["memory"]["growth_bytes_per_call"] is None
    # An emulator's first sentence gives no figure.
    if not result.report["system"]["emulated"]:
        assert "the model needs 4" in " ".join(result.out.split())


def test_freed_heap_that_piles_up_is_part_of_the_need(runner):
    g = Graph()
    model = g.save(g.ReduceMax(g.Neg(g.input("x", [2048, 1024]))))
    report = runner(model, "--disable-cpu-arena").report
    memory = report["memory"]
    grown = (memory["peak_rss_bytes"] - memory["runtime_bytes"] - memory["inputs_bytes"]) / MIB
    assert peaks_of(report) == pytest.approx((8, grown), abs=2)


def test_a_short_run_with_a_gate_makes_further_calls(runner, fault_ops):
    model = models.fault("keep_briefly", 50)
    result = runner(model, *fault_ops, "--iterations", 2, "--max-memory", "32MiB", code=3)
    assert result.report["latency"]["sample_count"] == 2
    assert peaks_of(result.report)[1] == pytest.approx(48, abs=2)


def test_tuning_for_memory_scores_the_largest_call(runner, fault_ops):
    flags = ("--objective", "memory", "--time-budget", 1, "--iterations", 2)
    result = runner("tune", models.fault("keep_briefly", 50), *fault_ops, *flags)
    for case in result.report["cases"]:
        runtime = case["memory"]["runtime_bytes"]
        for process in case["processes"]:
            assert (process["footprint_bytes"] - runtime) / MIB == pytest.approx(48, abs=4)


def test_every_process_of_a_repeat_is_read(runner, fault_ops):
    report = runner(models.fault("keep_briefly", 50), *fault_ops, "--repeat", 3).report
    runtime = report["memory"]["runtime_bytes"]
    needs = [(one["footprint_bytes"] - runtime) / MIB for one in report["processes"]]
    assert needs == pytest.approx([48] * 3, abs=4)


@pytest.mark.parametrize(
    ("action", "amount", "rate", "place"),
    [
        pytest.param("leak", 64 * KIB, 64 * KIB, "outside the arena", marks=pytest.mark.platform),
        ("leak", KIB, KIB, "outside the arena"),
        ("leak_in_arena", 4 * KIB, 4 * KIB, "in the arena"),
        ("leak_mib_every", 64, 16 * KIB, "outside the arena"),
    ],
)
def test_a_leak_is_named_and_settles_no_gate(runner, fault_ops, action, amount, rate, place):
    result = runner(models.fault(action, amount), *fault_ops, *GATE, code=3)
    assert result.report["memory"]["growth_bytes_per_call"] == pytest.approx(rate, rel=0.15)
    assert place in result.warnings["memory_grows"]
    assert result.report["gates"][0]["outcome"] == "not settled"
    assert peaks_of(result.report)[1] < 10


def test_memory_that_rises_for_a_while_is_counted_and_no_leak(runner, fault_ops):
    result = runner(models.fault("keep_until", 640), *fault_ops, *GATE)
    assert result.report["memory"]["growth_bytes_per_call"] is None
    assert "levelled off" in result.report["unavailable"]["memory.growth_bytes_per_call"]
    assert peaks_of(result.report)[1] == pytest.approx(40, abs=2)


@pytest.mark.parametrize("period", [7, 150, 500])
def test_a_heap_that_goes_up_and_down_is_no_leak(runner, fault_ops, period):
    assert "memory_grows" not in runner(models.fault("hoard", period), *fault_ops, *GATE).warnings


@pytest.mark.parametrize(("action", "amount"), [("leak", 64 * KIB), ("keep_until", 500)])
def test_the_arena_is_not_blamed_for_what_a_kernel_keeps(runner, fault_ops, action, amount):
    result = runner(models.fault(action, amount), *fault_ops, "--iterations", 1000)
    assert result.report["memory"]["working_set"]["total_bytes"] > 24 * MIB
    assert result.report["advice"] == []


def test_accuracy_does_not_charge_the_model_for_its_copies_of_the_outputs(runner):
    g = Graph()
    model = g.save(g.Add(g.input("x", [1, 1]), filled(1, 2 * MIB)))
    np.savez("data.npz", x=filled(3, 1))
    alone = peaks_of(runner(model, "--iterations", 3).report)[1]
    for case in runner("accuracy", model, model, "--data", "data.npz").report["cases"]:
        assert peaks_of(case)[1] == pytest.approx(alone, abs=2)


def own_peak_of(runner, *arguments):
    """The parent's alone. The system's own account would add its workers and this interpreter."""
    process = runner.start(*arguments)
    status, peak = Path(f"/proc/{process.pid}/status"), 0
    while process.poll() is None:
        marks = re.findall(r"VmHWM:\s*(\d+) kB", status.read_text())
        peak = int(marks[0]) * KIB if marks else peak
        time.sleep(0.01)
    runner.finish(process, 0)
    return peak


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="it reads Linux's /proc")
def test_accuracy_does_not_grow_with_the_samples(runner):
    random = np.random.default_rng(0)
    g = Graph()
    model = g.save(g.MatMul(g.input("x", [1, 8]), random.standard_normal((8, 40_000), "float32")))
    peaks = []
    for count in (40, 400):
        samples = random.standard_normal((count, 8), "float32")
        np.savez("data.npz", x=samples, labels=random.integers(0, 40_000, count))
        data = ("--data", "data.npz", "--labels", "labels", "--progress", "off")
        peaks.append(own_peak_of(runner, "accuracy", model, model, *data))
    assert peaks[1] < peaks[0] + 4 * MIB
