"""The file, as people save it and get it wrong. tests/unit/cli/suite_file_test.cpp has its keys."""

import codecs
import json
import re
from pathlib import Path

import pytest

from tests.program import models
from tests.program.runner import ROOT
from tests.program.suite.files import QUICK, benchmark, write

TEXT = QUICK + "# größer\n[[benchmark]]\nname = \"größe\"\nmodel = 'my models/a.onnx'\n"
WINDOWS = TEXT.replace("\n", "\r\n")


def listed(runner, file, *flags):
    return json.loads(runner("suite", file, "--list", "--output-format", "json", *flags).out)


@pytest.mark.parametrize(
    "saved",
    [
        WINDOWS.encode(),
        WINDOWS.encode("utf-8-sig"),
        codecs.BOM_UTF16_LE + WINDOWS.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + WINDOWS.encode("utf-16-be"),
        WINDOWS.replace("/", "\\").rstrip().encode(),
    ],
    ids=["crlf", "bom", "utf-16-le", "utf-16-be", "backslashes"],
)
def test_a_file_from_windows_means_the_same(runner, saved):
    Path("windows.toml").write_bytes(saved)
    assert listed(runner, "windows.toml") == listed(runner, write(TEXT))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (WINDOWS.encode("cp1252"), "Save the file as UTF-8"),
        (b"", "is empty"),
        (b"# Nothing yet.\n", "has no benchmark"),
        (b"\x08\x07\x00\x12", "it is not text"),
        (b"#" * (2 << 20), "larger than 1.0 MiB"),
        (b"a." * 100_000 + b"a = 1", "more than 10000 dots"),
        (b"a = " + b"[" * 100_000, "line 1"),
        (b"[[benchmark]]\n" * 1001, "line 1001: a suite may have 1000 benchmarks"),
    ],
    ids=["ansi", "empty", "comment", "binary", "large", "dotted", "nested", "many"],
)
def test_a_file_that_cannot_be_used_says_why(runner, saved, message):
    Path("suite.toml").write_bytes(saved)
    assert message in runner("suite", "suite.toml", code=2).err


def test_the_whole_file_is_checked_before_anything_runs(runner):
    models.relu(path="a.onnx")
    first = benchmark("first", "a.onnx", 'save_inputs = "x.npz"')
    file = write(first, benchmark("last", "a.onnx", "max_p05 = '2ms'"))
    result = runner("suite", file, "--only", "first", code=2)
    assert "suite.toml, line 8: there is no key 'max_p05'. Did you mean 'max_p50'?" in result.err
    assert sorted(path.name for path in Path().iterdir()) == ["a.onnx", "suite.toml"]


def test_the_command_needs_one_file(runner):
    assert "one file" in runner("suite", code=2).err
    assert "gone.toml" in runner("suite", "gone.toml", code=2).err
    assert "a plain run" in runner("suite", write(TEXT), "--model", "a.onnx", code=2).err
    assert "ort_runner suite" in runner("a.onnx", "--baseline", "a.json", code=2).err


def test_the_examples_of_the_manual_and_the_help_are_sound(runner):
    examples = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/suites.md").read_text(), re.DOTALL
    )
    in_help = re.search(r"\[defaults\].*(?=Examples:)", runner("suite", "--help").out, re.DOTALL)
    assert examples
    for text in (*examples, in_help[0]):
        assert listed(runner, write(text))


def test_no_file_that_a_benchmark_reads_is_overwritten(runner):
    writing = benchmark("a", "a.onnx", 'optimized_model_path = "b.onnx"')
    reading = benchmark("b", "./b.onnx", 'inputs = "data.json"')
    for tables in ((writing, reading), (reading, writing)):
        assert "would overwrite" in runner("suite", write(*tables, path="t/s.toml"), code=2).err
    file = write(reading, path="t/s.toml")
    assert "would overwrite" in runner("suite", file, "--report", "t/data.json", code=2).err
