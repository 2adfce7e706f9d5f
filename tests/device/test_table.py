"""The table of --all-devices, which the program draws."""

import re
import subprocess

from devtool.common import ROOT
from ort_device import summary
from ort_device.session import Outcome
from tests.device.rigs.host import REAL_BUNDLE

SAVED = ROOT / "tests/program/released/7deef4a"


def table(*reports):
    words = [
        word
        for number, report in enumerate(reports)
        for word in (
            f"phone{number}",
            "a\x1b[2Jb",
            "ok",
            SAVED / f"{report}.json" if report else "",
        )
    ]
    command = [REAL_BUNDLE / "ort_runner", "--table-of-devices", *words]
    text = subprocess.check_output(command, text=True)
    assert "\x1b" not in text
    return [re.split(" {2,}", line.strip()) for line in text.splitlines()]


def test_a_figure_of_a_loop_has_a_column_only_where_some_run_has_it():
    assert table("run")[0][2:] == ["p50 ms", "p99 ms", "load ms", "peak MiB", "status"]
    heading, generation, plain, none = table("generation", "run", None)
    assert (heading[2:4], generation[2:4]) == (["tokens/s", "p50 ms"], ["52360", "0.0794"])
    assert (plain[2:4], none[2:]) == (["-", "0.0160"], [*"-----", "ok"])
    heading, only = table("stream")
    assert (heading[2], only[2]) == ("real-time factor", "0.00595")


def test_a_doubt_stands_beside_the_figures():
    _, miswired, emulated = table("generation-miswired", "run-emulated")
    assert "WIRED WRONGLY" in miswired[-1]
    assert "EMULATED" in emulated[-1]


def test_each_case_has_a_row():
    baseline, wrong = table("compare")[2:]
    assert (baseline[0], baseline[-1]) == ("exact.onnx", "baseline")
    assert wrong[-1].startswith("undecided, ratio 0.97, WRONG")
    assert "71.3% right" in table("accuracy")[-1][-1]


def test_a_suite_has_a_column_for_each_device_even_if_their_benchmarks_differ():
    rows = table("suite-baseline", "suite", None)
    names = [row[0] for row in rows[2:-1]]
    cases = ["exact.onnx", "coarse.onnx"]
    assert names == ["plain", "answers", *cases, "pair", *cases, "broken"]
    assert rows[2][1:] == ["0.00112 ms, 1.01x the baseline (undecided), CHANGED", "0.00112 ms", "-"]
    assert rows[-2] == ["broken", "-", "FAILED", "-"]


def test_without_a_device_to_draw_it_each_status_is_still_shown(folder_device, capsys):
    rows = [summary.Row("a", outcome=Outcome(0, report=SAVED / "run.json"))]
    rows.append(summary.Row("b", outcome=Outcome(1)))
    session = folder_device.prepare("--info")
    assert "0.0160" in summary.as_table(rows, [session])
    (folder_device.root / "bundles/linux-x64-build/ort_runner").unlink()
    lines = summary.as_table(rows, [session]).splitlines()
    assert [line.split() for line in lines[1:]] == [["a", "-", "ok"], ["b", "-", "exit", "1"]]
    assert "could not draw the table" in capsys.readouterr().err
