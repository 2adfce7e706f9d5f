"""A call without keywords does what the command does without flags."""

import pytest

import ort_runner
from tests.program import models
from tests.program.loops import decoders


def unsettled(**keywords):
    model = models.identity(models.value("x", ["batch", 4]))
    return ort_runner.measure(model, dim={"bach": 2}, max_p50="10s", **keywords)


@pytest.mark.parametrize("keywords", [{}, {"strict": True}, {"strict": None}, {"lenient": False}])
def test_an_unsettled_gate_raises(keywords):
    with pytest.raises(ort_runner.GateError, match="--max-p50"):
        unsettled(**keywords)


@pytest.mark.parametrize(
    "keywords", [{"strict": False}, {"lenient": True}, {"strict": False, "lenient": True}]
)
def test_unless_the_call_is_lenient(keywords):
    assert unsettled(**keywords).gates[0].outcome == "not settled"


def test_a_saved_report_is_judged_only_on_request():
    saved = unsettled(lenient=True).save("saved.json")
    assert ort_runner.load(saved).status == ort_runner.load(saved, strict=False).status == "ok"
    assert ort_runner.load(saved, max_p50="5s", strict=False).gates[0].outcome == "not settled"
    with pytest.raises(ort_runner.GateError):
        ort_runner.load(saved, strict=True)
    assert ort_runner.load(ort_runner.measure(models.relu()), strict=False).gates == []


def test_a_language_model_generates_unless_one_call_is_asked_for():
    model = decoders.growing()
    assert ort_runner.measure(model, iterations=1).to_dict().get("generation")
    assert not ort_runner.measure(model, iterations=1, single_call=True).to_dict().get("generation")
