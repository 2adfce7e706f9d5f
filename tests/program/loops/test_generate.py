"""A generation's figures, and the other commands on it."""

import csv
import io
import json

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.program import models
from tests.program.loops import decoders
from tests.program.test_tune import FIXED

SHORT = ("--generate", "--prompt-tokens", 6, "--new-tokens", 10)


def test_the_figures_follow_from_the_samples(runner):
    report = runner(decoders.growing(), *SHORT, "--iterations", 7).report
    generation = report["generation"]
    firsts, decodes = (
        [sample[name] for sample in generation["samples"]]
        for name in ("first_token_ms", "decode_ms")
    )
    assert len(firsts) == 7
    assert generation["first_token_ms"] == pytest.approx(np.median(firsts))
    assert generation["prefill_tokens_per_s"] == pytest.approx(6000 / np.median(firsts))
    assert generation["decode_tokens_per_s"] == pytest.approx(9000 / np.median(decodes))
    assert generation["decode_tokens_per_s_low"] == pytest.approx(9000 / max(decodes))
    assert generation["decode_tokens_per_s_high"] == pytest.approx(9000 / min(decodes))
    assert [step["depth"] for step in generation["depths"]] == list(range(6, 15))
    assert report["latency"]["min_ms"] >= min(np.add(firsts, decodes))


def test_each_prompt_length_has_a_row_in_every_format(runner):
    result = runner(decoders.growing(), "--generate", "--prompt-tokens", "3,40", "--new-tokens", 5)
    generations = result.report["generations"]
    assert [(one["prompt_tokens"], len(one["samples"])) for one in generations] == [(3, 6), (40, 6)]
    (saved,) = result.saved
    assert runner("show", saved).out in result.out

    def shown(form):
        return runner("show", saved, "--output-format", form).out

    rows = list(csv.DictReader(io.StringIO(shown("csv"))))[1:]
    assert [float(row["first_token_ms"]) for row in rows] == pytest.approx(
        [one["first_token_ms"] for one in generations]
    )
    assert "first token" in shown("markdown")
    assert "tokens in the cache" in shown("html")
    assert json.loads(shown("json"))["generations"] == generations


def test_the_saved_outputs_are_the_tokens_and_the_last_logits(runner):
    report = runner(decoders.growing(), *SHORT, "--save-outputs", "out.npz").report
    with np.load("out.npz") as saved:
        assert saved["tokens"].tolist() == report["generation"]["tokens"]
        assert saved["logits"].argmax() == saved["tokens"][-1]


@pytest.mark.parametrize(
    ("flag", "met", "missed"),
    [
        ("--max-first-token", "10s", "1us"),
        ("--min-tokens-per-s", 1, "1e8"),
        ("--max-real-time-factor", 1, "1e-9"),
    ],
)
def test_a_gate_judges_a_run_and_its_saved_report(runner, flag, met, missed):
    words = (decoders.growing(), *SHORT, "--chunk", "30s", flag)
    (saved,) = runner(*words, met).saved
    runner(*words, missed, code=3)
    runner("show", saved, flag, missed, code=3)


def test_a_gate_on_tokens_never_passes_without_them(runner):
    assert "--generate" in runner(models.relu(), "--min-tokens-per-s", 1, code=2).err
    (saved,) = runner(models.relu(), "--iterations", 2).saved
    runner("show", saved, "--min-tokens-per-s", 1, code=3)
    one = ("--generate", "--new-tokens", 1, "--min-tokens-per-s", 1)
    assert "--new-tokens" in runner(decoders.growing(), *one, code=2).err


def test_compare_says_where_the_tokens_part(runner):
    np.save("prompt.npy", [[9, 1, 30]])
    tokens = decoders.greedy([9, 1, 30], 10)
    at = next(i for i in range(3, 10) if tokens[i] not in tokens[:i])
    model = onnx.load(decoders.growing())
    (head,) = (each for each in model.graph.initializer if each.dims == [16, 50])
    columns = decoders.HEAD.copy()
    columns[:, tokens[at]] = 0
    head.CopyFrom(numpy_helper.from_array(columns, head.name))
    onnx.save(model, "other.onnx")
    cases = ("model.onnx", decoders.grouped_query("same.onnx"), "other.onnx")
    flags = ("--generate", "--input", "input_ids=prompt.npy", "--new-tokens", 10, "--repeat", 3)
    result = runner("compare", *cases, *flags, "--iterations", 2)
    _, same, other = result.report["cases"]
    assert [one["generation_ratios"][0]["tokens_part_at"] for one in (same, other)] == [None, at]
    assert (same["outputs_match"], other["outputs_match"]) == (True, False)
    ratio = same["generation_ratios"][0]
    assert ratio["decode_low"] <= ratio["decode"] <= ratio["decode_high"]


def test_tune_tries_its_settings_on_whole_generations(runner):
    report = runner("tune", decoders.growing(), *SHORT, *FIXED, "--time-budget", 4).report
    assert any(trial["flags"] for trial in report["trials"])
    assert all(len(one["generation"]["tokens"]) == 10 for one in report["cases"])


def test_a_profile_has_the_prefill_and_the_encoder_apart(runner):
    result = runner(decoders.encoder_decoder("net"), *SHORT, "--decoder", "split", "--profile")
    report = result.report
    parts = {part["part"]: part for part in report["part_profiles"]}
    assert set(parts) == {"encoder_model", "prefill"}

    def operators(profile):
        return {row["operator"] for row in profile["operators"]}

    assert "Tanh" in operators(parts["encoder_model"]) - operators(report["profile"])
    assert "Softmax" in operators(parts["prefill"]) & operators(report["profile"])


def test_a_long_run_has_burst_and_sustained_rates(runner):
    generation = runner(decoders.growing(), *SHORT, "--duration", "1s").report["generation"]
    assert generation["burst_tokens_per_s"] > 0
    assert generation["sustained_tokens_per_s"] > 0


def test_a_plain_run_says_that_it_times_one_step(runner):
    result = runner(decoders.growing(), "--single-call", "--iterations", 2)
    assert "--generate" in result.warnings["one_call"]
    assert len(result.report["states"]) == 4
    assert "past.1.value" in runner("model.onnx", "--list-io").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--generate --engine tract", "tract"),
        ("--generate --engine python", "python"),
        ("--generate --stream", "--stream"),
        ("--stream", "Use --generate"),
        ("--generate --concurrency 2", "--concurrency"),
        ("--single-call --new-tokens 4", "--single-call"),
        ("--generate --prompt-tokens 0", "--prompt-tokens"),
        ("--generate --value input_ids=1,50", "vocabulary is 0..49"),
        ("--generate --value position_ids=0", "which the loop supplies"),
        ("--generate --dim batch=2", "one sequence"),
        ("--generate --state past.0.key=present.0.key", "The output comes first"),
        ("--generate --state logits=past.0.key", "cannot feed"),
    ],
)
def test_what_cannot_be_looped_is_refused(runner, flags, message):
    refused = runner(decoders.growing(), *flags.split(), code=2)
    assert message in " ".join(refused.err.split())


def test_fewer_tokens_are_not_taken_for_speed_or_for_wrong_outputs(runner):
    model = (decoders.growing(), "--generate", "--prompt-tokens", 6, "--repeat", 3)
    model += ("--iterations", 3)
    gates = ("--fail-if-slower", "10000%", "--strict")
    live = runner("compare", *model, "--vary", "new-tokens=20,2", *gates, code=3)
    assert "different number of tokens" in live.err
    assert live.report["cases"][1]["outputs_match"] is None
    for count in (20, 2):
        runner(*model, "--new-tokens", count, "--report", f"{count}.json")
    assert (
        "different number of tokens" in runner("compare", "20.json", "2.json", *gates, code=3).err
    )


def test_tokens_that_part_after_the_checked_steps_are_no_match(runner):
    model = onnx.load(decoders.growing())
    (table,) = (
        each for each in model.graph.initializer if each.dims == list(decoders.PLACES.shape)
    )
    places = decoders.PLACES.copy()
    places[16:] *= -20
    table.CopyFrom(numpy_helper.from_array(places, table.name))
    onnx.save(model, "late.onnx")
    flags = (
        "--generate",
        "--prompt-tokens",
        4,
        "--new-tokens",
        30,
        "--repeat",
        1,
        "--iterations",
        1,
    )
    result = runner(
        "compare", "model.onnx", "late.onnx", *flags, "--fail-on-mismatch", "--strict", code=3
    )
    assert result.report["cases"][1]["outputs_match"] is True
    assert "the tokens differ from token" in result.err
