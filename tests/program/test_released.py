"""What users of a released version have: its reports, and its flags.

Each folder of released/ was written by that release's own program, and its reports and flags never
change. The text beside a report changes only where a layout is changed on purpose.
"""

import csv
import io
import re
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")
REPORTS = sorted(RELEASED.glob("*/*.json"))
SUFFIXES = {"human": ".txt", "markdown": ".md", "csv": ".csv", "json": ".json"}


@pytest.mark.parametrize("report", REPORTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_report_opens_whole(runner, report):
    for form, suffix in SUFFIXES.items():
        shown = runner("show", report, "--output-format", form).out
        released = report.with_suffix(suffix).read_text(encoding="utf-8")
        if form != "csv":
            assert shown == released
            continue
        # Columns may be added, at the end.
        rows, old_rows = (list(csv.reader(io.StringIO(text))) for text in (shown, released))
        assert [row[: len(old_rows[0])] for row in rows] == old_rows
    assert "<h2>verdict</h2>" in runner("show", report, "--output-format", "html").out


@pytest.mark.parametrize("command", ["run", "compare", "tune", "show"])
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
