"""A stream's counters and caches, and the states that settle no gate."""

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.program.graphs import BOOL, INT, Graph
from tests.program.loops.test_stream import ROW, WIDTH, saved, stacked_cells, weights

FRAMES, POSITIONS = 5, 200
CHUNK = [1, FRAMES, WIDTH]
GATE = ("--stream", "--max-p50", "10s")


def listener(masked=False, **metadata):
    """Its caller says where the chunk starts, and how many keys to keep."""
    g = Graph()
    x, past = g.input("x", CHUNK), g.input("past", [1, "seen", WIDTH])
    at, keep = g.input("a", [1], INT), g.input("b", [1], INT)
    joined = g.Concat(past, g.MatMul(x, weights(0)), axis=1)
    first = g.Sub(at, g.size(past, 1))
    keys = g.Add(joined, g.Slice(weights(1, POSITIONS, WIDTH), first, g.Add(at, FRAMES), [0]))
    scores = g.MatMul(x, g.Transpose(keys, perm=[0, 2, 1]))
    if masked:
        scores = g.Where(g.input("att_mask", [1, 1, "all"], BOOL), scores, -1e9)
    result = g.MatMul(g.Softmax(scores), joined)
    start = g.Max(g.Sub(g.size(joined, 1), keep), 0)
    kept = g.Slice(joined, start, [1 << 40], [1])
    path = saved(g, [(result, CHUNK), (kept, [1, "seen", WIDTH])])
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    onnx.save(model, path)
    return path


def stated_listener():
    return listener(chunk_size=FRAMES, left_chunks=6)


def kept_length(result):
    return result.report["outputs"][1]["shape"][1]


def test_a_position_counts_on_and_a_cache_is_full_before_the_timing(runner):
    model = stated_listener()
    files = ("--save-inputs", "in.npz", "--save-outputs", "out.npz")
    result = runner(model, *GATE, "--warmup", 1, "--iterations", 10, *files)
    assert len(result.report["latency"]["warmup_ms"]) == 6 + 1
    assert result.report["compute"]["macs"] == FRAMES * WIDTH * (WIDTH + 2 * (30 + FRAMES))
    session, past = onnxruntime.InferenceSession(model), np.zeros((1, 0, WIDTH), "f")
    with np.load("in.npz") as given, np.load("out.npz") as outputs:
        for call in range(17):
            kept = {"past": past, "a": np.array([call * FRAMES]), "b": np.array([30])}
            expected, past = session.run(None, {"x": given["x"], **kept})
        np.testing.assert_allclose(outputs[session.get_outputs()[0].name], expected, atol=1e-5)


def test_a_position_goes_back_before_its_table_ends_and_the_cache_stays_full(runner):
    assert kept_length(runner(stated_listener(), *GATE, "--iterations", 3 * POSITIONS)) == 30


def test_a_recording_needs_no_arrays_for_what_the_caller_keeps(runner):
    model = stated_listener()
    for at in range(2):
        np.savez(f"{at}.npz", x=weights(at, *CHUNK).astype("f"))
    assert kept_length(runner(model, *GATE, "--inputs", "0.npz", "--inputs", "1.npz")) == 30
    assert kept_length(runner(model, *GATE, "--inputs", "0.npz", "--value", "b=7")) == 7


def test_a_cache_under_a_mask_starts_full_and_takes_the_first_positions(runner):
    result = runner(listener(masked=True, chunk_size=FRAMES, left_chunks=6), *GATE)
    inputs = {one["name"]: one for one in result.report["inputs"]}
    assert inputs["att_mask"]["shape"] == [1, 1, 30 + FRAMES]
    assert "30: the stream's position" in result.out


def test_a_cache_size_that_nothing_states_is_a_guess(runner):
    model = listener()
    assert "'b'" in runner(model, *GATE, code=3).warnings["guessed_dims"]
    assert kept_length(runner(model, *GATE, "--value", "b=12")) == 12


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--value", "b=0"], "state_empty"),
        (["--warmup", 0], "state_grows"),
        (["--value", "b=1000000"], "state_grows"),
        (["--value", "x=0"], "state_frozen"),
    ],
)
def test_a_state_that_is_empty_filling_or_frozen_settles_no_gate(runner, flags, code):
    result = runner(stated_listener(), *GATE, *flags, code=3)
    assert {one for one in result.warnings if one.startswith("state_")} == {code}


def test_a_single_call_from_zeros_is_not_a_frozen_state(runner):
    result = runner(stacked_cells()[0], "--stream", "--warmup", 0, "--iterations", 1)
    assert "state_frozen" not in result.warnings


def test_a_state_that_is_not_fed_back_settles_no_gate(runner):
    model, states = stacked_cells()
    result = runner(model, *GATE, "--state", f"{next(iter(states))}=none", code=3)
    assert "'a'" in result.warnings["state_frozen"]


def test_a_speaker_is_not_taken_for_a_position(runner):
    g = Graph()
    x = g.Add(g.input("x", [1, 5]), g.Gather(weights(3, 20, 5), g.input("who", [1], INT)))
    recalled = g.MatMul(g.input("state", ROW), weights(2))
    state = g.Tanh(g.Add(g.MatMul(x, weights(0, 5, WIDTH)), recalled))
    model = saved(g, [(g.MatMul(state, weights(1)), ROW), (state, ROW)])
    runner(model, *GATE, "--value", "who=19")


@pytest.mark.parametrize(
    ("name", "size"), [("downsample_ratio", [256, 512]), ("factor", [1024, 2048])]
)
def test_a_ratio_that_sets_the_work_is_a_plausible_guess(runner, name, size):
    g = Graph()
    picture, ratio = g.input("picture", [1, 1, 1024, 2048]), g.input(name, [1])
    model = g.save(g.Resize(picture, "", g.Concat([1.0, 1.0], ratio, ratio, axis=0)))
    gate = (model, "--max-p50", "10s", "--iterations", 10)
    result = runner(*gate, code=3)
    assert result.report["outputs"][0]["shape"][2:] == size
    assert f"--value {name}=" in result.warnings["guessed_dims"]
    runner(*gate, "--value", f"{name}=0.125")


def test_a_video_stream_works_at_its_guessed_ratio(runner):
    g = Graph()
    frame, ratio = g.input("src", [1, 1, 1024, 1024]), g.input("downsample_ratio", [1])
    small = g.Resize(frame, "", g.Concat([1.0, 1.0], ratio, ratio, axis=0))
    last = g.Expand(g.input("r1i", ["n", "c", "h", "w"]), g.Shape(small))
    gate = g.Sigmoid(g.Conv(g.Concat(small, last, axis=1), weights(0, 1, 2, 1, 1)))
    state = g.Add(g.Mul(gate, last), g.Mul(g.Sub(1.0, gate), small))
    matte = g.Conv(state, weights(1, 1, 1, 1, 1))
    model = saved(g, [(matte, ["n", 1, "y", "x"]), (state, ["n", "c", "y", "x"])])
    result = runner(model, *GATE, "--iterations", 10, code=3)
    assert result.report["outputs"][1]["shape"] == [1, 1, 512, 512]
    assert "downsample_ratio" in result.warnings["guessed_dims"]
    runner(model, *GATE, "--iterations", 10, "--value", "downsample_ratio=0.25")
