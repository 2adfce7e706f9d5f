"""ort_runner.optimize(), with a model and samples in memory."""

import onnx

import ort_runner
from tests.program.optimize import scenes


def test_it_writes_a_faster_model_and_picks_again_from_the_result(monkeypatch):
    monkeypatch.setenv("ORT_RUNNER_HELPER_PYTHON", scenes.failing_helper())
    model, (points, labels) = onnx.load(scenes.classifier()), scenes.samples(60, 3)
    own = onnx.load(scenes.quantised())
    given = {"data": points, "labels": labels, "threads": 1, "time_budget": 90, "candidate": own}
    result = ort_runner.optimize(model, output="fast.onnx", **given)
    assert result.best.ratio < 1
    assert scenes.accuracy_of(result.best.path) > 0.9
    again = ort_runner.optimize(model, output="again.onnx", pick=1, from_=result, **given)
    assert again.best.recipe == result.frontier[0].recipe
    assert scenes.operators_of("again.onnx") == scenes.operators_of("int8.onnx")
