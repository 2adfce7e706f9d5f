"""Flags as people type them: each works, or gets a message whose cure works."""

import json
import shutil
from pathlib import Path

import pytest

from tests.program import models
from tests.program.graphs import shapes

BRIEF = ("--warmup", 0, "--iterations", 2)


@pytest.fixture
def model(runner):
    return models.identity(models.value("x", ["a", "b"]))


def test_several_sizes_in_one_flag_and_md_for_markdown(runner, model):
    result = runner(model, *BRIEF, "--dim", "a = 3, b=2", "--output-format", "md")
    assert shapes(result) == [[3, 2]]
    assert result.out.startswith("#")


def test_a_later_size_says_what_it_replaces(runner, model):
    result = runner(model, *BRIEF, "--dim", "a=1,2", "--dim", "b=1,a=4")
    assert shapes(result) == [[4, 1]]
    assert "4 replaces 1,2" in result.err
    assert "a=1,2,4" in result.err
    cases = ("--case", "", "--case", "--dim a=2")
    assert "replaces" not in runner("compare", model, "--dim", "a=1", *cases, "--repeat", 1).err


@pytest.mark.parametrize(
    ("varied", "cause"),
    [
        ("dim:a=512,1,024", "thousands"),
        ("warmup=10,1,000", "thousands"),
        ("dim:a=1,b=2", "a --vary of its own"),
        ("batch=1,2", "Did you mean dim:batch for an axis?"),
        ("thread=1,2", "Did you mean threads, or"),
    ],
)
def test_a_variation_that_was_meant_otherwise_is_refused(runner, model, varied, cause):
    assert cause in runner("compare", model, "--vary", varied, code=2).err


def test_saved_reports_name_the_flags_that_come_too_late(runner, model):
    shutil.copy(runner(model, *BRIEF).saved[0], "old.json")
    both = ("compare", "old.json", "old.json", "--margin", "5%", "--max-p50", "10s", "--lenient")
    assert "as they were measured" not in runner(*both).err
    warned = " ".join(runner(*both, "--threads", 2, "--dim", "a=2", "--atol", 1).err.split())
    assert "ignores --atol, --dim, --threads." in warned


@pytest.mark.parametrize("value", [None, "text", [[]], {"a": 1}, -1])
def test_a_changed_report_is_never_answered_with_a_librarys_words(runner, model, value):
    shutil.copy(runner(model, *BRIEF).saved[0], "old.json")
    report = json.loads(Path("old.json").read_text())
    for key in ("config", "latency", "processes", "inputs", "unavailable"):
        Path("new.json").write_text(json.dumps(report | {key: value}))
        process = runner.start("compare", "old.json", "new.json")
        err = process.communicate()[1]
        assert process.returncode == 0 or "changed after it was saved" in err, key
        assert "json.exception" not in err
