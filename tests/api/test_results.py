"""What comes back, and where reports go."""

import csv
import io
import json
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ort_runner
from tests.program import models
from tests.program.runner import ROOT
from tests.program.test_page import browser  # noqa: F401

RELEASED = ROOT / "tests/program/released/schema-1"


def assert_attributes(owner, expected):
    for key, value in expected.items():
        found = getattr(owner, key)
        assert found == value
        if isinstance(value, dict) and key != "documentation":
            assert_attributes(found, value)


@pytest.mark.parametrize("name", ["run-shapes", "run-crashed", "compare-outputs", "tune"])
def test_a_released_report(name):
    file = RELEASED / f"{name}.json"
    result = ort_runner.load(file)
    assert result.path == file
    assert_attributes(result, json.loads(file.read_bytes()))
    assert str(result) == file.with_suffix(".txt").read_text().rstrip("\n")
    plain = list(csv.DictReader(io.StringIO(result.render("csv"))))
    assert [list(row) for row in result.rows()] == [list(row) for row in plain]


def test_rows_are_typed_and_text_stays_text():
    cases = ["--threads 1", "--threads 2"]
    result = ort_runner.compare(models.relu(path='=1;-"2".onnx'), case=cases, repeat=1)
    first, second = result.rows()
    assert [first["label"], second["label"]] == cases
    assert first["model"] == result.cases[0].model.path
    assert (second["threads"], second["outputs_match"], second["error"]) == (2, True, None)
    assert second["p50_ms"] == result.cases[1].latency.p50_ms
    assert ort_runner.measure(models.relu(path="007.onnx")).rows()[0]["model"].endswith("007.onnx")


def test_a_wrong_field_names_the_nearest():
    result = ort_runner.load(RELEASED / "run.json")
    with pytest.raises(AttributeError, match="Did you mean 'p50_ms'"):
        _ = result.latency.p50
    assert "latency" in dir(result)
    assert "run, ok; p50 " in repr(result)


def test_nothing_is_left_unless_it_is_asked_for(temporary):
    result = ort_runner.measure(models.relu())
    assert (result.path, os.listdir(), os.listdir(temporary)) == (None, ["model.onnx"], [])
    assert ort_runner.load(result.save("a/b.json")).to_dict() == result.to_dict()
    assert result.save("page.html").read_text().startswith("<!DOCTYPE html>")
    kept = ort_runner.measure("model.onnx", output_dir=Path("out"))
    assert [kept.path] == list(Path("out/reports").absolute().iterdir())


def test_a_trace_lasts_as_long_as_its_result(temporary):
    result = ort_runner.measure(models.relu(), profile=True)
    assert json.loads(Path(result.profile_path).read_bytes())
    del result
    assert os.listdir(temporary) == []


def test_results_can_be_compared_and_gated_later():
    old, new = (ort_runner.measure(models.relu(path=f"{n}.onnx")) for n in ("old", "new"))
    assert [case.label for case in ort_runner.compare(old, new).cases] == ["old.json", "new.json"]
    with pytest.raises(ort_runner.GateError, match="--max-p50"):
        ort_runner.load(old, max_p50="1ns")


def test_threads_and_pickles(temporary):
    files = [models.relu(path=f"{number}.onnx") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = pickle.loads(pickle.dumps(list(pool.map(ort_runner.measure, files))))
    assert [Path(result.rows()[0]["model"]).name for result in results] == list(map(str, files))
    assert os.listdir(temporary) == []


def test_warnings_come_from_the_callers_line():
    model = models.identity(models.value("x", ["batch", 4]))
    with pytest.warns(ort_runner.ReportWarning) as caught:
        result = ort_runner.measure(model, dim={"bach": 2}, max_p50="1s", lenient=True)
    texts = [str(warning.message) for warning in caught]
    assert {warning.message for warning in result.warnings} <= set(texts)
    assert any("--max-p50" in text and "not settled" in text for text in texts)
    assert {warning.filename for warning in caught} == {__file__}


def test_progress_is_shown_only_when_asked_for(capsys):
    ort_runner.measure(models.relu(), duration=0.3)
    assert capsys.readouterr() == ("", "")
    ort_runner.measure(models.relu(), duration=0.3, progress=True)
    assert "100%" in capsys.readouterr().err


def test_the_page_in_a_notebook_keeps_its_styles_to_itself(browser):  # noqa: F811
    result = ort_runner.measure(models.relu(path='"><b id=out>&amp;.onnx'))
    page = browser.new_page()
    page.set_content("<h1>Notes</h1><div></div>")
    styles = """() => ['body', 'h1'].map(tag => getComputedStyle(document.querySelector(tag)))
        .map(style => [style.font, style.color, style.backgroundColor, style.maxWidth])"""
    before = page.evaluate(styles)
    page.locator("div").evaluate("(cell, html) => { cell.innerHTML = html }", result._repr_html_())
    inner = page.frame_locator("iframe")
    assert '"><b id=out>&amp;' in inner.locator("body").inner_text()
    assert inner.locator("svg").count() > 0
    page.wait_for_function(
        """() => { const frame = document.querySelector('iframe');
        return Math.abs(frame.clientHeight - frame.contentDocument.body.offsetHeight) < 3 }""",
        timeout=10_000,
    )
    assert page.evaluate(styles) == before
    assert page.locator("#out").count() == 0
