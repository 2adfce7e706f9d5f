"""Values that follow from an input's uses. The names mean nothing unless a test is about them."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from tests.program import models
from tests.program.graphs import BOOL, INT, ML, MS, TEXT, Graph, derived, fed, filled, span


def two_tables():
    g = Graph()
    a, b = g.input("a", ["n", "s"], INT), g.input("b", ["n", "s"], INT)
    moved = g.Reshape(g.Cast(b, to=TensorProto.INT32), g.Shape(a))
    positions = g.Gather(filled(64, 4), g.Range(0, g.size(a, 1), 1))
    return g.save(g.Sum(g.Gather(filled(1000, 4), a), g.Gather(filled(2, 4), moved), positions))


def test_indices_fill_their_tables(runner, each_runtime):
    result, arrays = derived(runner, two_tables(), "--dim", "s=64", "--dim", "n=200", *each_runtime)
    assert (span(arrays["a"]), span(arrays["b"])) == ((0, 999), (0, 1))
    assert "0..1: indexes a table of 2 rows" in result.out
    assert "value_dependent" not in result.warnings


def test_a_length_past_the_position_table_is_refused_with_the_limit(runner):
    error = runner(two_tables(), "--dim", "s=65", code=1).report["error"]["message"]
    assert "at most 64" in error
    assert "--dim s=64" in error


def test_list_io_and_ort_files_give_the_reasons(runner):
    model = two_tables()
    assert "0..999: indexes a table of 1000 rows" in runner(model, "--list-io").out
    runner(model, "--optimized-model-path", "m.ort", "--graph-optimization-level", "basic")
    listed = json.loads(runner("m.ort", "--list-io", "--dim", "s=8", "--output-format", "json").out)
    assert listed["inputs"][1]["reason"] == "0..1: indexes a table of 2 rows"


ROWS = filled(10, 2)
INDEX_USES = {
    "shifted": (lambda g, i: g.Gather(ROWS, g.Sub(i, 100)), (100, 109)),
    "scaled": (lambda g, i: g.Gather(ROWS, g.Add(g.Mul(i, 3), 2)), (0, 2)),
    "divided": (lambda g, i: g.Gather(ROWS, g.Div(i, 4)), (0, 39)),
    "mirrored": (lambda g, i: g.Gather(ROWS, g.Sub(30, i)), (21, 30)),
    "twice": (lambda g, i: g.Add(g.Gather(filled(3, 2), i), g.Gather(ROWS, i)), (0, 2)),
    "quantised": (lambda g, i: g.Gather(g.DequantizeLinear(np.ones(5, np.int8), 0.5), i), (0, 4)),
    "in_an_input": (lambda g, i: g.Gather(g.input("t", [3, 6]), i, axis=1), (0, 5)),
    "computed": (lambda g, i: g.Gather(g.MatMul(g.input("t", [10]), ROWS), i), (0, 1)),
    "divisor": (lambda g, i: g.Div(100, i), (1, 15)),
    "categories": (lambda g, i: g.OneHotEncoder(i, cats_int64s=[70, 90], zeros=0, **ML), (70, 90)),
}


@pytest.mark.parametrize("use", INDEX_USES)
def test_a_range_follows_from_its_use(runner, use):
    build, expected = INDEX_USES[use]
    g = Graph()
    _, arrays = derived(runner, g.save(build(g, g.input("i", [500], INT))))
    assert span(arrays["i"]) == expected


def test_each_column_has_its_own_range(runner):
    g = Graph()
    x, y = g.input("x", [300, 3], INT), g.input("y", [300, 2], INT)
    first, rest = g.Split(x, [1, 2], axis=1, outputs=2)
    outputs = (
        g.Gather(filled(2), first),
        g.Gather(filled(5), g.Gather(rest, 0, axis=1)),
        g.Gather(filled(30), g.Slice(g.Transpose(x), [2], [3], [0])),
        g.GatherND(filled(3, 20), y),
    )
    _, arrays = derived(runner, g.save(*outputs))
    assert arrays["x"].max(0).tolist() == [1, 4, 29]
    assert arrays["y"].max(0).tolist() == [2, 19]


def test_uses_inside_functions_and_loops_count(runner):
    body = Graph("b")
    body.input("n", [], INT)
    rows = body.Gather(filled(3), "i"), body.Gather(filled(4), "n")
    g = Graph()
    step = body.subgraph(body.Identity(body.input("go", [], BOOL)), *rows)
    looped = g.Loop(g.input("trips", [], INT), True, body=step, outputs=2)
    g.input("i", [99], INT)
    model = onnx.load(g.save(*looped, g.Pick(filled(2, 6), g.input("j", [99], INT), domain="own")))
    inner = models.node("Gather", ["t", "k"], ["r"])
    inner.attribute.append(helper.make_attribute_ref("axis", onnx.AttributeProto.INT))
    opsets = [helper.make_opsetid("", 17)]
    function = helper.make_function("own", "Pick", ["t", "k"], ["r"], [inner], opsets, ["axis"])
    model.functions.append(function)
    model.graph.node[-1].attribute.append(helper.make_attribute("axis", 1))
    onnx.save(model, "model.onnx")
    result, arrays = derived(runner, "model.onnx")
    assert (span(arrays["i"]), span(arrays["j"])) == ((0, 2), (0, 5))
    assert 1 <= arrays["trips"] <= 4
    assert "Loop" in result.warnings["value_dependent"]


MASK_USES = {
    "pooling": lambda g, m: g.Div(g.input("x", [1, 1]), g.Clip(g.ReduceSum(m, [1]), 1e-9)),
    "additive": lambda g, m: g.Softmax(g.Mul(g.Sub(1.0, m), -1e4)),
    "where": lambda g, m: g.Where(g.Equal(m, 0.0), -1e9, g.input("x", [1, 50])),
}


@pytest.mark.parametrize("use", MASK_USES)
def test_a_mask_is_all_ones(runner, use):
    g = Graph()
    mask = g.Cast(g.input("m", [1, 50], INT), to=models.FLOAT)
    assert derived(runner, g.save(MASK_USES[use](g, mask)))[1]["m"].tolist() == [[1] * 50]


def test_group_query_attention_gets_its_lengths_from_the_mask(runner):
    g = Graph()
    q, m = g.input("q", ["b", "s", 16]), g.input("m", ["b", "t"], INT)
    past = [g.input(name, ["b", 2, "p", 8]) for name in "kv"]
    lengths = g.Sub(g.ReduceSum(m, [1], keepdims=0), 1), g.size(m, 1)
    lengths = [g.Cast(length, to=TensorProto.INT32) for length in lengths]
    heads = {"num_heads": 2, "kv_num_heads": 2, "outputs": 3}
    model = g.save(*g.GroupQueryAttention(q, q, q, *past, *lengths, **heads, **MS))
    assert derived(runner, model, "--dim", "p=6")[1]["m"].tolist() == [[1] * 7]


def test_fused_bert_operators(runner):
    g = Graph()
    ids, kinds, mask = (g.input(name, [1, 60], TensorProto.INT32) for name in "abc")
    tables = filled(9, 8), filled(64, 8), filled(2, 8), filled(8), filled(8)
    x, _ = g.EmbedLayerNormalization(ids, kinds, *tables, mask, outputs=2, **MS)
    length = g.input("d", [1], TensorProto.INT32)
    model = g.save(g.Attention(x, filled(8, 24), filled(24), length, num_heads=2, **MS))
    spans = [span(array) for array in derived(runner, model)[1].values()]
    assert spans == [(0, 8), (0, 1), (1, 1), (60, 60)]


@pytest.mark.parametrize("heavy_side", ["then_branch", "else_branch"])
def test_the_heavy_branch_is_timed_and_named(runner, heavy_side):
    heavy, light, g = Graph("h"), Graph("l"), Graph()
    (light_side,) = {"then_branch", "else_branch"} - {heavy_side}
    branches = {
        heavy_side: heavy.subgraph(heavy.MatMul(heavy.Gather(filled(4, 8), "i"), filled(8, 8))),
        light_side: light.subgraph(light.Gather(filled(3, 8), "i")),
    }
    g.input("i", [99], INT)
    model = g.save(g.If(g.input("c", [1], BOOL), **branches))
    result, arrays = derived(runner, model)
    assert (arrays["c"][0], arrays["i"].max()) == (heavy_side == "then_branch", 2)
    assert f"its {heavy_side} was timed" in result.warnings["value_dependent"]
    other = runner(model, "--value", f"c={heavy_side != 'then_branch'}").report
    assert other["input_plan"]["value_dependent_nodes"][0]["branch"] == light_side


LENGTH_USES = {
    "slice": lambda g, x, n: g.Slice(x, [0], n, [1]),
    "mask": lambda g, x, n: g.Less(g.Range(0, g.size(x, 1), 1), n),
    "range": lambda g, x, n: g.Mul(
        x, g.Unsqueeze(g.Cast(g.Range(0, g.ReduceMax(n, keepdims=0), 1), to=models.FLOAT), [1])
    ),
    "lstm": lambda g, x, n: g.RNN(
        g.Transpose(x, perm=[1, 0, 2]),
        *(filled(1, 4, 80), filled(1, 4, 4), ""),
        g.Cast(n, to=TensorProto.INT32),
        hidden_size=4,
    ),
}


@pytest.mark.parametrize("use", LENGTH_USES)
def test_a_length_is_that_of_what_it_describes(runner, use):
    g = Graph()
    model = g.save(LENGTH_USES[use](g, g.input("x", [1, "t", 80]), g.input("n", [1], INT)))
    assert derived(runner, model, "--dim", "t=37")[1]["n"].tolist() == [37]


def test_target_sizes_are_the_images_and_scales_are_positive(runner):
    g = Graph()
    image, sizes = g.input("a", [1, 3, 48, 64]), g.input("b", [1, 2], INT)
    boxes = g.Slice(g.Flatten(image), [0], [4], [1])
    scaled = g.Mul(boxes, g.Cast(g.Tile(sizes, [1, 2]), to=models.FLOAT))
    _, arrays = derived(runner, g.save(g.Mul(scaled, g.Gather(g.input("c", [3]), 1))))
    assert arrays["b"].tolist() == [[48, 64]]
    assert arrays["c"].min() >= 0.5


def test_floats_stay_in_their_operators_domains(runner):
    g = Graph()
    a, b, c = (g.input(name, [5000], TensorProto.FLOAT16) for name in "abc")
    outputs = g.Log(a), g.Acosh(g.Cast(b, to=models.FLOAT)), g.Sqrt(g.Sub(c, np.float16(7)))
    _, arrays = derived(runner, g.save(*outputs))
    assert arrays["a"].min() > 0
    assert (arrays["b"].min(), arrays["c"].min()) >= (1, 7)


def test_names_are_the_last_resort(runner):
    names = {"attention_mask": [1, 3], "position_ids": [1, 3], "sr": [], "x_lens": [1]}
    inputs = [models.value(name, shape, INT) for name, shape in names.items()]
    inputs += [models.value("x", [1, 9, 80]), models.value("past_key", [1, 2, 5, 8])]
    result, arrays = derived(runner, models.identity(*inputs))
    assert [arrays[name].tolist() for name in names] == [[[1, 1, 1]], [[5, 6, 7]], 16000, [9]]
    assert [item["values_guessed"] for item in result.report["inputs"]] == [True] * 4 + [False] * 2


def test_strings_come_from_the_models_keys(runner, each_runtime):
    g = Graph()
    words = g.input("w", [50], TEXT)
    mapped = g.CategoryMapper(words, cats_strings=["été", "b"], cats_int64s=[1, 2], **ML)
    model = g.save(mapped, g.Cast(g.input("n", [4], TEXT), to=models.FLOAT))
    assert set(derived(runner, model, *each_runtime)[1]["w"]) == {"été", "b"}


def test_sequences_maps_and_optionals(runner, each_runtime):
    g = Graph()
    tensor = helper.make_tensor_type_proto(models.FLOAT, ["n", 2])
    number = helper.make_tensor_type_proto(models.FLOAT, [])
    items = g.typed_input("s", helper.make_sequence_type_proto(tensor))
    joined = g.ConcatFromSequence(items, axis=0)
    held = g.OptionalGetElement(g.typed_input("o", helper.make_optional_type_proto(tensor)))
    mapping = g.typed_input("m", helper.make_map_type_proto(TEXT, number))
    row = g.DictVectorizer(mapping, string_vocabulary=["p", "q"], **ML)
    zipped = g.ZipMap(row, classlabels_int64s=[3, 4], **ML)
    model = g.save(joined, held, zipped, g.SequenceAt(items, 2))
    _, arrays = fed(runner, model, "--dim", "n=5", "--save-outputs", "out.npz", *each_runtime)
    outputs = np.load("out.npz")
    assert (outputs[joined] == np.concatenate([arrays[f"s/{i}"] for i in range(3)])).all()
    assert (outputs[held] == arrays["o"]).all()
    assert arrays["m/keys"].tolist() == ["p", "q"]
    assert (outputs[f"{zipped}/0/values"] == arrays["m/values"]).all()


@pytest.mark.parametrize("name", ["FLOAT8E4M3FN", "FLOAT8E5M2FNUZ", "INT4", "UINT4", "BFLOAT16"])
def test_narrow_types_mean_to_the_runtime_what_they_mean_here(runner, name):
    g = Graph()
    y = g.Cast(g.input("x", [101], getattr(TensorProto, name)), to=models.FLOAT)
    model = g.save(y, opset=21, ir=10)
    result, _ = fed(runner, model, "--range", "x=1..4", "--save-outputs", "out.npz")
    low, high = span(np.load("out.npz")[y])
    assert 1 <= low < 1.5
    assert 3 < high <= 4
    again = runner(model, "--inputs", "fed.npz").report
    assert again["inputs"][0]["content_hash"] == result.report["inputs"][0]["content_hash"]


@pytest.mark.parametrize(("first", "count"), [(0, 4), (0, 257), (1, 40), (0, 3000)])
def test_a_value_that_is_compared_with_each_class_is_one_of_them(runner, first, count):
    g = Graph()
    hits = g.Equal(g.input("i", [2000, 1], INT), np.arange(first, first + count))
    least, most = span(derived(runner, g.save(hits))[1]["i"])
    assert first <= least <= first + count / 100
    assert first + 0.7 * count <= most < first + count


@pytest.mark.parametrize("pads", [[0, 1, 0, 1], [1, 1, 1, 1]])
def test_an_image_is_smaller_than_its_columns_by_its_padding(runner, pads):
    g = Graph()
    operands = g.input("x", [1, 5, 15]), g.input("image", [2], INT), g.input("block", [2], INT)
    _, arrays = derived(runner, g.save(g.Col2Im(*operands, pads=pads), opset=18))
    assert np.prod(arrays["image"] + [pads[0] + pads[2], 2]) == 15
