"""With no flags, a model that makes tokens in a loop generates."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import ort_runner
from tests.program import models
from tests.program.graphs import INT
from tests.program.loops import decoders

SHORT = ("--prompt-tokens", 5, "--new-tokens", 4)
ONE_ROUND = ("--repeat", 1, "--iterations", 2)


def generating(result):
    return [case["generation"] is not None for case in result.report["cases"]]


@pytest.mark.parametrize("make", [decoders.growing, lambda: decoders.encoder_decoder("net")])
def test_it_is_the_run_that_generate_gives(runner, make):
    model = make()
    unasked, asked = runner(model), runner(model, "--generate")
    assert unasked.report["generation"]["tokens"] == asked.report["generation"]["tokens"]
    assert unasked.report["config"] == asked.report["config"]
    assert unasked.report["latency"]["sample_count"] == 6
    assert "--single-call" in unasked.warnings["generates"]
    assert "generates" not in asked.warnings
    assert "whole generation" in " ".join(unasked.out.split())


def test_a_given_length_and_warm_up_are_kept(runner):
    report = runner(decoders.growing(), "--iterations", 2, "--warmup", 3).report
    assert (report["config"]["iterations"], report["config"]["warmup"]) == (2, 3)


@pytest.mark.parametrize(
    "flags",
    [
        "--single-call",
        "--dim past=4",
        "--shape input_ids=1x3",
        "--default-dim 1",
        "--sizes smallest",
        "--value input_ids=3",
        "--fill ones",
        "--io-binding",
        "--concurrency 2",
        "--fix-dims",
    ],
)
def test_flags_about_one_call_give_one(runner, flags):
    result = runner(decoders.growing(), *flags.split())
    assert result.report["generation"] is None
    assert result.report["config"]["iterations"] == 100
    assert result.warnings["one_call"].startswith("Only one call of this language model")


@pytest.mark.parametrize("flags", [SHORT, ("--single-call",)])
def test_saved_inputs_give_the_same_run_again(runner, flags):
    model = decoders.growing()
    first = runner(model, *flags, "--iterations", 1, "--save-inputs", "fed.npz").report
    again = runner(model, "--iterations", 1, "--inputs", "fed.npz").report
    assert again["config"]["generate"] == first["config"]["generate"] == (flags == SHORT)
    assert [one["content_hash"] for one in again["inputs"]] == [
        one["content_hash"] for one in first["inputs"]
    ]


def test_a_flag_about_a_generation_asks_for_one(runner):
    np.save("prompt.npy", np.array([[1, 2, 3]]))
    model = decoders.growing()
    fed = runner(model, "--input", "input_ids=prompt.npy", "--new-tokens", 4).report["generation"]
    assert fed["tokens"] == decoders.greedy([1, 2, 3], 4)
    assert "--io-binding" in runner(model, *SHORT, "--io-binding", code=2).err
    assert "is about a generation" in runner(models.relu(), *SHORT, code=2).err


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("", 3),
        ("--new-tokens 4", 3),
        ("--dim batch=1", 3),
        ("--fill ones", 3),
        ("--range input_ids=1..5", 3),
        ("--prompt-tokens 5", 0),
        ("--dim new=5", 0),
        ("--shape input_ids=1x5", 0),
        ("--value input_ids=1,2,3", 0),
        ("--generate", 0),
        ("--sizes typical", 0),
    ],
)
def test_a_prompt_that_nobody_asked_for_settles_no_gate(runner, flags, code):
    runner(decoders.growing(), "--max-first-token", "100s", *flags.split(), code=code)


def test_accepting_typical_sizes_keeps_the_generation(runner):
    model, gate = decoders.growing(), ("--max-p50", "100s")
    unasked = runner(model, *gate, code=3).report
    assert "--sizes typical" in unasked["gates"][0]["message"]
    accepted = runner(model, *gate, "--sizes", "typical").report
    assert accepted["generation"]["tokens"] == unasked["generation"]["tokens"]


@pytest.mark.parametrize("gate", [("--max-p50", "100s"), ("--max-memory", "1GiB")])
def test_new_tokens_that_nobody_asked_for_settle_only_gates_on_tokens(runner, gate):
    run = (decoders.growing(), "--prompt-tokens", 5)
    assert "--new-tokens" in runner(*run, *gate, code=3).report["gates"][0]["message"]
    runner(*run, *gate, "--new-tokens", 4)
    runner(*run, "--min-tokens-per-s", 0.01, "--max-first-token", "100s")


def test_a_folder_of_several_files_has_no_single_call(runner):
    folder = decoders.encoder_decoder("net")
    assert "name one of the files" in runner(folder, "--single-call", code=2).err
    assert runner(folder, "--dim", "source=7").report["generation"]["prompt_tokens"] == 7


def test_a_decoder_that_cannot_be_wired_makes_one_call_and_says_why(runner):
    model = onnx.load(decoders.growing())
    for end in (*model.graph.input, *model.graph.output):
        end.type.tensor_type.shape.dim[0].dim_value = 2
    onnx.save(model, "model.onnx")
    result = runner("model.onnx")
    assert result.report["generation"] is None
    assert "takes a batch of 2" in result.warnings["one_call"]


def test_a_decoder_whose_generation_the_runtime_refuses_makes_one_call(runner):
    g = decoders.Decoder()
    tokens = g.input("input_ids", ["batch", "new"], INT)
    # Only the values show that it takes one token at a time.
    places = g.Sub(g.CumSum(g.Cast(g.GreaterOrEqual(tokens, 0), to=INT), 1), 1)
    words = g.Add(g.Gather(decoders.WORDS, tokens), g.Gather(decoders.PLACES[:1], g.Abs(places)))
    h = g.Unsqueeze(words, [1])
    made = g.grow(h, 0, lambda *at: g.input("past.{}.{}".format(*at), decoders.cache("past")))
    g.logits(g.attend(h, *made))
    model = g.write("model.onnx")
    runner(model, "--generate", code=1)
    assert "A generation failed" in runner(model).warnings["one_call"]


@pytest.mark.parametrize(
    ("vary", "expected"),
    [
        ("threads=1,2", [True, True]),
        ("io-binding=off,on", [False, False]),
        ("dim:past=default,4", [False, False]),
        ("generate=off,on", [False, True]),
        ("single-call=off,on", [True, False]),
    ],
)
def test_a_comparison_mixes_generations_and_calls_only_when_asked(runner, vary, expected):
    assert generating(runner("compare", decoders.growing(), "--vary", vary, *ONE_ROUND)) == expected


@pytest.mark.filterwarnings("ignore::ort_runner.ReportWarning")
def test_tune_and_suites_and_python_generate_too(runner):
    model = decoders.growing()
    assert all(generating(runner("tune", model, "--time-budget", 1, "--threads", 1)))
    Path("suite.toml").write_text(f'[[benchmark]]\nname = "lm"\nmodel = "{model}"\n')
    assert runner("suite", "suite.toml").report["benchmarks"][0]["generation"]
    assert ort_runner.measure(model).generation.new_tokens > 1
    assert ort_runner.measure(model, single_call=True).generation is None


@pytest.mark.parametrize("flags", [(), ("--generate",)])
@pytest.mark.parametrize("name", ["config.json", "generation_config.json"])
def test_a_damaged_configuration_is_named(runner, flags, name):
    model = decoders.growing("net/model.onnx")
    Path("net", name).write_text('{"n_positions": 1')
    assert name in runner(model, *SHORT, *flags).warnings["damaged_config"]
