"""Decoders whose fused operators keep a state, a window, or tables that change with the length."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.program import models
from tests.program.graphs import INT, MS
from tests.program.loops import decoders
from tests.program.loops.decoders import HEAD, TAPS, TO_STATE, VOCABULARY, WIDTH, WORDS, Decoder

GATE = ("--generate", "--warmup", 0, "--min-tokens-per-s", 0.01)
PROMPT = [3, 41, 17, 8, 29]


def start():
    g = Decoder()
    return g, g.Gather(WORDS, g.input("input_ids", ["batch", "new"], INT))


def finish(g, h, path="model.onnx"):
    g.results.insert(0, ("logits", g.MatMul(h, HEAD), ["batch", "new", VOCABULARY]))
    return g.write(path)


def attending(path="model.onnx", switch_at=None, scale_from=None, **attributes):
    g, h = start()
    mask = g.input("attention_mask", ["batch", "total"], INT)
    last = g.Cast(g.Sub(g.ReduceSum(mask, [1], keepdims=0), 1), to=onnx.TensorProto.INT32)
    total = g.Cast(g.size(mask, 1), to=onnx.TensorProto.INT32)
    keys, values = (g.MatMul(h, weights) for weights in TO_STATE[0])
    if switch_at:
        keys = g.Mul(keys, g.Where(g.Greater(g.size(mask, 1), switch_at), -1.0, 1.0))
    if scale_from:
        length = g.Cast(g.size(mask, 1), to=models.FLOAT)
        values = g.Mul(values, g.Max(g.Div(length, float(scale_from)), 1.0))
    past = [g.input(f"past.{part}", decoders.cache("past")) for part in ("key", "value")]
    attributes |= {"num_heads": 1, "kv_num_heads": 1, **MS}
    read, *made = g.GroupQueryAttention(
        h, keys, values, *past, last, total, outputs=3, **attributes
    )
    for part, value in zip(("key", "value"), made):
        g.results.append((f"present.{part}", value, decoders.cache("total")))
    return finish(g, g.Add(h, read), path)


def generation_of(runner, model, *flags):
    return runner(model, *GATE, *flags).report["generation"]


@pytest.mark.parametrize("prompt", [3, 60])
@pytest.mark.parametrize("cache", [[], ["--cache", "shared"]])
def test_a_window_has_a_cache_of_its_size_and_slack(runner, prompt, cache):
    lengths = ("--prompt-tokens", prompt, "--new-tokens", 40)
    expected = generation_of(runner, attending(local_window_size=12), *lengths)["tokens"]
    attending("net/model.onnx", local_window_size=12, sliding_window_cache=1)
    decoder = {"filename": "model.onnx", "sliding_window": {"window_size": 12, "cache_slack": 5}}
    Path("net/genai_config.json").write_text(json.dumps({"model": {"decoder": decoder}}))
    generation = generation_of(runner, "net", *lengths, *cache)
    assert (generation["tokens"], generation["cache_check"]) == (expected, "passed")
    assert generation["cache_bytes"] == 2 * (12 + 5) * WIDTH * 4


def test_an_optional_head_for_further_tokens_is_left_out(runner):
    attending("net/model.onnx")
    models.relu(path="net/mtp.onnx")
    parts = {"decoder": {"filename": "model.onnx"}, "mtp": {"filename": "mtp.onnx"}}
    Path("net/genai_config.json").write_text(json.dumps({"model": parts}))
    assert [stage["name"] for stage in runner("net", *GATE).report["stages"]] == ["model"]


def recurring():
    """No axis of either state is given, so the operators have to tell."""
    g, h = start()
    channels = g.Transpose(h, perm=[0, 2, 1])
    mixed, tail = g.CausalConvWithState(
        channels, TAPS, "", g.input("i", ["a", "b", "c"]), outputs=2, **MS
    )
    h = g.Transpose(mixed, perm=[0, 2, 1])
    heads = {"q_num_heads": 2, "kv_num_heads": 2, "update_rule": "linear", **MS}
    new = [g.MatMul(h, weights) for weights in TO_STATE[0]]
    read, summed = g.LinearAttention(h, *new, g.input("j", list("defg")), outputs=2, **heads)
    g.results += [("p", summed, list("hijk")), ("q", tail, list("lmn"))]
    return finish(g, g.Add(h, read))


def test_fused_convolutions_and_linear_attention_keep_their_states(runner):
    model, tokens = recurring(), list(PROMPT)
    session = onnxruntime.InferenceSession(model)
    zeros = {"i": np.zeros((1, WIDTH, 2), "f"), "j": np.zeros((1, 2, 8, 8), "f")}
    for _ in range(10):
        (logits,) = session.run(["logits"], {"input_ids": np.array([tokens]), **zeros})
        tokens.append(int(logits[0, -1].argmax()))
    np.save("prompt.npy", [PROMPT])
    result = runner(model, *GATE, "--input", "input_ids=prompt.npy", "--new-tokens", 10)
    generation = result.report["generation"]
    assert (generation["tokens"], generation["cache_check"]) == (tokens[len(PROMPT) :], "passed")
    assert "guessed_wiring" not in result.warnings


def test_a_gated_delta_net_is_paired_with_its_state(runner):
    """The runtime has no CPU kernel for it, so only the plan can be seen."""
    g, h = start()
    heads = g.Reshape(h, [-1, 2, 8])
    state = g.input("i", ["batch", 2, 8, 8])
    read, final = g.GatedDeltaNet(heads, heads, heads, "", "", "", state, outputs=2, **MS)
    g.results.append(("p", final, ["batch", 2, 8, 8]))
    listed = runner(finish(g, g.Reshape(read, [1, -1, WIDTH])), "--list-io").out
    assert "the state of GatedDeltaNet" in " ".join(listed.split())


@pytest.mark.parametrize("prompt", [6, 20, 27])
def test_a_model_that_changes_at_some_length_is_not_wired_wrongly(runner, prompt):
    result = runner(attending(switch_at=27), *GATE, "--prompt-tokens", prompt, "--new-tokens", 40)
    assert "beyond 27 tokens" in result.warnings["cache_switch"]
    assert result.report["generation"]["cache_parts_after_tokens"] == 27
    assert "WRONG" not in result.out


def test_a_change_within_the_first_trial_is_not_wired_wrongly_either(runner):
    result = runner(attending(switch_at=6), *GATE, "--prompt-tokens", 5, "--new-tokens", 20)
    assert "beyond 6 tokens" in result.warnings["cache_switch"]


def test_a_model_that_changes_with_every_token_is_not_blamed_on_its_cache(runner):
    result = runner(attending(scale_from=20), *GATE, "--prompt-tokens", 10, "--new-tokens", 40)
    generation = result.report["generation"]
    assert (generation["cache_check"], generation["cache_parts_after_tokens"]) == (
        "not checked",
        20,
    )
    assert "no cache involved" in result.warnings["cache_switch"]
    assert "WRONG" not in result.out


def test_a_cache_that_forgets_is_wrong_from_a_length_on(runner):
    g, h = start()
    h = g.Unsqueeze(h, [1])
    made = g.grow(h, 0, lambda _, part: g.input(f"past.{part}", decoders.cache("past")))
    total = g.size(made[0], 2)
    positions = g.Unsqueeze(g.Range(g.Sub(total, g.size(h, 2)), total, 1), [0])
    h = g.attend(g.Mul(h, 0.05), *made, g.causal(positions, total))
    g.results = [(name, g.Slice(one, [-14], [1 << 40], [2]), of) for name, one, of in g.results]
    g.logits(h)
    result = runner(g.write("model.onnx"), *GATE, "--prompt-tokens", 5, code=3)
    assert "up to 15 tokens" in result.warnings["cache_parts"]
    assert "WIRED" not in result.out


def test_the_check_needs_no_pass_over_a_long_generation(runner):
    result = runner(attending(), *GATE, "--prompt-tokens", 4, "--new-tokens", 2000)
    generation = result.report["generation"]
    assert (generation["cache_check"], generation["cache_checked_tokens"]) == ("passed", 4 + 256)
    assert "checked up to 260 tokens" in " ".join(result.out.split())
