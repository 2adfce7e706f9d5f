"""A suite: one report and one table, whatever becomes of a single benchmark."""

import csv
import json
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.suite.files import QUICK, benchmark, by_name, flowing, write


def test_each_kind_runs_with_paths_that_start_at_the_file(runner):
    models.matmul(path="team/models/wide.onnx")
    models.matmul(path="team/models/twin.onnx")
    models.identity(models.value("x", ["batch", 4]), path="team/models/open.onnx")
    np.savez("team/samples.npz", x=np.random.default_rng(0).random((6, 64), np.float32))
    file = write(
        QUICK,
        benchmark("shapes", "models/open.onnx", "dim = { batch = [2, 3] }", 'max-p50 = "9s"'),
        benchmark("cases", "models/wide.onnx", "case = [{}, { model = 'models/twin.onnx' }]"),
        benchmark("tuned", "models/wide.onnx", 'kind = "tune"', "time_budget = 0.1"),
        '[[benchmark]]\nname = "answers"\nmodels = ["models/wide.onnx", "models/twin.onnx"]\n',
        'data = "samples.npz"\nmin_sqnr = 20\n',
        path="team/suite.toml",
    )
    result = runner("suite", file, "--tag", "commit=abc")
    report, found = result.report, by_name(result)
    assert (report["kind"], report["status"], report["tags"]) == ("suite", "ok", {"commit": "abc"})
    assert result.saved[0].parent == runner.folder / "reports"
    kinds = {name: one["kind"] for name, one in found.items()}
    assert kinds == {"shapes": "run", "cases": "compare", "tuned": "tune", "answers": "accuracy"}
    assert [shape["dims"] for shape in found["shapes"]["shapes"]] == [{"batch": 2}, {"batch": 3}]
    assert found["cases"]["cases"][1]["model"]["path"].endswith("team/models/twin.onnx")
    assert found["answers"]["samples"] == 6
    assert [gate["label"] for gate in report["gates"]] == ["shapes", "answers"]
    assert result.out.startswith("4 benchmarks were measured. 2 gates passed.")
    assert re.findall(rf"^  ({'|'.join(found)})\b", result.out, re.MULTILINE) == list(found)
    assert "unused_flag" not in result.warnings

    (saved,) = result.saved
    table = result.out[result.out.index("benchmarks\n") : result.out.index("report: ")]
    assert table.split("\n\n")[0] in runner("show", saved).out
    assert json.loads(runner("show", saved, "--output-format", "json").out) == report
    rows = list(csv.DictReader(runner("show", saved, "--output-format", "csv").out.splitlines()))
    assert float(rows[0]["p50_ms"]) == found["shapes"]["latency"]["p50_ms"]


def test_the_command_line_wins_and_its_paths_start_where_it_was_typed(runner):
    models.relu(path="team/a.onnx")
    np.save("x.npy", np.ones((1, 4), np.float32))
    file = write(QUICK, benchmark("a", "a.onnx", "iterations = 3"), path="team/suite.toml")
    (one,) = runner("suite", file, "--iterations", 5, "--input", "x=x.npy").report["benchmarks"]
    assert one["latency"]["sample_count"] == 5
    assert one["config"]["input_files"] == {"x": str(runner.folder / "x.npy")}
    alone = runner(*one["command_line"][1:], cwd="team").report
    assert alone["config"] == one["config"]


def test_failures_of_every_sort_leave_the_rest_measured(runner, fault_ops):
    models.relu(path="good.onnx")
    models.fault("crash", 5, path="crash.onnx")
    Path("damaged.onnx").write_text("no model")
    file = write(
        QUICK,
        benchmark("gone", "gone.onnx", 'max_p50 = "9s"'),
        benchmark("damaged", "damaged.onnx", "vary = { threads = [1, 2] }"),
        benchmark("crash", "crash.onnx"),
        benchmark("good", "good.onnx"),
    )
    result = runner("suite", file, *fault_ops, code=1)
    found = by_name(result)
    assert [one["status"] for one in found.values()] == ["failed", "failed", "failed", "ok"]
    assert "gone.onnx" in found["gone"]["error"]["message"]
    assert found["crash"]["latency"]["sample_count"] == 1
    assert result.report["system"]["runtime"]
    assert flowing(result.out).startswith(
        "1 of 4 benchmarks was measured. 'gone', 'damaged', 'crash' failed."
    )
    for form in ("human", "markdown", "html", "csv", "junit"):
        assert "damaged" in runner("show", *result.saved, "--output-format", form).out
    runner("show", *result.saved, "--max-p50", "9s", code=1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_what_was_measured(runner, fault_ops, number):
    models.relu(path="good.onnx")
    models.fault("hang", 6, path="hang.onnx")
    names = {"first": "good.onnx", "stuck": "hang.onnx", "last": "good.onnx"}
    file = write(QUICK, *(benchmark(*item) for item in names.items()))
    process = runner.start("suite", file, *fault_ops, "--progress", "off", start_new_session=True)
    assert "hanging in process" in process.stderr.readline()
    os.killpg(process.pid, number)
    result = runner.finish(process, 128 + number)
    kept = [(one["status"], one["latency"]["sample_count"]) for one in by_name(result).values()]
    assert kept == [("ok", 8), ("interrupted", 2)]
    assert (result.report["status"], result.report["not_run"]) == ("interrupted", ["last"])
    assert "not run last" in flowing(result.out)


def test_gates_are_strict_unless_the_file_says_otherwise(runner):
    models.relu(path="a.onnx")
    too_few_for_p99 = 'max_p99 = "9s"'
    file = write(
        QUICK,
        benchmark("tight", "a.onnx", 'max_p50 = "1ns"'),
        benchmark("unsettled", "a.onnx", too_few_for_p99),
        benchmark("lenient", "a.onnx", too_few_for_p99, "strict = false"),
    )
    result = runner("suite", file, code=3)
    assert [text.split(":")[0] for text in result.report["gate_failures"]] == ["tight", "unsettled"]
    assert "gate: tight: --max-p50" in result.err
    runner("suite", file, "--only", "unsettled", code=3)
    runner("suite", file, "--only", "lenient")
    runner("suite", file, "--only", "lenient", "--strict", code=3)
    runner("suite", file, "--only", "lenient", "--lenient", "--strict", code=3)
    runner("suite", file, "--only", "unsettled", "--strict", "--lenient")
    runner("suite", file, "--only", "tight", "--lenient", code=3)

    assert "3 gates passed" in runner("show", *result.saved, "--max-p50", "9s").out
    strict = runner("show", *result.saved, "--strict", "--output-format", "json", code=3)
    assert len(json.loads(strict.out)["gate_failures"]) == 3


@pytest.mark.parametrize(
    ("default", "own", "code"),
    [
        ("lenient = true", "", 0),
        ("lenient = true", "strict = true", 3),
        ("strict = false", "lenient = false", 3),
        ("strict = false", 'strict = "default"', 3),
        ("strict = true", "lenient = true", 0),
    ],
)
def test_strict_and_lenient_are_one_key(runner, default, own, code):
    models.relu(path="a.onnx")
    file = write(QUICK, default, "\n", benchmark("a", "a.onnx", 'max_p99 = "9s"', own))
    runner("suite", file, code=code)


def test_a_name_may_have_any_space_or_joiner(runner):
    models.relu(path="a.onnx")
    name = (
        "mod\u00e8le\u00a0: \u97f3\u3000\u58f0 \u0645\u06cc\u200c\u0631 \U0001f469\u200d\U0001f4bb"
    )
    result = runner("suite", write(QUICK, benchmark(name, "a.onnx")), "--only", name)
    assert list(by_name(result)) == [name]
    assert name in result.out
    assert "one line" in runner("suite", write(benchmark("a\u202eb", "a.onnx")), code=2).err


def test_one_benchmark_can_be_profiled_and_write_files(runner):
    models.matmul(path="team/a.onnx")
    extras = ("profile = true", 'save_outputs = "y.npz"')
    file = write(QUICK, benchmark("a", "a.onnx", *extras), path="team/suite.toml")
    (one,) = runner("suite", file).report["benchmarks"]
    assert Path(one["profile_path"]).parent == runner.folder / "ort_profiler"
    assert np.load("team/y.npz")["y"].shape == (1, 64)


def test_the_report_replaces_neither_the_suite_nor_its_baseline(runner):
    models.relu(path="a.onnx")
    file = write(QUICK, benchmark("a", "a.onnx"))
    runner("suite", file, "--report", "main.json")
    before = Path("main.json").read_bytes()
    for lost in (file, "main.json", "a.onnx"):
        refused = runner("suite", file, "--baseline", "main.json", "--report", lost, code=2)
        assert "would overwrite" in refused.err
    assert Path("main.json").read_bytes() == before
