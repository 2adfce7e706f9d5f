"""A recording in memory, and every call's outputs, here and on the stand-in board."""

import pytest

import ort_runner
from tests.device.conftest import board  # noqa: F401
from tests.program.loops.test_whole_streams import assert_saved, chunks, listener, played


@pytest.mark.parametrize("is_remote", [False, True])
def test_every_calls_outputs_come_back(is_remote, board, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PATH", board.environment["PATH"])
    where = {"target": board.address, "source": "build"} if is_remote else {}
    model, recording = listener(), chunks(9)
    flags = {"stream": True, "inputs": {"x": recording}, "save_stream_outputs": "all.npz"}
    assert ort_runner.measure(model, **flags, **where).input_plan.data_sets == 9
    assert_saved(played(model, recording))


def test_a_bare_array_is_a_recording():
    model, recording = listener(), chunks(9)
    ort_runner.measure(model, stream=True, inputs=recording, save_stream_outputs="all.npz")
    assert_saved(played(model, recording))
    late = listener("late.onnx", fault=(7, 7, float("nan")))
    assert (
        "in sample 7"
        in ort_runner.accuracy(model, late, data=recording).cases[1].outputs[0].problem
    )
    with pytest.raises(ort_runner.UsageError, match="'memory'"):
        ort_runner.measure(model, inputs=recording)
