"""Saved reports in each format, the terminal, and the gates."""

import csv
import io
import json
import os
import pty
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.program import models
from tests.program.hostile import FORMULA, MARKUP, hostile_model

FORMATS = ("human", "markdown", "csv", "html", "json")
COMMANDS = {
    "run": ("--profile",),
    "compare": ("compare", "--vary", "default-dim=1,40", "--repeat", 3, "--profile"),
    "tune": ("tune", "--time-budget", 0.3),
}


def show(runner, path, form="human", *flags, code=0):
    result = runner("show", path, "--output-format", form, *flags, code=code)
    assert result.saved == []
    return result.out if code in (0, 3) else result.err


@pytest.mark.parametrize("kind", COMMANDS)
def test_every_kind_in_every_format_keeps_text_as_text(runner, kind):
    live = runner(*COMMANDS[kind], hostile_model(), "--output-format", "markdown")
    os.remove("=<b>&.onnx")
    (path,) = live.saved
    text = {form: show(runner, path, form) for form in FORMATS}
    assert text["markdown"] == live.out
    assert text["json"] == path.read_text()
    for output in text.values():
        assert not set(output) & set("\x1b\x07\u202e")
    assert max(map(len, text["human"].split("flags\n")[0].splitlines())) <= 80

    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text["markdown"])
    inline = [child for token in tokens for child in token.children or ()]
    assert {token.type for token in inline} <= {"text", "strong_open", "strong_close"}
    assert "table_open" in {token.type for token in tokens}
    assert not any(token.type == "html_block" for token in tokens)
    if kind == "run":
        assert any(MARKUP in token.content for token in inline)

    rows = list(csv.DictReader(io.StringIO(text["csv"])))
    cases = live.report.get("cases", [live.report])
    assert [float(row["p50_ms"]) for row in rows] == [case["latency"]["p50_ms"] for case in cases]
    assert rows[0]["graph_name"].replace("'", "") == FORMULA
    for row in rows:
        assert not any(
            part.startswith(tuple("=+-@")) for c in row.values() for part in c.split(";")
        )


@pytest.mark.parametrize("form", ["human", "csv", "html"])
def test_a_live_run_prints_what_show_does(runner, form):
    live = runner(models.matmul(), "--output-format", form)
    path = f"report: {live.saved[0]}\n"
    assert live.out == show(runner, live.saved[0], form) + (path if form == "human" else "")
    assert (path in live.err) == (form != "human")


@pytest.mark.parametrize("call", [0, 20])
def test_a_failure_comes_before_any_figure(runner, fault_ops, call):
    (path,) = runner(models.fault("crash", call), *fault_ops, code=1).saved
    for form in ("human", "markdown", "html"):
        assert "crashed with signal" in show(runner, path, form).split("stddev")[0]
    assert next(csv.DictReader(io.StringIO(show(runner, path, "csv"))))["status"] == "failed"
    assert "meets no gate" in show(runner, path, "human", "--max-p50", "1s", code=1)


def test_reports_as_people_save_and_damage_them(runner):
    (path,) = runner(models.relu()).saved
    text, clean, report = path.read_text(), show(runner, path), json.loads(path.read_text())
    for data in (
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
        json.dumps(report, sort_keys=True).encode(),
        json.dumps(report | {"from_a_later_release": [1]}).encode(),
    ):
        Path("copy").write_bytes(data)
        assert show(runner, "copy") == clean
    for damaged, message in (
        (text[:-3], "cut short"),
        (text[:700], "cut short"),
        ("", "empty"),
        ('{"name": "a package"}', "not an ort_runner report"),
        ('{"a":' * 100_000, "not an ort_runner report"),
        ("{oops} and more", "not valid JSON"),
        (json.dumps(report | {"schema_version": 2}), "newer ort_runner"),
        (json.dumps(report | {"latency": 3}), "changed after it was saved"),
        ('{"schema_version": 1, "kind": "run", "status": "ok"}', "changed after it was saved"),
    ):
        Path("copy").write_text(damaged)
        for form in FORMATS:
            assert message in show(runner, "copy", form, code=2)
    assert "not an ort_runner report" in show(runner, "model.onnx", code=2)
    assert "one report" in runner("show", code=2).err


def on_a_terminal(runner, *arguments):
    ours, theirs = pty.openpty()
    process = runner.start(*arguments, "--progress", "off", stdout=theirs, stderr=theirs)
    os.close(theirs)
    chunks = []
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError, match="Input/output"):
        chunks.extend(iter(lambda: terminal.read(4096), b""))
    runner.finish(process, 0)
    return b"".join(chunks).decode()


def test_the_terminal(runner):
    runner.environment |= {"TERM": "xterm", "NO_COLOR": ""}
    assert "\x1b[1m" in on_a_terminal(runner, models.matmul())
    runner.environment["NO_COLOR"] = "1"
    text = on_a_terminal(runner, "model.onnx", "--dim", "unknown=1")
    assert "\x1b" not in text
    *lines, _path = text.splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(int(line.split()[-1]) for line in lines if "#" in line) == 100
    for command in ((), ("compare",), ("tune",), ("show",), ("accuracy",)):
        assert max(map(len, runner(*command, "--help").out.splitlines())) <= 80


def test_gates(runner):
    model = models.matmul(1024)
    passed = runner(model, "--max-p50", "10 s", "--max-p99=20000MS", "--max-memory", "0.1GiB")
    assert passed.report["gate_failures"] == []
    failed = runner(model, "--max-p50", "1µs", "--max-p99", "10s", "--max-memory", "3MB", code=3)
    assert failed.report["status"] == "ok"
    assert [line.split()[0] for line in failed.report["gate_failures"]] == [
        "--max-p50",
        "--max-memory",
    ]
    assert "gate: --max-p50 1.00 us: p50 is " in failed.err
    assert "--max-memory" in show(runner, failed.saved[0])
    assert "--max-p99" in show(runner, passed.saved[0], "human", "--max-p99", "1ns", code=3)
    cases = ("--case", "", "--case", "--max-memory 1MiB", "--repeat", 1)
    compared = runner("compare", model, *cases, code=3)
    (failure,) = compared.report["gate_failures"]
    assert "in 'defaults'" in show(runner, compared.saved[0], "human", "--max-p50", "1us", code=3)
    assert failure.endswith("in '--max-memory 1MiB'")
    for flag, value in (("--max-p50", "20"), ("--max-memory", "64"), ("--max-memory", "64M")):
        assert "with its unit" in runner(model, flag, value, code=2).err
