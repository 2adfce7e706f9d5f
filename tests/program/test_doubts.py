"""A comparison and a suite judge alike. tests/unit/analysis/doubts_test.cpp has every doubt."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.runner import as_if_quiet
from tests.program.suite.files import benchmark, flowing, write

BRIEF = ("--iterations", 6, "--threads", 1, "--repeat", 3)
EASY_GATE = ("--fail-if-slower", "100000%")
OLD = Path(__file__).with_name("released")


def edited(source, path, **system):
    report = json.loads(Path(source).read_bytes())
    report["system"] |= system
    Path(path).write_text(json.dumps(report))
    return path


def test_an_emulators_times_settle_no_comparison(runner):
    emulated = OLD / "7deef4a/run-emulated.json"
    result = runner("compare", emulated, emulated, *EASY_GATE, code=3)
    assert "emulator" in result.report["gate_failures"][0]
    lenient = runner("compare", emulated, emulated, *EASY_GATE, "--lenient")
    assert [gate["outcome"] for gate in lenient.report["gates"]] == ["not settled"]
    runner("show", *lenient.saved, "--strict", code=3)


@pytest.mark.parametrize(
    ("system", "code"), [({"cpu": "another"}, 3), ({"usable_cpus": 999}, 3), ({"os": "newer"}, 0)]
)
def test_the_same_machine_is_the_same_for_both(runner, system, code):
    runner(models.matmul(path="net.onnx"), *BRIEF, "--report", "here.json")
    there = edited(as_if_quiet("here.json"), "there.json", **system)
    compared = runner("compare", there, "here.json", *EASY_GATE, code=code)
    file = write(benchmark("net", "net.onnx"))
    suite = runner("suite", file, *BRIEF, *EASY_GATE, "--baseline", there, code=code)
    for result in (compared, suite):
        assert ("device_differs" in result.warnings) == (code == 3)
        assert all("another machine" in line for line in result.report["gate_failures"])


@pytest.mark.parametrize("folder", ["old", "new"])
def test_both_name_weights_that_changed_beside_the_same_graph(runner, folder):
    external = {"save_as_external_data": True, "location": "weights.bin"}
    runner(models.matmul(path="old/net.onnx", **external), *BRIEF, "--report", "old.json")
    if folder == "new":
        models.matmul(path="new/net.onnx", **external)
    weights = Path(folder, "weights.bin")
    weights.write_bytes((np.frombuffer(weights.read_bytes(), np.float32) * 2).tobytes())
    runner(f"{folder}/net.onnx", *BRIEF, "--report", "new.json")

    compared = runner("compare", "old.json", "new.json")
    assert "external_data_hash" in [one["setting"] for one in compared.report["differences"]]
    assert "external_data_hash" in compared.out
    file = write(benchmark("net", f"{folder}/net.onnx"))
    suite = runner("suite", file, *BRIEF, "--baseline", "old.json")
    assert "CHANGED: external_data_hash" in flowing(suite.out)


def test_a_history_names_the_weights_of_a_reference(runner):
    external = {"save_as_external_data": True, "location": "weights.bin"}
    pair = models.matmul(path="old/net.onnx", **external), models.matmul(path="new.onnx")
    runner("accuracy", *pair, "--report", "past/1.json")
    weights = Path("old/weights.bin")
    weights.write_bytes((np.frombuffer(weights.read_bytes(), np.float32) * 2).tobytes())
    runner("accuracy", *pair, "--report", "past/2.json")
    history = runner("history", "past", "--output-format", "json").out
    assert "hash of the reference's weights.bin" in history
