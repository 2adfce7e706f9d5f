"""Each layout makes the tokens of a loop that keeps no state, with no flag but --generate."""

import numpy as np
import pytest

from tests.program.loops import decoders
from tests.program.loops.decoders import CONTEXT, LAYERS, PARTS, START, WIDTH, greedy

PROMPT = [3, 41, 17, 8, 29]
NEW = 12
TOKEN_BYTES = 2 * LAYERS * WIDTH * 4


def generated(runner, model, *flags, tokens="input_ids", code=0):
    np.save("prompt.npy", [PROMPT])
    given = ("--input", f"{tokens}=prompt.npy", "--new-tokens", NEW, "--iterations", 2)
    return runner(model, "--generate", *given, *flags, code=code)


def pairs(result):
    return {state["output"]: state["input"] for state in result.report["states"]}


def test_the_expected_tokens_depend_on_those_before_the_last():
    assert len(set(greedy(PROMPT, NEW))) > 4
    assert greedy(PROMPT, NEW) != greedy([4, *PROMPT[1:]], NEW)


@pytest.mark.parametrize(
    ("make", "mode", "cached", "check"),
    [
        (decoders.growing, "growing", len(PROMPT) + NEW - 1, "passed"),
        (lambda: decoders.with_embedding("net"), "growing", len(PROMPT) + NEW - 1, "passed"),
        (decoders.grouped_query, "shared", len(PROMPT) + NEW, "passed"),
        (lambda: decoders.fixed(24), "fixed", 24, "not checked"),
        (lambda: decoders.fixed(24, sliding=True), "fixed", 24, "not checked"),
    ],
    ids=["single", "embedding", "grouped query", "fixed", "sliding"],
)
def test_a_decoder_makes_its_own_tokens(runner, make, mode, cached, check):
    result = generated(runner, make())
    generation = result.report["generation"]
    assert generation["tokens"] == greedy(PROMPT, NEW)
    assert (generation["cache_mode"], generation["cache_check"]) == (mode, check)
    assert generation["cache_bytes"] == cached * TOKEN_BYTES
    assert f"({mode} cache)" in " ".join(result.out.split())
    assert "guessed_wiring" not in result.warnings


@pytest.mark.parametrize(
    "make",
    [decoders.growing, decoders.grouped_query, lambda: decoders.fixed(24)],
    ids=["single", "grouped query", "fixed"],
)
def test_names_and_order_play_no_part(runner, make):
    model = make()
    names = decoders.disguised(model)
    result = generated(runner, model, tokens=names["input_ids"])
    assert result.report["generation"]["tokens"] == greedy(PROMPT, NEW)
    assert pairs(result) == {
        names[f"present.{layer}.{part}"]: names[f"past.{layer}.{part}"] for layer, part in PARTS
    }


def test_convolution_and_recurrent_states_go_beside_attention(runner):
    model = decoders.growing(hybrid=True)
    names = decoders.disguised(model)
    generation = generated(runner, model, tokens=names["input_ids"]).report["generation"]
    assert generation["tokens"] == greedy(PROMPT, NEW, hybrid=True)
    assert generation["cache_check"] == "passed"
    assert generation["cache_bytes"] == (len(PROMPT) + NEW - 1) * TOKEN_BYTES + 3 * WIDTH * 4


@pytest.mark.parametrize(
    ("flags", "stages"),
    [
        ([], ["decoder_model_merged"]),
        (["--decoder", "split"], ["decoder_model", "decoder_with_past_model"]),
    ],
)
def test_an_encoder_is_chained_and_its_cache_made_once(runner, flags, stages):
    report = generated(runner, decoders.encoder_decoder("net"), *flags).report
    generation = report["generation"]
    assert generation["tokens"] == greedy([START], NEW, source=PROMPT)
    assert generation["cache_check"] == "passed"
    assert generation["cache_bytes"] == (len(PROMPT) + NEW) * TOKEN_BYTES
    assert [stage["name"] for stage in report["stages"]] == ["encoder_model", *stages]
    assert report["stages"][0]["steps_ms"] == 0
    assert 0 < sum(stage["time_share"] for stage in report["stages"]) <= 1


def test_a_shared_buffer_can_be_given_up_but_not_forced(runner):
    generation = generated(runner, decoders.grouped_query(), "--cache", "growing").report[
        "generation"
    ]
    assert (generation["cache_mode"], generation["tokens"]) == ("growing", greedy(PROMPT, NEW))
    refused = generated(runner, decoders.growing(), "--cache", "shared", code=2)
    assert "GroupQueryAttention" in refused.err


@pytest.mark.parametrize(
    ("faulty", "flags"),
    [
        (True, []),
        (False, ["--state", "present.0.key=past.1.key", "--state", "present.1.key=past.0.key"]),
    ],
    ids=["the exporter's", "the user's"],
)
def test_wrong_wiring_is_said_first_and_settles_no_gate(runner, faulty, flags):
    model = decoders.growing(forgets_positions=faulty)
    result = generated(runner, model, *flags)
    assert result.report["generation"]["cache_check"] == "failed"
    assert ("state_overruled" in result.warnings) == bool(flags)
    assert "WIRED WRONGLY" in " ".join(result.out.split("\n\n")[0].split())
    generated(runner, model, *flags, "--min-tokens-per-s", 1, "--strict", code=3)


@pytest.mark.parametrize(
    ("make", "limit"), [(decoders.growing, CONTEXT), (lambda: decoders.fixed(24), 24)]
)
def test_the_context_can_be_filled_but_not_passed(runner, make, limit):
    lengths = (make(), "--generate", "--iterations", 1, "--prompt-tokens", limit - 3)
    assert runner(*lengths, "--new-tokens", 4).report["generation"]["context_tokens"] == limit
    refused = runner(*lengths, "--new-tokens", 5, code=2)
    assert f"holds at most {limit} tokens" in " ".join(refused.err.split())
    assert not refused.saved


def test_the_oldest_runtime_generates_too(runner, oldest_runtime):
    result = generated(runner, decoders.growing(), "--ort-dylib", oldest_runtime)
    assert result.report["generation"]["tokens"] == greedy(PROMPT, NEW)


def test_crossed_caches_show_in_the_states(runner):
    crossed = ("--state", "present.0.value=past.1.value", "--state", "present.1.value=past.0.value")
    result = generated(runner, decoders.grouped_query(), *crossed)
    assert "a state made with the cache differs" in result.warnings["cache_wrong"]
