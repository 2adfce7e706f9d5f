"""What users of a released version have: its reports, and its flags.

Each folder of released/ was written by that release's own program, and its reports and flags never
change. The text beside a report changes only where a layout is changed on purpose.
"""

import csv
import io
import json
import re
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")
REPORTS = sorted(RELEASED.glob("*/*.json"))
# What a command printed of all the reports of its release, as COMMAND.SUFFIX.
TOGETHER = sorted(RELEASED.glob("*/together/*"))
FORMATS = {
    "txt": "human",
    "md": "markdown",
    "csv": "csv",
    "json": "json",
    "xml": "junit",
    "bencher.json": "bencher",
    "github-benchmark.json": "github-benchmark",
}


def short_name(path):
    return path.relative_to(RELEASED).as_posix()


def assert_prints(runner, pinned, *arguments, **options):
    form = FORMATS[pinned.name.partition(".")[2]]
    shown = runner(*arguments, "--output-format", form, **options).out
    released = pinned.read_text(encoding="utf-8")
    if form == "csv":
        # Columns may be added, at the end.
        rows, old_rows = (list(csv.reader(io.StringIO(text))) for text in (shown, released))
        assert [row[: len(old_rows[0])] for row in rows] == old_rows
    elif pinned.name == "history.json":
        # Its guide is today's.
        no_guide = {"documentation": None}
        assert json.loads(shown) | no_guide == json.loads(released) | no_guide
    else:
        assert shown == released


@pytest.mark.parametrize("report", REPORTS, ids=short_name)
def test_a_report_opens_whole(runner, report):
    renderings = sorted(report.parent.glob(f"{report.stem}.*"))
    assert {".txt", ".md", ".csv", ".json"} <= {path.suffix for path in renderings}
    for pinned in renderings:
        assert_prints(runner, pinned, "show", report)
    assert "<h2>verdict</h2>" in runner("show", report, "--output-format", "html").out


@pytest.mark.parametrize("pinned", TOGETHER, ids=short_name)
def test_the_reports_of_a_release_open_together(runner, pinned):
    folder = pinned.parents[1]
    names = sorted(path.name for path in folder.glob("*.json"))
    assert_prints(runner, pinned, pinned.name.partition(".")[0], *names, cwd=folder)


@pytest.mark.parametrize(
    "command", ["run", "compare", "tune", "accuracy", "suite", "show", "history"]
)
def test_every_flag_stays_with_its_choices(runner, command):
    text = runner(*([] if command == "run" else [command]), "--help").out
    today = dict(re.findall(r"^  (-\S+) ?(\S*)", text, re.MULTILINE))
    lines = [
        line for file in RELEASED.glob("*/flags.txt") for line in file.read_text().splitlines()
    ]
    released = [line.split()[1:] for line in lines if line.startswith(f"{command} ")]
    assert released
    for flag, *value in released:
        assert bool(today[flag]) == bool(value)
        if value and value[0].islower():
            assert set(value[0].split("|")) <= set(today[flag].split("|"))


def test_a_run_of_the_first_release_gets_the_fields_that_it_lacks(runner):
    path = RELEASED / "schema-1/run-shapes.json"
    old = json.loads(path.read_bytes())
    new = runner("compare", path, path).report["cases"][1]
    turns = [
        (process["warmup_count"] + sample) % 2
        for process in old["processes"]
        for sample in range(process["sample_count"])
    ]
    assert new["latency"]["sample_sets"] == turns
    assert new["input_plan"]["data_sets_timed"] == 2
    for share in ("weights", "working_set"):
        assert new["memory"][share]["total_bytes"] == old["memory"][share]["pss_bytes"]
