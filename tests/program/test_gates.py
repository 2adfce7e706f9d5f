"""Gates, and the data sets that they cover. How often they are right is measured in bench/."""

import json
import mmap
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.runner import as_if_quiet
from tests.program.suite.files import of_mebibytes

BRIEF = ("--iterations", 12, "--threads", 1)


def rows_model(axis="n"):
    ends = [models.value("x", [axis, 8])], [models.value("y", [axis, 8])]
    return models.save([models.node("Neg", ["x"], ["y"])], *ends)


def files(rows, seed=0):
    flags = []
    for index, count in enumerate(rows):
        values = np.random.default_rng(seed + index).random((count, 8), np.float32)
        np.savez(name := f"{seed}-{index}.npz", x=values)
        flags += ["--inputs", name]
    return flags


def with_times(report, path, ms_of_set, processes=3):
    """The report as if each of several processes had taken these times."""
    latency = report["latency"]
    latency["sample_sets"] *= processes
    latency["samples_ms"] = [ms_of_set[index] for index in latency["sample_sets"]]
    latency["sample_count"] *= processes
    report["processes"] *= processes
    Path(path).write_text(json.dumps(report))
    return as_if_quiet(path)


def outcomes(result):
    return [gate["outcome"] for gate in result.report["gates"]]


@pytest.mark.parametrize("engine", ["ort", "python"])
def test_every_data_set_is_timed_or_the_output_says_which_were(runner, engine):
    flags = [rows_model(), *files(range(1, 121)), "--engine", engine]
    flags += ["--python", sys.executable]
    assert sorted(runner(*flags).report["latency"]["sample_sets"]) == list(range(120))
    few = runner(*flags, "--iterations", 3)
    assert few.report["latency"]["sample_sets"] == [30, 60, 90]
    assert "Only 3 of the 120 data sets" in few.out


@pytest.mark.parametrize(
    ("axis", "shapes", "name"),
    [
        ("n", lambda: ["--dim", "n=16,64,256"], "n=16"),
        ("n", lambda: files([16, 64, 256]), "n=16"),
        (None, lambda: files([16, 64, 256]), "x [16, 8]"),
    ],
)
def test_a_slow_shape_fails_gates_that_the_whole_would_pass(runner, axis, shapes, name):
    run = runner(rows_model(axis), *shapes(), *BRIEF)
    old = with_times(run.report, "old.json", [1, 4, 100])
    new = with_times(run.report, "new.json", [5, 4, 100])
    result = runner("compare", old, new, "--fail-if-slower", "20%", code=3)
    assert result.report["cases"][1]["ratio"] == pytest.approx(109 / 105)
    assert f"400.0% slower at {name}" in result.err
    assert f"at {name} it takes 5.00 times" in result.report["conclusion"]
    assert "is 100.0 ms" in runner("show", old, "--max-p50", "50ms", code=3).err


def test_saved_runs_on_other_data_settle_no_gate(runner):
    def saved(path, flags):
        return with_times(runner(rows_model(), *flags, *BRIEF).report, path, [1, 1, 1])

    flags = files([4, 4, 4])
    old, same = saved("old.json", flags), saved("same.json", flags)
    other = saved("other.json", flags[:4] + files([4], seed=9))
    gate = ("--fail-if-slower", "20%")
    assert "inputs_differ" not in runner("compare", old, same, *gate).warnings
    assert "hashes" in runner("compare", old, other, *gate, code=3).warnings["inputs_differ"]


def test_each_gate_has_its_outcome_in_every_format(runner):
    gates = ("--max-p50", "1s", "--max-p99", "1s", "--max-memory", "1KiB")
    result = runner(models.matmul(512), *BRIEF, *gates, code=3)
    assert outcomes(result) == ["passed", "not settled", "failed"]
    forms = ("human", "markdown", "html", "csv")
    shown = [runner("show", result.saved[0], "--output-format", form).out for form in forms]
    for text in (result.out, *shown):
        places = [text.index(word) for word in ("passed", "not settled", "failed")]
        assert places == sorted(places)
        assert "p99 is" in text[places[1] : places[2]]


def test_a_gate_that_passed_on_the_wrong_size_is_not_met_unless_lenient(runner):
    flags = (rows_model(), "--dim", "rows=512", "--max-p50", "1s")
    strict = runner(*flags, code=3)
    assert "--dim was ignored" in strict.err
    lenient = runner(*flags, "--strict", "--lenient")
    assert outcomes(lenient) == ["not settled"]
    runner(*flags, "--lenient", "--strict", code=3)
    assert "--dim was ignored" in runner("show", *lenient.saved, "--strict", code=3).err
    runner("show", *lenient.saved, "--max-p50", "2s", code=3)
    runner("show", *strict.saved)
    shown = runner("show", *strict.saved, "--lenient", "--output-format", "json")
    assert json.loads(shown.out)["gate_failures"] == []
    assert outcomes(runner(rows_model(), "--dim", "n=512", "--max-p50", "1s")) == ["passed"]


@pytest.mark.parametrize("flag", ["--strict", "--lenient"])
def test_strictness_alone_is_no_gate(runner, flag):
    result = runner(models.relu(), flag)
    assert result.report["gates"] == []
    assert f"{flag} needs a gate" in runner("show", result.saved[0], flag, code=2).err


def test_a_case_that_needs_more_memory_fails_live_and_saved(runner):
    small, large = of_mebibytes(4, "small.onnx"), of_mebibytes(9, "large.onnx")
    gate = ("--fail-if-larger", "10%")
    live = runner("compare", small, large, *BRIEF, "--repeat", 1, *gate, code=3)
    assert outcomes(live) == ["failed"]
    runner("show", *live.saved, "--lenient", code=3)
    for model in (small, large):
        runner(model, *BRIEF, "--report", model.with_suffix(".json"))
    assert "needs 9." in runner("compare", "small.json", "large.json", *gate, code=3).err
    assert outcomes(runner("compare", "large.json", "small.json", *gate)) == ["passed"]
    assert (
        "memory grew from 4." in runner("compare", "small.json", "large.json").report["conclusion"]
    )


def test_max_missed(runner, fault_ops):
    slow = (models.fault("slow_from", 0), *fault_ops, *BRIEF)
    assert "is 100%" in runner(*slow, "--rate", 500, "--max-missed", "50%", code=3).err
    assert outcomes(runner(*slow, "--rate", 10, "--max-missed", "50%")) == ["passed"]
    assert "--rate" in runner(*slow, "--max-missed", "1%", code=2).err


def test_the_peak_while_loading_has_a_gate_of_its_own(runner):
    gates = ("--max-memory", "24MiB", "--max-peak-memory", "24MiB")
    result = runner(models.matmul(2048), *BRIEF, *gates, code=3)
    assert outcomes(result) == ["passed", "failed"]
    assert "while loading" in result.err


def test_a_memory_gate_does_not_pass_because_another_process_maps_the_weights(runner):
    model = models.matmul(2048, save_as_external_data=True, location="weights")
    flags = (model, *BRIEF, "--session-config", "session.disable_prepacking=1")
    with Path("weights").open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as m:
        assert len(m[::4096]) == 4096
        assert "memory_shared" in runner(*flags, "--max-memory", "12MiB", code=3).warnings


def test_the_largest_need_counts_one_data_set_as_an_app_would_hold_it(runner):
    flags = (rows_model(), *files([1 << 15] * 24), *BRIEF, "--iterations", 24)
    result = runner(*flags, "--max-peak-memory", "12MiB")
    assert result.report["memory"]["inputs_bytes"] > 20 << 20


def test_strict_keeps_the_limits_of_a_saved_comparison(runner):
    run = runner(rows_model(), *files([4, 4, 4]), *BRIEF)
    old = with_times(run.report, "old.json", [1, 1, 1])
    gates = ("--max-p50", "1ms", "--fail-if-slower", "900%")
    new = with_times(run.report, "new.json", [1, 1, 1])
    # The reports keep their real p99, which can be under 1 us.
    gates += ("--max-memory", "1GiB", "--max-p99", "0.01us")
    failed = runner("compare", old, new, *gates, code=3)
    assert "--max-p99" in runner("show", failed.saved[0], "--strict", code=3).err
