"""With no flags, an open axis has a size that is typical of it, which settles no gate."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.graphs import INT, MS, Graph, filled, shapes

BRIEF = ("--iterations", 3, "--threads", 1)
LOOSE = ("--max-p50", "100s")


def text_model(path="model.onnx"):
    g = Graph()
    words = g.Gather(filled(50, 16), g.input("ids", ["batch", "length"], INT))
    return g.save(g.MatMul(words, filled(16, 16)), path=path)


def outer_product(g, signal):
    """Of a [1, 1, samples] signal: 95 GiB at the typical length of audio."""
    return g.ReduceSum(g.Mul(g.Transpose(signal, perm=[0, 2, 1]), signal))


def limit_memory():
    """To 1 GiB, which leaves 128 MiB for the tensors of a typical size."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def outcomes(result):
    return [gate["outcome"] for gate in result.report["gates"]]


@pytest.mark.parametrize(
    ("flags", "shape"),
    [
        ("", [1, 128]),
        ("--dim batch=4", [4, 128]),
        ("--sizes smallest", [1, 1]),
        ("--default-dim 1", [1, 1]),
        ("--default-dim 3", [3, 3]),
        ("--default-dim 3 --sizes typical", [3, 128]),
    ],
)
def test_a_sequence_is_typical_unless_a_flag_replaces_that(runner, flags, shape):
    assert shapes(runner(text_model(), *BRIEF, *flags.split())) == [shape]


def test_a_quantised_classifier_gets_a_picture(runner):
    g = Graph()
    scale, zero = np.float32(0.1), np.uint8(128)
    picture = g.QuantizeLinear(g.input("x", ["n", 3, "a", "b"]), scale, zero)
    kernel = np.ones((4, 3, 3, 3), np.uint8)
    maps = g.QLinearConv(picture, scale, zero, kernel, scale, zero, scale, zero, pads=[1] * 4)
    model = g.save(g.GlobalAveragePool(g.DequantizeLinear(maps, scale, zero)))
    assert shapes(runner(model, *BRIEF)) == [[1, 3, 224, 224]]


@pytest.mark.parametrize(
    ("flags", "code"),
    [("", 3), ("--dim batch=2", 3), ("--sizes typical", 0), ("--dim length=7", 0)],
)
def test_only_a_size_that_was_asked_for_settles_a_gate(runner, flags, code):
    model = text_model()
    result = runner(model, *BRIEF, *LOOSE, *flags.split(), code=code)
    assert outcomes(result) == ["not settled" if code else "passed"]
    (saved,) = runner(model, *BRIEF, *flags.split()).saved
    runner("show", saved, *LOOSE, code=code)


def test_a_typical_size_can_still_fail_a_gate(runner):
    assert outcomes(runner(text_model(), *BRIEF, "--max-p50", "0.001us", code=3)) == ["failed"]


@pytest.mark.parametrize(
    "words",
    [
        "compare model.onnx same.onnx --repeat 1 --iterations 3 --fail-on-mismatch",
        "tune model.onnx --time-budget 1 --threads 1 --max-p50 100s",
        "accuracy model.onnx same.onnx --max-memory 1GiB",
    ],
)
def test_no_command_settles_a_gate_on_sizes_that_it_chose(runner, words):
    text_model()
    text_model("same.onnx")
    assert "not asked for" in " ".join(runner(*words.split(), code=3).out.split())
    runner(*words.split(), "--sizes", "typical")


@pytest.mark.parametrize(
    ("shape", "code"), [(["batch"], 0), (["n", 4], 0), (["points"], 3), ([2, "k"], 3)]
)
def test_only_a_batch_may_be_left_at_one(runner, shape, code):
    g = Graph()
    runner(g.save(g.Relu(g.input("x", shape))), *BRIEF, *LOOSE, code=code)


def test_a_sequence_of_one_tensor_settles_no_gate(runner):
    g = Graph()
    g.inputs.append(models.helper.make_tensor_sequence_value_info("items", models.FLOAT, [4]))
    model = g.save(g.ConcatFromSequence("items", axis=0))
    assert "items" in runner(model, *BRIEF, *LOOSE, code=3).warnings["default_dims"]
    runner(model, *BRIEF, *LOOSE, "--default-dim", 5)


@pytest.mark.parametrize(("sizes", "code"), [("typical", 0), ("smallest", 3)])
def test_an_older_report_asked_for_typical_sizes_only_if_it_names_them(runner, sizes, code):
    """Those releases gave a stream a typical chunk under "smallest"."""
    report = runner(text_model(), *BRIEF).report
    del report["config"]["sizes_are_asked"], report["inputs"][0]["batch_axes"]
    report["config"]["sizes"] = sizes
    Path("old.json").write_text(json.dumps(report))
    runner("show", "old.json", *LOOSE, code=code)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
@pytest.mark.parametrize("flags", [(), ("--sizes", "typical")])
def test_a_size_is_cut_to_what_the_intermediate_tensors_leave_room_for(runner, flags):
    g = Graph()
    model = g.save(outer_product(g, g.Conv(g.input("x", [1, 1, "samples"]), filled(1, 1, 1))))
    result = runner(
        model, "--iterations", 1, "--threads", 1, *flags, *LOOSE, code=3, preexec_fn=limit_memory
    )
    assert shapes(result) == [[1, 1, 4096]]
    assert result.report["input_plan"]["search"] is None
    assert "cut to fit in memory" in result.report["inputs"][0]["reason"]
    assert outcomes(result) == ["not settled"]


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
def test_both_sides_of_a_picture_are_cut_alike(runner):
    g = Graph()
    maps = g.Conv(g.input("x", [1, 3, "height", "width"]), filled(1, 3, 1, 1))
    model = g.save(outer_product(g, g.Reshape(maps, [1, 1, -1])))
    assert "[1, 3, 64, 64]" in runner(model, "--list-io", preexec_fn=limit_memory).out


def fused(g, x):
    return g.MultiHeadAttention(x, x, x, num_heads=2, unidirectional=1, **MS)


def projecting(g, x):
    return g.Attention(x, filled(4, 12), filled(12), num_heads=2, **MS)


def after_a_lost_shape(attend):
    return lambda g, x: attend(
        g, g.Compress(x, g.Greater(g.ReduceMax(x, axes=[0, 2], keepdims=0), -9.0), axis=1)
    )


def unfused(g, x):
    return g.MatMul(g.MatMul(x, g.Transpose(x, perm=[0, 2, 1])), x)


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")
@pytest.mark.parametrize(
    ("attend", "samples"),
    [
        (fused, 3000),
        (projecting, 3000),
        (after_a_lost_shape(fused), 3000),
        (after_a_lost_shape(unfused), 4096),
    ],
)
def test_scores_that_no_tensor_shows_count_too(runner, attend, samples):
    g = Graph()
    frames = g.Conv(g.input("x", [1, 1, "samples"]), filled(4, 1, 1))
    model = g.save(attend(g, g.Transpose(frames, perm=[0, 2, 1])))
    assert f"[1, 1, {samples}]" in runner(model, "--list-io", preexec_fn=limit_memory).out


def test_a_size_that_runs_out_of_memory_all_the_same_gives_way_to_the_smallest(runner):
    g = Graph()
    signal = g.Conv(g.input("x", [1, 1, "samples"]), filled(1, 1, 1))
    # No rule can tell how many elements are kept. All are, and their cube fits no machine.
    kept = g.Compress(signal, g.Reshape(g.Greater(signal, -1.0), [-1]))
    sides = g.Mul(g.Shape(kept), [1, 1, 1])
    result = runner(g.save(g.ReduceSum(g.Expand(1.0, sides))), *BRIEF)
    assert shapes(result) == [[1, 1, 1]]
    assert "memory" in result.report["input_plan"]["search"]["first_error"]
    assert "memory" in result.warnings["toy_size"]


def test_a_size_that_only_the_runtime_refuses_gives_way_to_one_that_runs(runner):
    g = Graph()
    ids = g.input("ids", ["batch", "length"], INT)
    places = g.Sub(g.CumSum(g.Cast(g.GreaterOrEqual(ids, 0), to=INT), 1), 1)
    model = g.save(g.Add(g.Gather(filled(50, 16), ids), g.Gather(filled(40, 16), places)))
    result = runner(model, *BRIEF)
    assert 16 <= shapes(result)[0][1] <= 40
    assert result.report["status"] == "ok"


@pytest.mark.parametrize("flags", [(), ("--stream",)])
def test_a_model_with_a_state_gets_a_chunk_and_not_a_whole_clip(runner, flags):
    g = Graph()
    heard = g.Conv(g.input("audio", ["batch", 1, "samples"]), filled(8, 1, 4), strides=[4])
    state = g.Tanh(g.Add(g.ReduceMean(heard, axes=[2], keepdims=0), g.input("h", ["batch", 8])))
    outputs = [models.value(g.ReduceSum(state), [1, 1]), models.value(state, ["batch", 8])]
    result = runner(models.save(g.nodes, g.inputs, outputs, g.weights), *BRIEF, *flags)
    assert shapes(result) == [[1, 1, 512], [1, 8]][: 1 if flags else 2]
