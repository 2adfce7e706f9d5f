"""Sizes that work: from the graph where it can tell, and by a search where it cannot."""

import time

import numpy as np
import pytest

from tests.program import models
from tests.program.graphs import INT, SMALLEST, Graph, derived, fed, filled, shapes, span

TOTALS = ["total_sequence_length", "past_sequence_length + sequence_length"]


def decoder(total):
    g = Graph()
    ids = g.input("a", ["batch", "sequence_length"], INT)
    past = g.input("b", ["batch", 2, "past_sequence_length", 8])
    mask = g.Cast(g.input("c", ["batch", total], INT), to=models.FLOAT)
    query = g.Transpose(g.Gather(filled(50, 2, 8), ids), perm=[0, 2, 1, 3])
    keys = g.Transpose(g.Concat(past, query, axis=2), perm=[0, 1, 3, 2])
    return g.save(g.Add(g.MatMul(query, keys), g.Unsqueeze(mask, [1, 2])))


@pytest.mark.parametrize("total", [*TOTALS, "past_sequence_length + 1", "t", None])
@pytest.mark.parametrize(("past", "new"), [(1, 1), (5, 3), (0, 4)])
def test_a_mask_covers_the_cache_and_the_new_tokens(runner, total, past, new):
    flags = "--dim", f"past_sequence_length={past}", "--dim", f"sequence_length={new}"
    result, _ = derived(runner, decoder(total), *flags)
    assert shapes(result)[2] == [1, past + new]


@pytest.mark.parametrize(("total", "past"), [(10, 6), (4, 0)])
def test_a_given_total_settles_the_cache(runner, total, past):
    flags = "--dim", f"t={total}", "--dim", "sequence_length=4"
    assert shapes(derived(runner, decoder("t"), *flags)[0])[1] == [1, 2, past, 8]


def test_expressions_are_evaluated(runner):
    inputs = models.value("a", ["n", "2*n + k"]), models.value("b", ["floor(n/2)", "batch-size"])
    result = runner(models.identity(*inputs), "--dim", "n=7", "--dim", "k=3")
    assert shapes(result) == [[7, 17], [3, 1]]
    assert "unknown_dim" not in result.warnings


def test_a_magic_scalar_and_a_narrow_length(runner):
    then, other, g = Graph("t"), Graph("e"), Graph()
    frames = then.Conv(then.Unsqueeze("x", [1]), filled(2, 1, 128), strides=[128])
    branches = {
        "then_branch": then.subgraph(then.Reshape(frames, [1, 8])),
        "else_branch": other.subgraph(other.Conv(other.Unsqueeze("x", [1]), filled(2, 1, 64))),
    }
    branches["else_branch"].node.append(models.node("Flatten", [other.nodes[-1].output[0]], ["f"]))
    branches["else_branch"].output[0].name = "f"
    g.input("x", [None, None])
    result, arrays = derived(
        runner, g.save(g.If(g.Equal(g.input("r", [], INT), 16000), **branches))
    )
    assert (arrays["r"], arrays["x"].shape) == (16000, (1, 512))
    assert result.report["inputs"][0]["guessed_axes"] == [1]
    assert "axis 1 of x=512" in result.warnings["guessed_dims"]


def unet(levels, stride=2):
    g = Graph()
    maps = [g.input("x", ["n", 1, "h", "w"])]
    for _ in range(levels):
        maps.append(g.Conv(maps[-1], filled(1, 1, 3, 3), strides=[stride] * 2, pads=[1] * 4))
    y = maps.pop()
    while maps:
        y = g.Concat(g.Resize(y, "", [1.0, 1, stride, stride]), maps.pop(), axis=1)
    return g.save(y)


@pytest.mark.parametrize(("levels", "stride", "size"), [(5, 2, 32), (3, 3, 27)])
def test_sizes_that_must_be_multiples(runner, levels, stride, size):
    result, _ = derived(runner, unet(levels, stride), *SMALLEST)
    assert shapes(result) == [[1, 1, size, size]]
    assert result.report["inputs"][0]["default_axes"] == [0]


def test_a_given_size_fails_with_the_nearest_that_work(runner):
    result = runner(unet(5), "--dim", "h=100", "--dim", "w=64", code=1)
    assert "h cannot be 100. The nearest that work are 96 and 128" in result.err
    assert "w cannot" not in result.err
    assert shapes(result) == [[1, 1, 100, 64]]


OPEN_AXES = {
    "weight": (["n", "k"], lambda g, x: g.MatMul(g.Relu(x), filled(37, 2)), [1, 37]),
    "minimum": ([1, 1, "t"], lambda g, x: g.Conv(x, filled(1, 1, 400)), [1, 1, 400]),
    "multiple": (["n", "t"], lambda g, x: g.Reshape(x, [0, -1, 14]), [1, 14]),
    "broadcast": (["n", "k"], lambda g, x: g.Add(x, filled(24)), [1, 24]),
    "flattened": (
        ["n", "c", "h", "w"],
        lambda g, x: g.Gemm(
            g.Flatten(g.Conv(x, filled(2, 3, 16, 16), strides=[16, 16])), filled(2 * 14 * 14, 2)
        ),
        [1, 3, 224, 224],
    ),
    "one_name_twice": (
        ["d", "d"],
        lambda g, x: g.MatMul(filled(2, 5), g.MatMul(x, filled(9, 2))),
        [5, 9],
    ),
    "true_broadcast": (
        ["n", "t"],
        lambda g, x: g.Add(g.Slice(x, [-1], [2**62], [1]), filled(9)),
        [1, 1],
    ),
}


@pytest.mark.parametrize("kind", OPEN_AXES)
def test_an_open_axis_gets_the_size_that_the_graph_needs(runner, kind):
    declared, build, expected = OPEN_AXES[kind]
    g = Graph()
    model = g.save(build(g, g.input("x", declared)))
    assert shapes(derived(runner, model, *SMALLEST)[0]) == [expected]


def hidden(g, x):
    """The same value, by a way that no shape rule follows."""
    return g.SequenceAt(g.SequenceConstruct(x), 0)


def test_a_search_learns_sizes_from_the_runtime(runner, each_runtime):
    g = Graph()
    a, b = g.input("a", ["n", "p"]), g.input("b", ["n", "q"])
    model = g.save(
        g.MatMul(hidden(g, g.Add(g.MatMul(hidden(g, a), filled(37, 1)), b)), filled(53, 2))
    )
    result, _ = fed(runner, model, "--fix-dims", *each_runtime)
    assert shapes(result) == [[1, 37], [1, 53]]
    assert result.report["input_plan"]["search"]["found"]
    assert result.report["config"]["effective"]["fixed_dims"] == {"n": 1, "p": 37, "q": 53}
    assert "p=37" in result.warnings["guessed_dims"]
    assert result.report["latency"]["sample_count"] == 1


def test_a_search_learns_a_range_from_the_runtime(runner):
    g = Graph()
    model = g.save(g.Gather(hidden(g, g.input("t", [5])), g.input("i", [200], INT)))
    result, arrays = fed(runner, model)
    assert span(arrays["i"]) == (0, 4)
    assert result.report["inputs"][1]["values_guessed"]


def test_the_nearest_size_is_found_by_trying_too(runner):
    g = Graph()
    model = g.save(g.Reshape(hidden(g, g.input("x", [None])), [-1, 12]))
    error = runner(model, "--shape", "x=50", code=1).err
    assert "48 and 60, as in --shape x=48" in error


def impossible(g):
    g.input("unrelated", [2])
    return g.Gather(filled(3), g.Cast(g.Exp(g.Add(g.input("x", ["n"]), 9.0)), to=INT))


def test_when_nothing_works_the_error_says_what_was_tried(runner):
    g = Graph()
    model = g.save(impossible(g))
    report = runner(model, "--save-inputs", "fed.npz", code=1).report
    for part in ("Gather 'vGather3' rejected what it gets from 'x' [1]", "Tried in", "--input"):
        assert part in report["error"]["message"]
    assert "unrelated" not in report["error"]["message"]
    assert report["input_plan"]["search"]["found"] is False
    assert np.load("fed.npz")["x"].shape == (1,)
    assert runner(model, "--search-budget", 0, code=1).report["input_plan"]["search"] is None


def test_a_search_ends_within_its_budget_and_shows_progress(runner, fault_ops):
    g = Graph()
    y = g.input("x", ["n"])
    for _ in range(10):
        y = g.Fault(y, action="sleep", at_call=-1, domain="test")
    model = g.save(g.Gather(filled(3), g.Cast(g.Exp(g.Add(y, 9.0)), to=INT)))
    start = time.monotonic()
    result = runner(model, *fault_ops, "--search-budget", 2, code=1)
    assert time.monotonic() - start < 8  # all of its trials would take 10 s
    assert "searching for inputs 50%" in result.err
    assert "the whole --search-budget" in result.err


def test_a_crash_in_a_search_is_only_a_failed_trial(runner, fault_ops):
    g = Graph()
    model = g.save(g.Fault(g.input("x", ["n"]), action="crash", at_call=1, domain="test"))
    report = runner(model, *fault_ops, code=1).report
    assert "Segmentation fault" in report["error"]["message"]
    assert report["input_plan"]["search"]["trials"] > 1
