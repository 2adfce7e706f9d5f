"""--tag and --report, and several reports in one table."""

import csv
import io
import json
import os
from pathlib import Path

import pytest

from tests.program import models
from tests.program.accuracy import classifiers
from tests.program.field_guide import undocumented
from tests.program.history.saved import RELEASED, released

QUICK = ("--iterations", 3)
COMMANDS = {
    "run": lambda: (models.relu(), *QUICK),
    "compare": lambda: ("compare", *classifiers.pair(), "--repeat", 1, *QUICK),
    "saved": lambda: ("compare", RELEASED / "run.json", RELEASED / "run.json"),
    "tune": lambda: ("tune", models.relu(), "--time-budget", 0.1),
    "accuracy": lambda: ("accuracy", *classifiers.pair(), *classifiers.archive()),
}


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.out)))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_tags_and_a_file(runner, command):
    tags = ("--tag", "commit=old", "--tag", "commit", "=", "3f2a", "--tag=note=a=b, c")
    result = runner(*COMMANDS[command](), *tags, "--report", "new folder/r.json")
    report = json.loads(Path("new folder/r.json").read_text())
    assert report["tags"] == {"commit": "3f2a", "note": "a=b, c"}
    assert undocumented(report) == []
    assert "3f2a" in result.out
    assert result.out.endswith("report: new folder/r.json\n")
    assert os.listdir("new folder") == ["r.json"]
    assert not Path("reports").exists()
    shown = runner("show", "new folder/r.json", "--output-format", "csv")
    assert {row["tags"] for row in rows_of(shown)} == {"commit=3f2a note='a=b, c'"}


def test_a_failed_run_replaces_an_earlier_report(runner, fault_ops):
    runner(models.relu(), *QUICK, "--report", "r.json")
    runner(models.fault("crash", 2), *fault_ops, "--report", "r.json", code=1)
    assert json.loads(Path("r.json").read_text())["status"] == "failed"


def test_no_other_file_is_lost(runner):
    model = models.relu()
    for name in ("notes.txt", "config.json"):
        Path(name).write_text("{}")
    Path("link.json").symlink_to(model)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for path in before:
        assert "would overwrite" in runner(model, "--report", path, code=2).err
    for path in (".", "new/", "notes.txt/r.json"):
        assert "cannot write --report" in runner(model, "--report", path, code=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_bad_tags(runner):
    for tag in ("commit", "=3f2a"):
        assert "--tag" in runner(models.relu(), "--tag", tag, code=2).err
    cases = ("--case", "--tag a=b", "--case", "")
    assert "whole comparison" in runner("compare", models.relu(), *cases, code=2).err


def test_show_tags_a_released_report(runner):
    shown = runner("show", RELEASED / "run.json", "--tag", "a=b", "--output-format", "json")
    assert json.loads(shown.out) == released() | {"tags": {"a": "b"}}


def test_several_reports_give_one_table(runner):
    tagged = runner(*COMMANDS["accuracy"](), "--tag", "a=b")
    names = ("run", "run-paced", "run-crashed", "compare")
    paths = [*(RELEASED / f"{name}.json" for name in names), *tagged.saved]
    reports = [json.loads(path.read_text()) for path in paths]
    assert json.loads(runner("show", *paths, "--output-format", "json").out) == reports
    rows = rows_of(runner("show", *paths, "--output-format", "csv"))
    runs = [run for report in reports for run in report.get("cases", [report])]
    assert [float(row["p50_ms"]) for row in rows] == [run["latency"]["p50_ms"] for run in runs]
    assert len({row["benchmark"] for row in rows}) == len(paths)
    assert (rows[0]["tags"], rows[-1]["tags"]) == ("", "a=b")
    assert runner("show", *paths, "--output-format", "html").out.count("<table") == 1
    assert runner("show", *paths, "--output-format", "markdown").out.count("\n|---") == 1
    text = runner("show", *paths).out
    assert "did not finish" in " ".join(text.split("\n\n")[0].split())
    assert max(map(len, text.splitlines())) <= 80


def test_a_gate_covers_each_of_several_reports(runner):
    quick, slow = released(), released()
    slow["latency"] |= dict.fromkeys(("p50_ms", "p50_low_ms", "p50_high_ms"), 5000)
    for name, report in {"quick": quick, "slow": slow}.items():
        Path(f"{name}.json").write_text(json.dumps(report))
    for order in (("quick.json", "slow.json"), ("slow.json", "quick.json")):
        runner("show", *order, "--max-p50", "10s")
        failed = runner("show", *order, "--max-p50", "1s", code=3).err
        assert "slow.json: --max-p50" in failed
        assert "quick.json" not in failed
    runner("show", RELEASED / "run-crashed.json", "quick.json", "--max-p50", "10s", code=1)
    assert "missing.json" in runner("show", "quick.json", "missing.json", code=2).err
