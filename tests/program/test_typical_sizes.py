"""The role of each open axis: its typical size, and the notes about sizes."""

import numpy as np
import pytest

from tests.program import models
from tests.program.graphs import BOOL, INT, SMALLEST, Graph, derived, fed, filled, shapes
from tests.program.test_derived_sizes import TOTALS, decoder, hidden, unet

TYPICAL = "--sizes", "typical"
SIZE_CODES = {"toy_size", "default_dims", "guessed_dims", "typical_sizes"}


def notes(result):
    return set(result.warnings) & SIZE_CODES


def conv(g, x, channels=3):
    return g.Conv(x, filled(2, channels, 3, 3), strides=[2, 2], pads=[1] * 4)


def lstm(g, x, width):
    return g.LSTM(x, filled(1, 8, width), filled(1, 8, 2), hidden_size=2)


def text_line(g, x):
    return g.Squeeze(g.Conv(x, filled(2, 3, 32, 4), strides=[32, 4]), [2])


def hop_exactly(g, x):
    hops = g.Reshape(g.Slice(x, [240], [2**62], [1]), [0, -1, 160])
    return g.Add(g.ReduceSum(hops), g.ReduceSum(g.Conv(g.Unsqueeze(x, [1]), filled(1, 1, 400))))


def with_positions(g, ids):
    positions = g.Gather(filled(77, 4), g.Range(0, g.size(ids, 1), 1))
    return g.Add(g.Gather(filled(9, 4), ids), positions)


def attend(g, x, swap=(1, 0)):
    return g.MatMul(g.Softmax(g.MatMul(x, g.Transpose(x, perm=swap))), x)


def attend_sequence_first(g, x):
    """With four heads folded into the batch, as PyTorch's MultiheadAttention does it."""
    shape = g.Shape(x)
    folded = g.Concat(g.Gather(shape, [0]), g.Mul(g.Gather(shape, [1]), [4]), [64], axis=0)
    heads = g.Reshape(g.MatMul(x, filled(256, 256)), folded)
    return attend(g, g.Transpose(heads, perm=[1, 0, 2]), (0, 2, 1))


# No name helps: the graph alone tells the role.
FLOAT_ROLES = {
    "image": ([None, 3, None, None], conv, [1, 3, 512, 512]),
    "open_colours": ([None] * 4, conv, [1, 3, 512, 512]),
    "colours_last": (
        [None, None, None, 3],
        lambda g, x: conv(g, g.Transpose(x, perm=[0, 3, 1, 2])),
        [1, 512, 512, 3],
    ),
    "classifier": (
        [None, 3, None, None],
        lambda g, x: g.GlobalAveragePool(conv(g, x)),
        [1, 3, 224, 224],
    ),
    "pooled_on_the_way": (
        [None, 3, None, None],
        lambda g, x: g.Mul(g.GlobalAveragePool(y := conv(g, x)), y),
        [1, 3, 512, 512],
    ),
    "patches": (
        [None, 3, None, None],
        lambda g, x: g.Conv(x, filled(2, 3, 14, 14), strides=[14, 14]),
        [1, 3, 224, 224],
    ),
    "latent": ([None, 4, None, None], lambda g, x: conv(g, x, 4), [1, 4, 64, 64]),
    "text_line": ([None, 3, "?", "?"], text_line, [1, 3, 56, 512]),
    "audio": (
        [None, None],
        lambda g, x: g.Conv(g.Unsqueeze(x, [1]), filled(2, 1, 10), strides=[5]),
        [1, 160_000],
    ),
    "transform": (
        [None, None],
        lambda g, x: g.STFT(g.Unsqueeze(x, [2]), 160, filled(400)),
        [1, 160_000],
    ),
    "whole_hops": ([None, None], hop_exactly, [1, 160_080]),
    "bands": ([None, 80, None], lambda g, x: g.Conv(x, filled(2, 80, 3)), [1, 80, 500]),
    "spectrogram": ([None, 1, 64, None], lambda g, x: conv(g, x, 1), [1, 1, 64, 500]),
    "embeddings": ([None, None, 384], lambda g, x: g.MatMul(x, filled(384, 2)), [1, 128, 384]),
    "time_first": ([None, None, 40], lambda g, x: lstm(g, x, 40), [500, 1, 40]),
    "sequence_first": ([None, None, 256], attend_sequence_first, [128, 1, 256]),
    "batch_first": ([None, None, 256], lambda g, x: attend(g, x, (0, 2, 1)), [1, 128, 256]),
    "unbatched": ([None, 256], attend, [128, 256]),
}
INTEGER_ROLES = {
    "tokens": ([None, None], lambda g, x: g.Gather(filled(9, 4), x), [1, 128]),
    "tokens_first": ([None, None], lambda g, x: lstm(g, g.Gather(filled(9, 4), x), 4), [128, 1]),
    "few_positions": ([None, None], with_positions, [1, 77]),
    "unbatched_tokens": ([None], lambda g, x: attend(g, g.Gather(filled(9, 4), x)), [128]),
    "attended_tokens_first": (
        [None, None],
        lambda g, x: attend_sequence_first(g, g.Gather(filled(9, 256), x)),
        [128, 1],
    ),
}


@pytest.mark.parametrize("kind", FLOAT_ROLES | INTEGER_ROLES)
def test_each_role_has_a_typical_size_and_is_a_toy_without(runner, kind):
    declared, build, expected = (FLOAT_ROLES | INTEGER_ROLES)[kind]
    g = Graph()
    model = g.save(build(g, g.input("x", declared, INT if kind in INTEGER_ROLES else models.FLOAT)))
    result, _ = derived(runner, model)
    assert shapes(result) == [expected]
    assert notes(result) == {"typical_sizes"}
    assert "typical of" in result.report["inputs"][0]["reason"]
    assert "--sizes typical" in derived(runner, model, *SMALLEST)[0].warnings["toy_size"]


def test_a_typical_size_is_a_multiple_where_it_must_be(runner):
    assert shapes(derived(runner, unet(3, 3), *TYPICAL)[0]) == [[1, 1, 513, 513]]


def test_a_given_size_stays_and_is_no_toy(runner):
    result, _ = derived(runner, unet(2), *TYPICAL, "--dim", "h=4")
    assert shapes(result) == [[1, 1, 4, 512]]
    assert notes(derived(runner, unet(2), "--dim", "h=4", "--dim", "w=8")[0]) == set()


def test_no_note_offers_a_guess_as_a_real_size(runner):
    result, _ = derived(runner, unet(5), *SMALLEST)
    assert notes(result) == {"toy_size"}
    assert "h=32, w=32" in result.warnings["toy_size"]
    assert "--dim h=SIZE --dim w=SIZE" in result.warnings["toy_size"]
    g = Graph()
    model = g.save(conv(g, g.input("x", [None, 3, None, None])))
    assert "--shape x=1x3xNxN" in derived(runner, model, *SMALLEST)[0].warnings["toy_size"]


@pytest.mark.parametrize("flags", [(), TYPICAL])
def test_a_batch_of_one_and_a_required_size_get_no_note(runner, flags):
    g = Graph()
    result, _ = derived(runner, g.save(g.MatMul(g.input("x", ["n", "k"]), filled(37, 2))), *flags)
    assert (shapes(result), notes(result)) == ([[1, 37]], set())
    assert "k=37 is required" in result.report["inputs"][0]["reason"]


def test_other_defaults_keep_their_note(runner):
    unknown = models.identity(models.value("x", ["n", "k"]))
    assert "size: k=1." in runner(unknown, *TYPICAL).warnings["default_dims"]
    assert notes(runner(unet(1), "--default-dim", 2)) == {"toy_size", "default_dims"}
    assert notes(runner(unet(1), "--default-dim", 256)) == {"default_dims"}


@pytest.mark.parametrize("total", [*TOTALS, "t", None])
def test_a_decoder_takes_one_token_after_its_cache(runner, total):
    result, _ = derived(runner, decoder(total), *TYPICAL)
    assert shapes(result) == [[1, 1], [1, 2, 128, 8], [1, 129]]
    assert notes(result) == {"typical_sizes"}
    result, _ = derived(runner, decoder(total), *TYPICAL, "--dim", "past_sequence_length=0")
    assert shapes(result) == [[1, 128], [1, 2, 0, 8], [1, 128]]


@pytest.mark.parametrize("flags", [TYPICAL, ("--dim", "past=64")])
def test_a_merged_decoder_reads_a_cache_that_was_asked_for(runner, flags):
    later, first, g = Graph("l"), Graph("f"), Graph()
    new = g.Gather(filled(9, 4), g.input("ids", ["batch", "n"], INT))
    cache = g.input("keys", ["batch", "past", 4])
    branches = {
        "then_branch": later.subgraph(later.Concat(cache, new, axis=1)),
        "else_branch": first.subgraph(first.MatMul(new, filled(4, 4))),
    }
    model = g.save(g.If(g.input("use_cache_branch", [1], BOOL), **branches))
    assert derived(runner, model, *flags)[1]["use_cache_branch"].all()


def test_a_model_with_a_state_takes_a_short_chunk(runner):
    g = Graph()
    heard = g.ReduceSum(g.Conv(g.Unsqueeze(g.input("a", [None, None]), [1]), filled(2, 1, 64)))
    state = g.Add(g.input("b", [2, 1, 8]), heard)
    model = models.save(g.nodes, g.inputs, [models.value(state, [2, 1, 8])], g.weights)
    assert shapes(derived(runner, model, *TYPICAL)[0]) == [[1, 512], [2, 1, 8]]


def test_a_size_that_only_the_runtime_rejects_is_lowered(runner):
    g = Graph()
    ids = g.input("x", [None, None], INT)
    positions = g.Gather(filled(70, 4), hidden(g, g.Range(0, g.size(ids, 1), 1)))
    model = g.save(g.Add(g.Gather(filled(9, 4), ids), positions))
    result, _ = fed(runner, model, *TYPICAL)
    assert (shapes(result), notes(result)) == ([[1, 64]], {"guessed_dims"})


def front_end(lengths):
    """Averages the frames that are within each length, of which there must be one."""
    g = Graph()
    padded = g.Pad(g.input("waveforms", ["batch", "n"]), [0, 200, 0, 200])
    power = g.ReduceSumSquare(g.STFT(g.Unsqueeze(padded, [2]), 160, filled(400)), axes=[2, 3])
    frames = g.Unsqueeze(g.Div(g.input(lengths, ["batch"], INT), 160), [1])
    is_real = g.Cast(g.Less(g.Range(0, g.size(power, 1), 1), frames), to=models.FLOAT)
    total = g.ReduceSum(g.Mul(g.Squeeze(power, [2, 3]), is_real), [1])
    return g.save(g.Div(total, g.Cast(frames, to=models.FLOAT)))


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("waveforms_lens", ()),
        ("waveforms_lens", TYPICAL),
        ("waveforms_lens", ("--dim", "n=16050")),
        ("k", TYPICAL),
        ("k", ("--dim", "n=16050")),
    ],
)
def test_a_length_agrees_with_its_data(runner, name, flags):
    _, arrays = derived(runner, front_end(name), *flags)
    assert arrays[name].tolist() == [arrays["waveforms"].shape[1]]


def test_a_length_is_not_raised_above_data_that_is_too_short(runner):
    result, arrays = fed(runner, front_end("waveforms_lens"), "--dim", "n=100")
    assert arrays["waveforms_lens"].tolist() == [100]
    assert "nonfinite_output" in result.warnings


def test_a_scan_gets_its_whole_state_and_one_hop(runner):
    body, g = Graph("b"), Graph()
    frame = body.Concat(body.input("kept", [None, 240]), body.input("hop", [None, 160]), axis=1)
    step = body.subgraph(body.Slice(frame, [-240], [2**62], [1]), frame)
    x = g.input("x", [None, None])
    hops = g.Reshape(g.Slice(x, [240], [2**62], [1]), [0, -1, 160])
    axes = {"num_scan_inputs": 1, "scan_input_axes": [1], "scan_output_axes": [1]}
    _, frames = g.Scan(g.Slice(x, [0], [240], [1]), hops, outputs=2, body=step, **axes)
    model = g.save(g.MatMul(frames, np.ones((400, 2), np.float32)))
    assert shapes(derived(runner, model, *SMALLEST)[0]) == [[1, 400]]
    assert shapes(derived(runner, model, *TYPICAL)[0]) == [[1, 160_080]]


def test_a_search_for_values_keeps_the_typical_sizes(runner):
    g = Graph()
    picked = g.Gather(hidden(g, g.input("t", [5])), g.input("i", [200], INT))
    result, _ = fed(runner, g.save(picked, conv(g, g.input("x", [1, 3, None, None]))), *TYPICAL)
    assert result.report["input_plan"]["search"]["found"]
    assert (shapes(result)[2], notes(result)) == ([1, 3, 512, 512], {"typical_sizes"})


def classifier(g, x):
    return g.Softmax(g.MatMul(x, filled(256, 2)))


def attend_to_fixed_steps(g, x):
    steps = g.Reshape(x, g.Concat(g.Gather(g.Shape(x), [0]), [-1, 64], axis=0))
    return attend(g, steps, (0, 2, 1))


@pytest.mark.parametrize("build", [classifier, attend_to_fixed_steps])
def test_rows_that_never_meet_are_a_batch(runner, build):
    g = Graph()
    result, _ = derived(runner, g.save(build(g, g.input("x", ["n", 256]))), *TYPICAL)
    assert (shapes(result), notes(result)) == ([[1, 256]], set())


@pytest.mark.parametrize("name", ["length", "ilens", "xlen", "num_frames", "n_samples"])
def test_a_length_is_known_by_its_name_and_its_axis_is_the_batch(runner, name):
    g = Graph()
    heard = g.Conv(g.input("x", [None, 80, None]), filled(2, 80, 3))
    model = g.save(heard, g.Div(g.input(name, [None], INT), 2))
    result, arrays = derived(runner, model, *TYPICAL)
    assert (arrays[name].tolist(), notes(result)) == ([500], {"typical_sizes"})


def test_a_length_that_multiplies_a_size_is_relative(runner):
    g = Graph()
    wav = g.input("wav", [1, None])
    samples = g.Mul(g.input("wav_lens", [1]), g.Cast(g.size(wav, 1), to=models.FLOAT))
    model = g.save(g.Cast(samples, to=INT), g.Conv(g.Unsqueeze(wav, [1]), filled(2, 1, 400)))
    assert derived(runner, model, *TYPICAL)[1]["wav_lens"].tolist() == [1.0]
