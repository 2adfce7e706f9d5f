"""Perplexity, KL divergence and next-token agreement, in each layout of a language model."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.program.graphs import INT
from tests.program.loops import decoders
from tests.program.loops.decoders import CONTEXT, HEAD, LAYERS, TO_STATE, VOCABULARY, WIDTH, WORDS

COARSE = np.round(HEAD * 2) / 2
_random = np.random.default_rng(2)
TEXTS = [_random.permutation(VOCABULARY)[:length] for length in (9, 2, 12, 7)]


def attention(h, keys, values, visible=True):
    shares = np.exp(np.where(visible, h @ keys.T / np.sqrt(WIDTH), -np.inf))
    return shares / shares.sum(axis=1, keepdims=True) @ values


def log_shares(tokens, head, source=None):
    h = (WORDS[tokens] + decoders.PLACES[: len(tokens)]).astype(np.float64)
    for layer in range(LAYERS):
        h = h + attention(h, *(h @ TO_STATE[layer]), np.tri(len(h), dtype=bool))
        if source is not None:
            h = h + attention(h, *(np.tanh(WORDS[source]) @ decoders.TO_CROSS[layer]))
    logits = h @ head
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def assert_figures(report, source=None):
    sides = [[log_shares(text, head, source) for text in TEXTS] for head in (HEAD, COARSE)]
    for case, side in zip(report["cases"], sides):
        chosen = np.concatenate([s[np.arange(len(t) - 1), t[1:]] for s, t in zip(side, TEXTS)])
        assert case["language"]["tokens"] == len(chosen)
        assert np.log(case["language"]["perplexity"]) == pytest.approx(-chosen.mean(), rel=1e-4)
        assert [output["name"] for output in case["outputs"]] == ["logits"]
    wanted, got = map(np.concatenate, sides)
    figures = report["cases"][1]["language"]
    divergence = (np.exp(wanted) * (wanted - got)).sum(axis=1).mean()
    assert figures["kl_divergence"] == pytest.approx(divergence, rel=1e-3)
    assert figures["next_token_agreement"] == pytest.approx(
        (wanted.argmax(1) == got.argmax(1)).mean()
    )
    assert figures["next_token_agreement"] < 1


def without_cache(path, is_causal=True):
    g = decoders.Decoder()
    words = g.Gather(WORDS, g.input("input_ids", ["batch", "new"], INT))
    mask = g.input("attention_mask", ["batch", "new"], INT)
    positions = g.input("position_ids", ["batch", "new"], INT)
    h, visible = g.embed(words, positions), g.shown(mask)
    if is_causal:
        visible = g.And(g.causal(positions, g.size(mask, 1)), visible)
    for layer in range(LAYERS):
        h = g.attend(h, *g.grow(h, layer, None), visible)
    g.logits(h)
    return g.write(path)


def with_last_logits_only(path):
    whole = decoders.Decoder.logits

    def last(g, h):
        whole(g, g.Slice(h, [-1], [1 << 40], [2]))
        g.results[0][2][1] = 1

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoders.Decoder, "logits", last)
        return decoders.growing(path)


LAYOUTS = {
    "growing": decoders.growing,
    "grouped query": decoders.grouped_query,
    "one token a call": lambda path: decoders.fixed(16, path=path),
    "last logits only": with_last_logits_only,
    "folder": decoders.with_embedding,
    "no cache": without_cache,
}


def pair(make=decoders.growing, make_coarse=None):
    exact = make("exact.onnx")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoders, "HEAD", COARSE)
        return exact, (make_coarse or make)("coarse.onnx")


def padded(names=("input_ids", "attention_mask"), **more):
    """Every other sample is padded on the left, with what is no token."""
    ids = np.full((len(TEXTS), 12), -100)
    for i, text in enumerate(TEXTS):
        ids[i, slice(-len(text), None) if i % 2 else slice(len(text))] = text
    np.savez_compressed("data.npz", **dict(zip(names, (ids, ids >= 0))), **more)
    return "--data", "data.npz"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_has_numpys_figures(runner, layout):
    result = runner("accuracy", *pair(LAYOUTS[layout]), *padded())
    assert_figures(result.report)
    assert "has a perplexity of" in result.report["conclusion"]


def test_unlike_layouts_on_a_file_for_each_sample(runner):
    Path("data").mkdir()
    for i, text in enumerate(TEXTS):
        np.save(f"data/{i}.npy", text.astype(np.uint16))
    command = ("accuracy", *pair(without_cache, decoders.grouped_query), "--data", "data")
    result = runner(*command, "--min-agreement", "99%", code=3)
    assert_figures(result.report)
    assert runner("show", result.saved[0]).out.count("perplexity") == 2


@pytest.mark.parametrize("decoder", ["merged", "split"])
def test_a_decoder_is_scored_after_its_encoder(runner, decoder):
    source = np.array([4, 8, 15, 16, 23])
    sources = np.tile([*source, 0, 0], (len(TEXTS), 1))
    names = ("decoder_input_ids", "decoder_attention_mask")
    data = padded(names, input_ids=sources, attention_mask=sources > 0)
    result = runner("accuracy", *pair(decoders.encoder_decoder), *data, "--decoder", decoder)
    assert_figures(result.report, source)


def test_no_perplexity_where_it_would_mean_nothing(runner):
    masked = pair(lambda path: without_cache(path, is_causal=False))
    report = runner("accuracy", *masked, *padded()).report
    assert [(case["language"], case["score"]) for case in report["cases"]] == [(None, None)] * 2
    assert report["cases"][1]["task"] == "segments"
    assert report["cases"][1]["outputs"][0]["top_1_agreement"] < 1

    generated = runner("accuracy", *pair())
    assert "generated_samples" in generated.warnings
    figures = generated.report["cases"][1]["language"]
    assert figures["perplexity"] is None
    assert figures["kl_divergence"] > 0


def test_onnx_test_data_holds_whole_calls(runner):
    Path("data").mkdir()
    for i, array in enumerate(([[4, 2]], [[1, 1]], [[5, 6]])):
        tensor = numpy_helper.from_array(np.array(array))
        Path(f"data/input_{i}.pb").write_bytes(tensor.SerializeToString())
    case = runner("accuracy", *pair(without_cache), "--data", "data").report["cases"][1]
    assert (len(case["inputs"]), case["language"]) == (3, None)


def test_padding_without_a_mask_is_pointed_out(runner):
    np.savez("data.npz", ids=[[5, 6, 7, 0, 0, 0, 0], [1, 2, 3, 4, 5, 6, 7]])
    assert "In 1 of 2 samples" in runner("accuracy", *pair(), "--data", "data.npz").err
    np.savez("data.npz", input_ids=[[5, 6, 7, 0]], mask=[[1, 1, 1, 0]])
    result = runner("accuracy", *pair(), "--data", "data.npz")
    assert "call it 'attention_mask'" in result.warnings["doubtful_labels"]
    assert "state_grows" not in result.warnings


def test_tokens_that_cannot_be_scored(runner):
    both, ids = pair(), np.arange(6).reshape(2, 3)
    for arrays, flags, message in (
        ({"input_ids": ids + VOCABULARY - 5}, (), "sample 1 has the token 50"),
        ({"input_ids": np.arange(CONTEXT + 1) % 9}, (), "rows of at most"),
        ({"input_ids": ids, "attention_mask": ids > 1}, (), "sample 0 has 1 token"),
        ({"input_ids": ids, "attention_mask": ids[:, :2]}, (), "Give the mask their shape"),
        ({"input_ids": ids, "y": ids}, ("--labels", "y"), "Drop --labels"),
        ({"input_ids": ids}, ("--dim", "batch=2"), "one sample at a time"),
        ({"input_ids": ids}, ("--engine", "tract"), "with --engine tract"),
    ):
        np.savez("d.npz", **arrays)
        assert message in runner("accuracy", *both, "--data", "d.npz", *flags, code=2).err


def test_layers_are_blamed_through_the_wiring(runner):
    case = runner("accuracy", *pair(), *padded(), "--layers").report["cases"][1]
    assert [layer["op_type"] for layer in case["layers"]] == ["MatMul"]
    assert case["blame"]["why_no_taps"] is None


def test_a_cache_that_is_read_wrongly_fails(runner):
    exact = decoders.growing("exact.onnx")
    model = onnx.load(exact)
    for place, node in reversed(list(enumerate(model.graph.node))):
        if node.op_type == "Concat" and node.input[0].startswith("past"):
            past, node.input[0] = node.input[0], f"{node.input[0]}_rounded"
            model.graph.node.insert(place, onnx.helper.make_node("Floor", [past], node.input[:1]))
    onnx.save(model, "ruined.onnx")
    gate = ("--min-agreement", "98%")
    case = runner("accuracy", exact, "ruined.onnx", *padded(), *gate, code=3).report["cases"][1]
    assert case["agreement"] == case["language"]["next_token_agreement"] < 0.9


def test_free_runs_are_shown_and_count_only_until_they_part(runner):
    case = runner("accuracy", *pair(), *padded(), "--new-tokens", 40).report["cases"][1]
    assert (case["answers_are"], case["answers"]) == ("next tokens", sum(map(len, TEXTS)))
    worst = case["worst_samples"][0]
    made = decoders.greedy(TEXTS[worst["sample"]], 40)
    assert worst["reference_answer"] == " ".join(map(str, made)) != worst["answer"]


def test_a_prompt_that_sees_its_future_fails_by_its_free_run(runner):
    exact = decoders.growing("exact.onnx")
    with pytest.MonkeyPatch.context() as patch:
        causal = decoders.Decoder.causal
        patch.setattr(decoders.Decoder, "causal", lambda g, *sizes: g.Or(causal(g, *sizes), True))
        leaky = decoders.growing("leaky.onnx")
    np.save("data.npy", np.random.default_rng(0).integers(0, VOCABULARY, (30, 20)))
    gate = ("--min-agreement", "98%")
    case = runner("accuracy", exact, leaky, "--data", "data.npy", *gate, code=3).report["cases"][1]
    assert case["language"]["next_token_agreement"] == 1
    assert case["answers_are"] == "generated tokens"
