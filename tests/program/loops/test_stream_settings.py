"""Counts, flags and other single numbers that decide what a stream's calls do."""

import numpy as np
import pytest

from tests.program.graphs import BOOL, INT, Graph
from tests.program.loops import test_stream_state, test_whole_streams
from tests.program.loops.test_stream import ROW, WIDTH, saved, weights
from tests.program.loops.test_stream_state import CHUNK, FRAMES, GATE, POSITIONS
from tests.program.loops.test_whole_streams import chunks, folder_of

END = [1 << 40]


def counted_cache(room, is_clamped=True, is_returned=True):
    """Attends to as many of a fixed cache's newest entries as its count says."""
    g = Graph()
    x, cache = g.input("x", CHUNK), g.input("cache", [1, room, WIDTH])
    kept = g.Slice(g.Concat(cache, g.MatMul(x, weights(0)), axis=1), [-room], END, [1])
    count = g.Add(g.input("cache_len", [1], INT), [FRAMES])
    count = g.Min(count, [room]) if is_clamped else count
    keys = g.Slice(kept, g.Neg(count), END, [1])
    result = g.MatMul(g.Softmax(g.MatMul(x, g.Transpose(keys, perm=[0, 2, 1]))), keys)
    return saved(g, [(result, CHUNK), (kept, [1, room, WIDTH]), *[(count, [1], INT)] * is_returned])


@pytest.mark.parametrize("is_clamped", [True, False])
def test_a_counted_cache_is_full_before_the_timing(runner, is_clamped):
    model = counted_cache(50 * FRAMES, is_clamped)
    report = runner(model, *GATE, "--warmup", 1, "--iterations", 10).report
    assert len(report["latency"]["warmup_ms"]) == 50
    assert report["compute"]["macs"] == FRAMES * WIDTH * (WIDTH + 2 * 50 * FRAMES)
    assert "'cache_len'" in runner(model, *GATE, "--warmup", 0, code=3).warnings["state_grows"]


def test_a_counted_cache_that_takes_too_long_to_fill_settles_no_gate(runner):
    assert "state_grows" in runner(counted_cache(3000 * FRAMES), *GATE, code=3).warnings


def test_a_count_that_the_caller_keeps_is_that_of_a_full_cache(runner):
    runner(counted_cache(100, is_returned=False), *GATE, "--save-inputs", "inputs.npz")
    assert np.load("inputs.npz")["cache_len"] == 100


def test_a_position_in_the_state_is_no_count_of_entries(runner):
    g = Graph()
    at = g.input("at", [1], INT)
    end = g.Add(at, [FRAMES])
    result = g.Add(g.input("x", CHUNK), g.Slice(weights(0, POSITIONS, WIDTH), at, end, [0]))
    model = saved(g, [(result, CHUNK), (end, [1], INT)])
    report = runner(model, *GATE, "--warmup", 1, "--iterations", 10).report
    assert len(report["latency"]["warmup_ms"]) == 1


def test_a_cache_that_outlasts_the_positions_settles_no_gate(runner):
    flags = ("--value", f"b={POSITIONS + 4 * FRAMES}", "--iterations", 10)
    result = runner(test_stream_state.stated_listener(), *GATE, *flags, code=3)
    assert "starts over" in result.warnings["state_grows"]


def test_a_number_that_picks_a_run_of_rows_is_a_position(runner):
    g = Graph()
    rows = g.Add(g.input("t", [1], INT), np.arange(FRAMES))
    heard = g.Add(g.input("x", CHUNK), g.Gather(weights(0, POSITIONS, WIDTH), rows))
    state = g.Tanh(g.Add(heard, g.MatMul(g.input("h", CHUNK), weights(1))))
    model = saved(g, [(g.MatMul(state, weights(2)), CHUNK), (state, CHUNK)])
    assert f"and {FRAMES} more in each call" in " ".join(runner(model, *GATE).out.split())


def reset_by_branch(g, state):
    fresh, kept = Graph("fresh"), Graph("kept")
    branches = {
        "then_branch": fresh.subgraph(fresh.Identity(np.zeros(ROW))),
        "else_branch": kept.subgraph(kept.Identity(state)),
    }
    return g.If(g.input("flag", [], BOOL), **branches)


# Each with the value of its flag that resets the state.
RESETS = {
    "If": (reset_by_branch, 1),
    "Where": (lambda g, h: g.Where(g.input("flag", [1, 1], BOOL), 0.0, h), 1),
    "Where not": (lambda g, h: g.Where(g.input("flag", [1, 1], BOOL), h, 0.0), 0),
    "Mul": (lambda g, h: g.Mul(h, g.Sub(1.0, g.input("flag", [1, 1]))), 1),
    "Sub": (lambda g, h: g.Sub(h, g.Mul(h, g.input("flag", [1, 1]))), 1),
}


@pytest.mark.parametrize("form", RESETS)
def test_a_flag_that_resets_the_state_is_off_or_settles_no_gate(runner, form):
    reset, resetting = RESETS[form]
    g = Graph()
    heard = g.MatMul(g.input("x", ROW), weights(0))
    state = g.Tanh(g.Add(heard, g.MatMul(reset(g, g.input("h", ROW)), weights(1))))
    model = saved(g, [(g.MatMul(state, weights(2, WIDTH, 3)), [1, 3]), (state, ROW)])
    runner(model, *GATE, "--save-inputs", "in.npz")
    with np.load("in.npz") as given:
        assert given["flag"].item() != resetting
    result = runner(model, *GATE, "--value", f"flag={resetting}", code=3)
    assert "'h'" in result.warnings["state_frozen"]


def resized(g, picture, ratio):
    return g.Resize(picture, "", g.Concat([1.0, 1.0], ratio, ratio, axis=0))


SIZINGS = {
    "divisor": (lambda g, x: resized(g, x, g.Div([1.0], g.input("n", [1]))), [600, 800]),
    "reciprocal": (lambda g, x: resized(g, x, g.Reciprocal(g.input("n", [1]))), [600, 800]),
    "side": (
        lambda g, x: g.Resize(x, "", "", g.Concat([1, 1], g.input("n", [1], INT), "n", axis=0)),
        [512, 512],
    ),
    "step": (lambda g, x: g.Slice(x, [0], END, [3], g.input("n", [1], INT)), [600, 800]),
}


@pytest.mark.parametrize("form", SIZINGS)
def test_a_number_that_sets_a_shape_is_a_plausible_guess(runner, form):
    sized, size = SIZINGS[form]
    g = Graph()
    model = g.save(sized(g, g.input("picture", [1, 1, 600, 800])))
    gate = (model, "--max-p50", "10s", "--iterations", 10)
    result = runner(*gate, code=3)
    assert result.report["outputs"][0]["shape"][2:] == size
    assert "--value n=" in result.warnings["guessed_dims"]
    runner(*gate, "--value", "n=4")


def test_a_number_that_only_moves_a_slice_is_no_guess(runner):
    g = Graph()
    at = g.input("n", [1], INT)
    rows = g.Slice(weights(0, POSITIONS, WIDTH), at, g.Add(at, [FRAMES]), [0])
    runner(g.save(g.Add(g.input("x", CHUNK), rows)), "--max-p50", "10s", "--iterations", 10)


def test_a_state_that_the_data_holds_still_settles_no_gate(runner):
    pair = (test_whole_streams.listener(), test_whole_streams.listener("b.onnx", fault=(9, 9, 5.0)))
    flags = ("accuracy", *pair, "--data", "r.npz", "--min-sqnr", 20)
    ages = np.arange(5, dtype="f")[:, None]
    np.savez("r.npz", x=chunks(5), memory=np.zeros((5, WIDTH), "f"), age=ages)
    result = runner(*flags, code=3)
    assert "same 'memory'." in " ".join((result.out + result.err).split())
    runner(*flags, "--single-call")
    np.savez("r.npz", x=chunks(5), memory=weights(0, 5, WIDTH).astype("f"), age=ages)
    result = runner(*flags)
    assert "comes from the data" in " ".join((result.out + result.err).split())


def test_a_worst_sample_is_named_by_its_place_in_its_recording(runner):
    pair = (test_whole_streams.listener(), test_whole_streams.listener("b.onnx", fault=(6, 6, 5.0)))
    result = runner("accuracy", *pair, "--data", folder_of(chunks(4), chunks(9, 1)))
    worst = result.report["cases"][1]["worst_samples"][0]
    assert (worst["sample"], worst["chunk"]) == (10, 6)
    assert "1.npz, chunk 6" in result.out


def test_nan_on_both_sides_settles_no_match(runner):
    pair = [
        test_whole_streams.listener(name, fault=(5, 99, np.nan)) for name in ("a.onnx", "b.onnx")
    ]
    flags = ("--stream", "--fail-on-mismatch", *test_whole_streams.BRIEF)
    text = " ".join(runner("compare", *pair, *flags, code=3).out.split())
    assert "not settled --fail-on-mismatch" in text
    assert "has NaN or infinity" in text
