"""Finding a streaming model's state, feeding it back, and keeping up with its media."""

import numpy as np
import onnxruntime
import pytest

from tests.program import models
from tests.program.graphs import INT, Graph
from tests.program.loops.decoders import disguised

WIDTH = 8
ROW = [1, WIDTH]


def weights(seed, *shape):
    return np.random.default_rng(seed).normal(0, 0.4, shape or (WIDTH, WIDTH))


def saved(g, outputs):
    return models.save(g.nodes, g.inputs, [models.value(*each) for each in outputs], g.weights)


def lstm():
    g = Graph()
    shape = [1, 1, WIDTH]
    ends = [g.input(name, shape) for name in "xhc"]
    gates = [weights(seed, 1, 4 * WIDTH, WIDTH) for seed in (0, 1)]
    y, h, c = g.LSTM(ends[0], *gates, "", "", *ends[1:], hidden_size=WIDTH, outputs=3)
    return saved(g, [(g.Squeeze(y, [0]), shape), (h, shape), (c, shape)]), {h: "h", c: "c"}


def stacked_cells(features=5):
    """The second state also depends on the first one's input, and all four have one shape."""
    g = Graph()
    x, states = g.input("x", [1, features]), {}
    for seed, name in enumerate("ab"):
        recalled = g.MatMul(g.input(name, ROW), weights(seed + 10))
        x = g.Tanh(g.Add(g.MatMul(x, weights(seed, WIDTH if seed else features, WIDTH)), recalled))
        states[x] = name
    result = g.MatMul(x, weights(20))
    return saved(g, [(name, ROW) for name in (result, *states)]), states


def causal_convolutions():
    g = Graph()
    shape = [1, WIDTH, 2]
    x, states = g.input("x", shape), {}
    for seed, name in enumerate("ab"):
        window = g.Concat(g.input(name, shape), x, axis=2)
        states[g.Slice(window, [-2], [4], [2])] = name
        x = g.Tanh(g.Conv(window, weights(seed, WIDTH, WIDTH, 3)))
    return saved(g, [(name, shape) for name in (x, *states)]), states


def counter():
    g = Graph()
    count = g.input("count", [1], INT)
    result = g.Add(g.MatMul(g.input("x", ROW), weights(0)), g.Cast(count, to=models.FLOAT))
    counted = g.Add(count, [1])
    return saved(g, [(result, ROW), (counted, [1], INT)]), {counted: "count"}


def looped_in_python(model, states, chunks):
    session = onnxruntime.InferenceSession(model)
    feed = {
        each.name: np.zeros(each.shape, "f" if "float" in each.type else np.int64)
        for each in session.get_inputs()
    }
    for chunk in chunks:
        names = [each.name for each in session.get_outputs()]
        outputs = dict(zip(names, session.run(None, feed | chunk)))
        feed |= {taken: outputs[made] for made, taken in states.items()}
    return outputs


def assert_saved(expected):
    with np.load("out.npz") as outputs:
        assert set(outputs) == set(expected)
        for name, array in expected.items():
            np.testing.assert_allclose(outputs[name], array, atol=1e-5)


@pytest.mark.parametrize("make", [lstm, stacked_cells, causal_convolutions, counter])
def test_state_is_found_without_names_and_fed_back(runner, make):
    model, states = make()
    names = disguised(model)
    states = {names[made]: names[taken] for made, taken in states.items()}
    files = ("--save-inputs", "in.npz", "--save-outputs", "out.npz")
    result = runner(model, "--stream", "--warmup", 1, "--iterations", 3, *files)
    assert {one["output"]: one["input"] for one in result.report["states"]} == states
    assert all(one["reason"] for one in result.report["states"])
    with np.load("in.npz") as chunk:
        assert_saved(looped_in_python(model, states, [dict(chunk)] * 4))
    assert "--stream" in runner(model, "--iterations", 1).warnings["one_call"]


@pytest.mark.parametrize("engine", ["ort", "tract"])
def test_data_sets_are_a_streams_chunks_in_order(runner, engine):
    model, states = stacked_cells()
    chunks = [{"x": weights(seed, 1, 5).astype("f")} for seed in range(3)]
    flags = ["--engine", engine, "--warmup", 0, "--iterations", 3, "--save-outputs", "out.npz"]
    for at, chunk in enumerate(chunks):
        np.savez(f"chunk{at}.npz", **chunk)
        flags += ["--inputs", f"chunk{at}.npz"]
    runner(model, "--stream", *flags)
    assert_saved(looped_in_python(model, states, chunks))


def test_where_data_and_state_look_alike_the_output_says_that_it_guessed(runner):
    model, _ = stacked_cells(features=WIDTH)
    disguised(model)
    assert "--state" in runner(model, "--stream", "--iterations", 1).warnings["guessed_wiring"]
    model, states = stacked_cells(features=WIDTH)
    found = runner(model, "--stream", "--iterations", 1).report["states"]
    assert {one["output"]: one["input"] for one in found} == states


def image_filter():
    g = Graph()
    shape = [1, 3, 8, 8]
    x = g.input("x", shape)
    noise = g.Conv(x, weights(0, 3, 3, 3, 3), pads=[1] * 4)
    return saved(g, [(g.Sub(x, g.Mul(noise, g.input("strength", [1]))), shape)])


def two_channels():
    g = Graph()
    results = [g.Tanh(g.MatMul(g.input(name, ROW), weights(0))) for name in ("left", "right")]
    return saved(g, [(name, ROW) for name in results])


def echo_canceller():
    g = Graph()
    echo = g.MatMul(g.input("far", ROW), weights(0))
    clean = g.Sub(g.input("near", ROW), echo)
    return saved(g, [(clean, ROW), (g.MatMul(clean, weights(1, WIDTH, 1)), [1, 1])])


def denoiser_with_its_noise():
    g = Graph()
    shape = [1, 3, 8, 8]
    both = g.Concat(g.input("x", shape), g.input("sigma", [1, 1, 8, 8]), axis=1)
    noise = g.Conv(both, weights(0, 3, 4, 3, 3), pads=[1] * 4)
    return saved(g, [(g.Sub("x", noise), shape), (noise, shape)])


def masked_encoder():
    g = Graph()
    shape = [1, 4, WIDTH]
    kept = g.Mul(g.input("x", shape), g.input("mask", [1, 4, 1]))
    hidden = g.Add("x", g.MatMul(kept, weights(0)))
    return saved(g, [(hidden, shape), (g.MatMul(g.Gather(hidden, 0, axis=1), weights(1)), ROW)])


@pytest.mark.parametrize(
    "make",
    [
        models.relu,
        image_filter,
        two_channels,
        echo_canceller,
        denoiser_with_its_noise,
        masked_encoder,
    ],
)
def test_a_filter_has_no_state(runner, make):
    model = make()
    assert "--state" in runner(model, "--stream", code=2).err
    assert "one_call" not in runner(model, "--iterations", 1).warnings


def test_state_can_be_named_or_taken_away(runner):
    flags = ("--stream", "--iterations", 2, "--state")
    (state,) = runner(two_channels(), *flags, "vTanh3_0=right").report["states"]
    assert state == {"output": "vTanh3_0", "input": "right", "reason": "given by --state"}
    model, states = stacked_cells()
    first, second = states
    (state,) = runner(model, *flags, f"{first}=none").report["states"]
    assert state["output"] == second


def test_the_real_time_factor_is_time_taken_over_media(runner):
    model, _ = lstm()
    assert runner(model, "--stream").report["real_time"]["factor"] is None
    report = runner(model, "--stream", "--chunk", "32ms").report
    real_time, latency = report["real_time"], report["latency"]
    assert real_time["media_ms"] == 32
    assert real_time["factor"] == pytest.approx(latency["mean_ms"] / 32)
    assert real_time["p99_factor"] == pytest.approx(latency["p99_ms"] / 32)
    assert "--chunk" in runner(model, "--stream", "--max-real-time-factor", 1, code=2).err


def test_a_paced_stream_counts_its_missed_deadlines(runner):
    paced = (lstm()[0], "--stream", "--paced", "--iterations", 5, "--max-missed", "0%", "--chunk")
    assert runner(*paced, "200ms").report["pacing"]["missed_deadlines"] == 0
    assert runner(*paced, "1us", code=3).report["real_time"]["late_calls"] == 5


def test_streams_are_compared_and_profiled(runner):
    model, _ = stacked_cells()
    flags = ("--stream", "--iterations", 5)
    compared = runner("compare", model, "--vary", "threads=1,2", "--repeat", 1, *flags)
    assert compared.report["cases"][1]["outputs_match"] is True
    operators = runner(model, *flags, "--profile").report["profile"]["operators"]
    assert "MatMul" in {row["operator"] for row in operators}


def test_an_axis_that_the_state_has_too_is_the_batch(runner):
    g = Graph()
    frames = g.ReduceMean(g.input("x", ["N", 45, 80]), axes=[1], keepdims=0)
    state = g.Tanh(g.Add(g.MatMul(frames, weights(0, 80, WIDTH)), g.input("state", ["N", WIDTH])))
    model = saved(g, [(g.MatMul(state, weights(1)), ["N", WIDTH]), (state, ["N", WIDTH])])
    assert runner(model, "--stream", "--iterations", 1).report["inputs"][0]["shape"] == [1, 45, 80]


def test_a_state_without_bound_settles_no_gate(runner):
    g = Graph()
    kept = g.Concat(g.input("past", [1, "seen", WIDTH]), g.input("x", [1, 1, WIDTH]), axis=1)
    scores = g.MatMul("x", g.Transpose(kept, perm=[0, 2, 1]))
    result = g.MatMul(g.Softmax(scores), kept)
    model = saved(g, [(result, [1, 1, WIDTH]), (kept, [1, "seen + 1", WIDTH])])
    gate = ("--stream", "--chunk", "10s", "--max-real-time-factor", 1, "--strict")
    assert "state_grows" in runner(model, *gate, code=3).warnings
    runner(lstm()[0], *gate)


def test_a_chunk_is_of_one_size_that_the_user_gave(runner):
    g = Graph()
    frames = g.ReduceMean(g.input("x", [1, "frames", 5]), axes=[1], keepdims=0)
    state = g.Tanh(
        g.Add(g.MatMul(frames, weights(0, 5, WIDTH)), g.MatMul(g.input("state", ROW), weights(2)))
    )
    model = saved(g, [(g.MatMul(state, weights(1)), ROW), (state, ROW)])
    gate = (model, "--stream", "--chunk", "2s", "--max-real-time-factor", 1, "--strict")
    assert "chunk_size_not_given" in runner(*gate, code=3).warnings
    runner(*gate, "--dim", "frames=200")
    for length in (10, 200):
        np.savez(f"{length}.npz", x=np.ones((1, length, 5), "f"))
    runner(*gate, "--inputs", "200.npz")
    assert "one length" in runner(*gate, "--inputs", "10.npz", "--inputs", "200.npz", code=2).err


def test_a_few_features_are_not_counted_as_audio(runner):
    result = runner(stacked_cells()[0], "--stream", "--sample-rate", 16000, code=2)
    assert "short, fixed size" in result.err
