"""A baseline holds a model's answers to given data."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.program.accuracy import classifiers as c
from tests.program.accuracy.detectors import detector, scene
from tests.program.suite.files import benchmark, flowing, write

GATED = ('data = "data.npz"', 'max_p50 = "10s"')


def answer_gates(result):
    gates = result.report["gates"]
    return [gate["outcome"] for gate in gates if gate["flag"].startswith("--min-agreement")]


def saved_baseline(runner, *lines):
    write("[defaults]\nrepeat = 1\n", benchmark("net", "model.onnx", *lines))
    return "suite", "suite.toml", "--baseline", runner("suite", "suite.toml").saved[0]


@pytest.mark.parametrize("output", ["logits", "embedding", "coords"])
def test_a_broken_model_does_not_pass_in_place_of_a_sound_one(runner, output):
    c.archive()
    c.linear("model.onnx", c.EXACT, names=("x", output))
    command = saved_baseline(runner, *GATED)
    assert answer_gates(runner(*command)) == ["passed"]
    c.linear("model.onnx", c.EXACT * (1 + 1e-6), names=("x", output))
    assert answer_gates(runner(*command)) == ["passed"]
    c.linear("model.onnx", c.EXACT[::-1].copy(), names=("x", output))
    broken = runner(*command, code=3)
    assert answer_gates(broken) == ["failed"]
    assert "of its answers" in broken.report["conclusion"]


def test_the_share_is_numpys_and_the_limit_is_the_users(runner):
    c.archive()
    c.linear("model.onnx", c.EXACT)
    command = saved_baseline(runner, 'data = "data.npz"', "iterations = 101")
    c.linear("model.onnx", c.COARSE)
    kept = ((c.X @ c.EXACT).argmax(1) == (c.X @ c.COARSE).argmax(1)).mean()
    ungated = runner(*command)
    assert ungated.report["benchmarks"][0]["change"]["answers"]["agreement"] == pytest.approx(kept)
    assert answer_gates(ungated) == []
    runner(*command, "--min-agreement", f"{kept * 100 - 1:.0f}%")
    runner(*command, "--min-agreement", f"{kept * 100 + 1:.0f}%", code=3)


def test_a_detector_that_loses_a_class_fails(runner):
    detector("model.onnx")
    command = saved_baseline(runner, f'data = "{scene()[1]}"', GATED[1])
    runner(*command)
    detector("model.onnx", gains=(1, 0, 1))
    assert "LOSES the class 'green'" in flowing(runner(*command, code=3).err)


def test_the_reference_of_an_evaluation_is_held_too(runner):
    c.archive()
    c.linear("model.onnx", c.EXACT)
    command = saved_baseline(runner, 'kind = "accuracy"', 'vary = "threads=1,2"', *GATED)
    runner(*command)
    c.linear("model.onnx", -c.EXACT)
    assert answer_gates(runner(*command, code=3)) == ["failed"]


def test_answers_that_cannot_be_compared_pass_no_gate_that_was_asked_for(runner):
    c.archive()
    c.linear("model.onnx", c.EXACT)
    command = (*saved_baseline(runner, *GATED), "--min-agreement", "90%")
    np.savez("data.npz", x=c.X + 1)
    assert "other data" in runner(*command, code=3).err
    assert answer_gates(runner(*command[:-2], code=3)) == ["not settled"]
    c.archive()
    path = Path(command[3])
    report = json.loads(path.read_bytes())
    report["benchmarks"][0]["saved_answers"][0]["samples"][0]["classes"] = "3,99999999999"
    path.write_text(json.dumps(report), encoding="utf-8")
    assert answer_gates(runner(*command, code=3)) == ["not settled"]
    del report["benchmarks"][0]["saved_answers"]
    path.write_text(json.dumps(report), encoding="utf-8")
    assert "holds no answers" in runner(*command, code=3).err
