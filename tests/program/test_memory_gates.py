"""Memory gates where one process, or a short run, does not show the need."""

import json
from pathlib import Path

import pytest

from tests.program import models
from tests.program.runner import MIB
from tests.program.suite.files import QUICK, benchmark, flowing, write

NO_ARENA = ("--disable-cpu-arena",)
GROWTH = ("--fail-if-larger", "10%")


def outcome_of(result):
    (gate,) = result.report["gates"]
    return gate["outcome"]


def saved(runner, path, one_call, needs=None, flags=NO_ARENA):
    """A report with these MiB, by process. Without `needs`, it is as earlier releases wrote it."""
    report = runner(models.relu(), "--iterations", 5, "--repeat", len(needs or [0]), *flags).report
    memory = report["memory"]
    memory["weights"] = dict.fromkeys(memory["weights"], 0)
    memory["load_peak_bytes"] = memory["inputs_bytes"] = 0
    memory["working_set"]["peak_bytes"] = one_call * MIB
    del memory["working_set"]["all_calls_peak_bytes"]
    if needs:
        memory["working_set"]["all_calls_peak_bytes"] = max(needs) * MIB
        for process, need in zip(report["processes"], needs):
            process["footprint_bytes"] = memory["runtime_bytes"] + need * MIB
    Path(path).write_text(json.dumps(report), encoding="utf-8")
    return path


def test_without_an_arena_a_gate_takes_the_highest_of_several_processes(runner, fault_ops):
    model = models.fault("keep_more_in_process", 3)
    result = runner(model, *fault_ops, *NO_ARENA, "--max-memory", "32MiB", code=3)
    assert outcome_of(result) == "failed"
    assert (len(result.report["processes"]), result.report["latency"]["sample_count"]) == (1, 100)


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ((6, [8, 8, 8]), (6, [8, 15, 8]), "passed"),
        ((6, [8, 15, 8]), (6, [14, 17, 14]), "passed"),
        ((6, [8, 15, 8]), (12, [15, 15, 15]), "failed"),
        ((6, [8, 9, 8]), (6, [16, 18, 16]), "failed"),
        ((6, [8, 15, 8]), (6, [16, 30, 16]), "not settled"),
        ((6, [11, 12, 12]), (6, [14, 22, 15]), "not settled"),
        ((6, [8]), (6, [15]), "not settled"),
        ((6,), (6, [6]), "not settled"),
        ((6,), (12, [15]), "failed"),
    ],
)
def test_growth_is_told_from_the_spread_between_processes(runner, before, after, outcome):
    reports = saved(runner, "a.json", *before), saved(runner, "b.json", *after)
    result = runner("compare", *reports, *GROWTH, code=0 if outcome == "passed" else 3)
    assert outcome_of(result) == outcome
    assert outcome == "failed" or "memory grew" not in result.report["conclusion"]


def test_one_calls_peak_is_the_need_only_in_an_arena(runner):
    old, new = saved(runner, "old.json", 40, flags=()), saved(runner, "new.json", 40, [80])
    assert "needs 80.0 MiB" in flowing(runner("compare", old, new, *GROWTH, code=3).err)
    runner("show", old, "--max-memory", "60MiB")
    result = runner("show", saved(runner, "heap.json", 40), "--max-memory", "60MiB", code=3)
    assert "Record it again" in flowing(result.err)
    assert "one call takes 40.0 MiB" in flowing(result.out)


@pytest.mark.parametrize(("action", "amount"), [("leak_mib_every", 128), ("leak", 64)])
def test_a_gate_finds_a_leak_that_the_measured_calls_do_not_show(runner, fault_ops, action, amount):
    result = runner(models.fault(action, amount), *fault_ops, "--max-memory", "16MiB", code=3)
    assert "memory_grows" in result.warnings


def test_a_suites_size_gate_makes_further_calls_in_the_baseline_too(runner, fault_ops):
    models.fault("keep_briefly", 50, path="a.onnx")
    library = f"custom_ops = {json.dumps(str(fault_ops[1]))}"
    suite = write(QUICK, benchmark("a", "a.onnx", library, 'fail_if_larger = "10%"'))
    first = runner("suite", suite)
    working_set = first.report["benchmarks"][0]["memory"]["working_set"]
    assert working_set["all_calls_peak_bytes"] / MIB == pytest.approx(48, abs=2)
    models.fault("leak_mib_every", 40, path="a.onnx")
    assert "not settled" in runner("suite", suite, "--baseline", *first.saved, code=3).err
