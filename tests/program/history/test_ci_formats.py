"""JUnit through a reader of its own. Bencher and github-action-benchmark publish none as a package,
so `bencher` and `github` hold each output to what their sources require."""

import importlib
import json
import math
from pathlib import Path

import pytest

from tests.program import models
from tests.program.accuracy import classifiers
from tests.program.conftest import setting
from tests.program.history.saved import RELEASED, released
from tests.program.hostile import ESCAPE, MARKUP
from tests.program.runner import MIB

ALL_RELEASED = sorted(RELEASED.glob("*.json"))


@pytest.fixture
def junit(monkeypatch):
    monkeypatch.syspath_prepend(setting("ORT_RUNNER_TEST_JUNIT_READER"))
    reader = importlib.import_module("junitparser")

    def read(text):
        root = reader.JUnitXml.fromstring(text.encode())
        counts = [(part.tests, part.failures, part.errors) for part in (root, *root)]
        root.update_statistics()
        assert counts == [(part.tests, part.failures, part.errors) for part in (root, *root)]
        return root

    return read


def outcomes(suite):
    return {case.name.split()[0]: [type(r).__name__ for r in case.result] for case in suite}


def without_repeats(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def bencher(text):
    benchmarks = {}
    for name, (variant,) in json.loads(text, object_pairs_hook=without_repeats).items():
        assert set(variant) == {"measures"}
        measures = benchmarks[name] = variant["measures"]
        assert 0 < len(name.encode()) <= 1024
        for slug, metric in measures.items():
            assert slug.replace("-", "").isalnum()
            assert set(metric) in ({"value"}, {"value", "lower_value", "upper_value"})
            value = metric["value"]
            assert metric.get("lower_value", 0) <= value <= metric.get("upper_value", math.inf)
    return benchmarks


def github(text):
    entries = json.loads(text)
    for entry in entries:
        assert math.isfinite(entry["value"])
        texts = {key for key, value in entry.items() if isinstance(value, str)}
        assert {"name", "unit"} <= texts == set(entry) - {"value"}
        assert texts <= {"name", "unit", "range", "extra"}
    return without_repeats([(entry["name"], entry) for entry in entries])


def shown(runner, form, *paths):
    return runner("show", *paths, "--output-format", form).out


def test_junit_agrees_with_the_exit_code(runner, junit):
    model = models.identity(models.value("x", ["n", 4]))
    (path,) = runner(model, "--iterations", 20, "--tag", "commit=3f2a").saved
    for flags, code, gate in (
        (("--max-p99", "1s", "--lenient"), 0, ["Skipped"]),  # 20 samples cannot settle it.
        (("--max-p99", "1s"), 3, ["Failure"]),
        (("--max-p99", "0.001us"), 3, ["Failure"]),
    ):
        (suite,) = junit(runner("show", path, *flags, "--output-format", "junit", code=code).out)
        assert outcomes(suite) == {"runs": [], "--max-p99": gate}
    properties = {one.name: one.value for one in suite.properties()}
    assert float(properties["p50_ms"]) == json.loads(path.read_text())["latency"]["p50_ms"]
    assert properties["tag:commit"] == "3f2a"
    live = runner(model, "--dim", "n=8", "--max-p50", "1s", "--output-format", "junit")
    assert [outcomes(suite) for suite in junit(live.out)] == [{"runs": [], "--max-p50": []}]


def test_junit_of_released_reports(runner, junit):
    suites = list(junit(shown(runner, "junit", *ALL_RELEASED)))
    assert len({suite.name for suite in suites}) == len(ALL_RELEASED)
    for suite, path in zip(suites, ALL_RELEASED):
        report = released(path.stem)
        assert (suite.errors > 0) == (report["status"] != "ok")
        assert suite.failures == len(report["gate_failures"])


def test_trackers_get_their_own_units(runner):
    report, path = released(), RELEASED / "run.json"
    latency, memory = report["latency"], report["memory"]
    need = memory["weights"]["pss_bytes"] + memory["working_set"]["peak_bytes"]
    ((name, measures),) = bencher(shown(runner, "bencher", path)).items()
    keys = {"value": "p50_ms", "lower_value": "p50_low_ms", "upper_value": "p50_high_ms"}
    assert measures["latency"] == {ours: round(latency[key] * 1e6) for ours, key in keys.items()}
    assert measures["memory-bytes"] == {"value": need}
    entries = github(shown(runner, "github-benchmark", path))
    assert {name: (entry["value"], entry["unit"]) for name, entry in entries.items()} == {
        f"{name}: p50": (pytest.approx(latency["p50_ms"]), "ms"),
        f"{name}: memory": (pytest.approx(need / MIB, abs=1e-6), "MiB"),
    }


def test_less_is_better_for_every_entry_of_the_action(runner):
    labelled = (*classifiers.archive(), "--labels", "labels")
    live = runner("accuracy", *classifiers.pair(), *labelled, "--output-format", "github-benchmark")
    score = live.report["cases"][1]["score"]["value"]
    wrong = github(live.out)["exact: coarse.onnx: wrong answers"]
    assert (wrong["value"], wrong["unit"]) == (pytest.approx(100 - 100 * score), "%")
    measures = bencher(shown(runner, "bencher", *live.saved))["exact: coarse.onnx"]
    assert measures["score"]["value"] == score


def test_trackers_get_no_figure_of_a_failed_or_emulated_run(runner):
    everything = bencher(shown(runner, "bencher", *ALL_RELEASED))
    assert len(github(shown(runner, "github-benchmark", *ALL_RELEASED))) > len(everything) > 10
    crashed = runner("show", RELEASED / "run-crashed.json", "--output-format", "bencher")
    assert bencher(crashed.out) == {}
    assert "FAILED. It is left out" in crashed.err
    report = released()
    report["warnings"] = [{"code": "emulated", "message": "qemu"}]
    Path("emulated.json").write_text(json.dumps(report))
    (entry,) = github(shown(runner, "github-benchmark", "emulated.json")).values()
    assert (entry["unit"], entry["extra"]) == ("MiB", "EMULATED")


def test_names_stay_text_and_apart(runner, junit):
    report = released("compare")
    for place, case in enumerate(report["cases"]):
        case["label"] = f"{MARKUP}{ESCAPE}]]>\uffff{'é' * 600}{place}{'é' * 600}"
    Path("r.json").write_text(json.dumps(report))
    (suite,) = junit(shown(runner, "junit", "r.json"))
    assert sum(MARKUP in case.name for case in suite) == len(report["cases"])
    assert len(bencher(shown(runner, "bencher", "r.json"))) == len(report["cases"])
