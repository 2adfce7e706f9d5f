"""`suite` and `history`."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ort_runner
from tests.program import models


def suite_file(**limits):
    models.relu(path="team/small.onnx")
    text = "[defaults]\niterations = 20\nrepeat = 2\nthreads = 1\n"
    for name, limit in limits.items():
        text += f'[[benchmark]]\nname = "{name}"\nmodel = "small.onnx"\nmax_p50 = "{limit}"\n'
    Path("team/suite.toml").write_text(text)
    return Path("team/suite.toml")


def test_a_suite_and_its_baseline(temporary):
    file = suite_file(first="1s", second="1s")
    earlier = ort_runner.suite(file, tags={"commit": "abc"})
    assert (earlier.kind, earlier.benchmarks["second"].status) == ("suite", "ok")
    assert [row["benchmark"] for row in earlier.rows()] == ["first", "second"]
    later = ort_runner.suite(file, baseline=earlier, only="sec*")
    assert [benchmark.name for benchmark in later.benchmarks] == ["second"]
    assert later.rows()[0]["change_ratio"] > 0
    row, change = later.rows()[0], later.benchmarks["second"].change
    assert row["change_ratio"] == pytest.approx(change.ratio, rel=1e-4)
    assert (row["change_verdict"], row["verdict"], row["ratio"]) == (change.verdict, None, None)
    assert (os.listdir(), os.listdir(temporary)) == (["team"], [])


def test_a_missed_gate_names_its_benchmark_and_keeps_the_others():
    with pytest.raises(ort_runner.GateError, match=r"tight.*--max-p50") as failure:
        ort_runner.suite(suite_file(tight="1ns", loose="1s"))
    tests = ElementTree.parse(failure.value.result.save("junit.xml")).iter("testcase")
    assert any(test.find("failure") is not None for test in tests)
    assert len(failure.value.result.benchmarks) == 2


def test_a_mistake_in_the_file():
    Path("suite.toml").write_text("[defaults]\nthread = 1\n")
    with pytest.raises(ort_runner.UsageError, match="threads"):
        ort_runner.suite("suite.toml")


def test_a_report_with_a_name():
    result = ort_runner.measure(models.relu(), report="out/latest.json")
    assert result.path == Path("out/latest.json").absolute()
    assert ort_runner.load(result.path).to_dict() == result.to_dict()


def test_history_of_a_folder_and_of_results(temporary, monkeypatch):
    model = models.relu()
    saved = [ort_runner.measure(model, output_dir=".", tag={"build": n}) for n in range(2)]
    unsaved = ort_runner.measure(model)
    Path("reports/notes.json").write_text("{}")
    with pytest.warns(ort_runner.ReportWarning, match=r"notes\.json"):
        history = ort_runner.history("reports", unsaved)
    expected = sorted(result.latency.p50_ms for result in (*saved, unsaved))
    assert sorted(row["p50_ms"] for row in history.rows()) == pytest.approx(expected)
    monkeypatch.chdir("..")
    assert "&lt;svg" in history._repr_html_()
    assert os.listdir(temporary) == []
