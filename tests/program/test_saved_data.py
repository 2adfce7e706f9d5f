"""Data as people have it: folders of archives, raw files, other types, inputs that are left out."""

import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from tests.program import models
from tests.program.graphs import ML, TEXT, Graph, fed, filled, shapes
from tests.program.loops import decoders

ENGINES = {"ort": (), "python": ("--engine", "python", "--python", sys.executable)}
BRIEF = ("--warmup", 0, "--iterations", 1)


def output_of(runner, *words):
    runner(*words, *BRIEF, "--save-outputs", "out.npz")
    return next(iter(np.load("out.npz").values())).tolist()


def passing(shape, dtype=models.FLOAT):
    return models.identity(models.value("x", shape, dtype))


def save_sets(*numbers):
    Path("sets").mkdir()
    for number in numbers:
        np.savez(f"sets/{number}.npz", x=np.ones(number, np.float32))
    return sorted(Path("sets").iterdir())


def test_a_folder_of_archives_and_a_pattern_are_read_in_natural_order(runner):
    model, expanded = passing(["n"]), save_sets(2, 10, 30)
    Path("sets/._2.npz").write_text("from a Mac")
    Path("sets/labels.txt").write_text("cat")
    for given in (["sets"], expanded):
        result = runner("--inputs", *given, model, "--iterations", 3)
        assert (shapes(result), result.report["input_plan"]["data_sets"]) == ([[2]], 3)
    compared = runner("compare", "--inputs", *expanded, model, model, "--repeat", 1, *BRIEF)
    assert [case["input_plan"]["data_sets"] for case in compared.report["cases"]] == [3, 3]
    assert "the folder itself" in runner(model, "--inputs", "sets/*.npz", code=2).err
    overwriting = ("--inputs", "sets", "--save-outputs", "sets/2.npz")
    assert "would overwrite an input file" in runner(model, *overwriting, code=2).err


@pytest.mark.parametrize("engine", ENGINES)
def test_each_sample_names_the_set_that_it_ran_on(runner, engine):
    g = Graph()
    x = g.input("x", ["n", 512])
    model = g.save(g.MatMul(g.MatMul(x, filled(512, 512)), filled(512, 512)))
    for number, rows in enumerate((1, 1024, 1)):
        np.savez(f"{number}.npz", x=np.ones((rows, 512), np.float32))
    flags = ("--inputs", ".", "--warmup", 4, "--iterations", 30, "--threads", 1)
    latency = runner(model, *flags, *ENGINES[engine]).report["latency"]
    times, sets = np.array(latency["samples_ms"]), np.array(latency["sample_sets"])
    assert np.bincount(sets).tolist() == [10, 10, 10]
    assert (np.diff(sets) % 3 == 1).all()
    first, long, last = (np.median(times[sets == number]) for number in range(3))
    assert long > 5 * max(first, last)


@pytest.mark.parametrize(
    "array",
    [
        filled(1, 3, 4),
        np.zeros((1, 3, 4), np.float32),
        np.frombuffer(b"PK\3\4" * 12, np.float32).reshape(1, 3, 4),
    ],
)
def test_raw_data_of_the_right_size_is_read(runner, array):
    array.tofile("x.bin")
    result, arrays = fed(runner, passing(["batch", 3, 4]), "--input", "x=x.bin")
    assert np.array_equal(arrays["x"], array)
    assert "as raw float32" in result.out


def test_raw_data_of_another_size_gets_a_cure_that_works(runner):
    array = filled(2, 3, 4)
    array.tofile("x.bin")
    array.tofile("x.jpg")
    model = passing(["batch", 3, 4])
    assert "--shape x=2x3x4" in runner(model, "--input", "x=x.bin", code=2).err
    for cure in (("--shape", "x=2x3x4"), ("--dim", "batch=2")):
        assert np.array_equal(fed(runner, model, "--input", "x=x.bin", *cure)[1]["x"], array)
    assert "decoded values" in runner(model, "--input", "x=x.jpg", code=2).err
    assert "astype('float32')" in runner(passing([5]), "--input", "x=x.bin", code=2).err


def test_a_tensor_proto_is_known_under_any_name(runner):
    onnx.save_tensor(models.weight("x", filled(4)), "x.pb")
    Path("x.pb").rename("x.bin")
    assert np.array_equal(fed(runner, passing([4]), "--input", "x=x.bin")[1]["x"], filled(4))


def test_any_file_is_an_input_of_bytes_or_one_string(runner):
    content = "PK\3\4, or any other start: été\n"
    Path("sound.wav").write_bytes(content.encode())
    for shape in (["n"], [1, "n"], ["batch", "n"]):
        _, arrays = fed(runner, passing(shape, TensorProto.UINT8), "--input", "x=sound.wav")
        assert (arrays["x"].tobytes(), arrays["x"].shape[-1]) == (
            content.encode(),
            arrays["x"].size,
        )
    assert fed(runner, passing([1], TEXT), "--input", "x=sound.wav")[1]["x"].tolist() == [content]
    pixels = passing([1, "h", "w", 1], TensorProto.UINT8)
    assert "decoded values" in runner(pixels, "--input", "x=sound.wav", code=2).err


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([0.1, -np.inf, np.nan, 1e-60], "float32"),
        ([0.1, -np.inf, np.nan, 65504], "float16"),
        ([-(2**31), 7], "int32"),
        ([0, 255], "uint8"),
        ([0, 1], "bool"),
        ([3, 2**24], "float32"),
        ([3.0, -1.0], "int64"),
        (np.int32([-5, 2**31 - 1]), "int64"),
    ],
)
def test_values_that_fit_are_converted_with_a_note(runner, values, dtype):
    np.savez("in.npz", x=values)
    model = passing(["n"], helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
    result, arrays = fed(runner, model, "--inputs", "in.npz")
    assert arrays["x"].dtype == dtype
    np.testing.assert_array_equal(arrays["x"], np.array(values).astype(dtype))
    assert f"from {np.array(values).dtype} to {dtype}" in result.warnings["converted_input"]


@pytest.mark.parametrize(
    ("values", "dtype", "cause"),
    [
        ([1.0, 1e39], "float32", "1e+39 does not fit"),
        ([1, 2**31], "int32", "2147483648 does not fit"),
        ([-1], "uint8", "-1 does not fit"),
        ([2], "bool", "2 does not fit"),
        ([np.nan], "int64", "nan does not fit"),
        ([2**24 + 1], "float32", "16777217 does not fit"),
        (np.uint8([255]), "float32", "astype()"),
    ],
)
def test_values_that_do_not_fit_are_refused_in_any_set(runner, values, dtype, cause):
    np.savez("1.npz", x=np.ones(1, dtype))
    np.savez("2.npz", x=values)
    model = passing(["n"], helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
    result = runner(model, "--inputs", ".", code=2)
    assert cause in result.err
    assert "2.npz" in result.err


def test_strings_are_a_list_only_where_that_is_clear(runner):
    def strings(shape, text):
        return fed(runner, passing(shape, TEXT), "--value", f"x={text}")[1]["x"].tolist()

    assert strings(["n", 3], "12, 3.5,card") == [["12", "3.5", "card"]]
    assert strings(["n"], "hello, world") == ["hello, world"]
    assert strings(["n"], '["a, b", " c"]') == ["a, b", " c"]


def with_default(**options):
    g = Graph()
    x, gain = g.input("x", [1]), g.input("gain", [])
    g.weights.append(models.weight(gain, np.float32(2)))
    return g.save(g.Mul(x, gain), **options)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_default_gives_way_to_a_given_value(runner, engine):
    run = (with_default(), *ENGINES[engine])
    np.savez("with.npz", x=[5.0], gain=4)
    np.savez("without.npz", x=[5.0])
    assert output_of(runner, *run, "--value", "x=5") == [10]
    assert output_of(runner, *run, "--value", "x=5", "--value", "gain=3") == [15]
    assert output_of(runner, *run, "--inputs", "with.npz", "without.npz") == [20]
    assert output_of(runner, *run, "--inputs", "without.npz", "--inputs", "with.npz") == [10]


@pytest.mark.parametrize("command", [("--inputs",), ("accuracy", "model.onnx", "--data")])
def test_a_misspelt_array_does_not_leave_the_default_in_place(runner, command):
    model = with_default()
    np.savez("in.npz", x=[5.0], gian=4)
    error = runner(*command, "in.npz", model, code=2).err
    assert "array 'gian', which no input takes, and none for the input 'gain'" in error


def test_a_mask_that_the_loop_would_pass_over_is_refused(runner):
    np.savez("in.npz", input_ids=[[0, 6, 7]], attention_mask=[[0, 1, 1]])
    words = (decoders.grouped_query("model.onnx"), "--generate", "--inputs", "in.npz")
    assert "'attention_mask', but the loop makes that input" in runner(*words, code=2).err


def test_a_prompt_under_another_name_does_not_give_way_to_random_tokens(runner):
    run = (decoders.grouped_query("model.onnx"), "--generate", "--new-tokens", 2, *BRIEF)
    np.savez("in.npz", tokens=[[5, 6, 7]])
    error = runner(*run, "--inputs", "in.npz", code=2).err
    assert "no array for the input input_ids; it holds tokens," in error
    np.savez("in.npz", input_ids=[[5, 6, 7]], labels=[[6, 7, 8]])
    result = runner(*run, "--inputs", "in.npz")
    assert shapes(result) == [[1, 3]]
    assert "not used: labels." in result.warnings["unused_arrays"]


def test_one_file_is_one_call_or_many_samples(runner):
    model = passing(["batch", 4])
    np.savez("data.npz", x=filled(60, 4), labels=np.zeros(60, np.int64))
    compared = runner("compare", model, model, "--inputs", "data.npz", "--repeat", 1, *BRIEF).report
    assert [case["inputs"][0]["shape"] for case in compared["cases"]] == [[60, 4], [60, 4]]
    evaluated = runner("accuracy", model, model, "--data", "data.npz").report
    assert (evaluated["samples"], evaluated["cases"][1]["inputs"][0]["shape"]) == (60, [1, 4])


def test_a_folder_of_arrays_feeds_a_model_with_one_input(runner):
    for number in (2, 10):
        np.save(f"{number}.npy", np.full(number, number, np.float64))
    model = passing(["n"])
    sets = runner(model, "--inputs", ".", "--iterations", 2).report["input_plan"]["sets"]
    assert [one["shapes"] for one in sets] == [[[2]], [[10]]]
    assert output_of(runner, model, "--inputs", "2.npy") == [2, 2]


def test_a_default_that_cannot_give_way_is_refused(runner):
    flags = ("--value", "gain=3")
    assert "default of 'gain'" in runner(with_default(), *flags, "--engine", "tract", code=2).err
    assert "IR version 3" in runner(with_default(ir=3, opset=8), *flags, code=2).err


def test_the_note_on_a_branch_follows_a_given_default_and_names_the_other_branch(runner):
    g, a, b = Graph(), Graph("a"), Graph("b")
    x, switch = g.input("x", [1]), g.input("switch", [1], TensorProto.BOOL)
    g.weights.append(models.weight(switch, [True]))
    branches = {"then_branch": a.subgraph(a.Neg(x)), "else_branch": b.subgraph(b.Abs(x))}
    model = g.save(g.If(g.Identity(switch), **branches))
    note = runner(model, *BRIEF, "--value", "switch=false").warnings["value_dependent"]
    assert "else_branch was timed; --value switch=true times the other" in note


@pytest.mark.parametrize("engine", ENGINES)
def test_an_optional_input_can_be_left_out(runner, engine):
    g = Graph()
    g.input("x", [2])
    bias = g.typed_input("bias", helper.make_optional_type_proto(g.inputs[0].type))
    model = g.save(g.OptionalHasElement(bias), opset=18)
    run = (model, *ENGINES[engine])
    np.savez("with.npz", x=filled(2), bias=filled(2))
    np.savez("without.npz", x=filled(2))
    assert output_of(runner, *run, "--inputs", "with.npz") is True
    assert output_of(runner, *run, "--inputs", "without.npz") is False
    assert output_of(runner, *run, "--value", "bias=none") is False
    both = runner("compare", model, *run, "--inputs", "without.npz", "--repeat", 1, *BRIEF)
    assert "Its inputs do not have" not in both.out + both.err


def test_maps_and_sequences_are_read_as_they_are_saved(runner):
    g = Graph()
    number = helper.make_tensor_type_proto(models.FLOAT, [])
    mapping = g.typed_input("m", helper.make_map_type_proto(TEXT, number))
    row = helper.make_tensor_type_proto(models.FLOAT, [1, "n"])
    rows = g.ConcatFromSequence(g.typed_input("s", helper.make_sequence_type_proto(row)), axis=1)
    vector = g.DictVectorizer(mapping, string_vocabulary=["p", "q"], **ML)
    model = g.save(g.Concat(vector, rows, axis=1))
    generated = output_of(runner, model, "--save-inputs", "saved.npz")
    assert output_of(runner, model, "--inputs", "saved.npz") == generated
    own = {"m/keys": ["q", "p"], "m/values": [2.0, 1.0], "s/0": [[3.0]], "s/1": [[4.0, 5.0]]}
    np.savez("own.npz", **own)
    assert output_of(runner, model, "--inputs", "own.npz") == [[1, 2, 3, 4, 5]]
    np.savez("own.npz", **own | {"s/3": [[6.0]]})
    assert "no array for the input s/2;" in runner(model, "--inputs", "own.npz", code=2).err
    np.savez("own.npz", **own | {"m/values": [2.0]})
    assert "as long a list of values" in runner(model, "--inputs", "own.npz", code=2).err
    assert "'m/keys' and 'm/values'" in runner(model, "--input", "m=own.npz", code=2).err


def test_a_file_that_may_be_taken_for_pixels_gets_a_warning(runner):
    Path("photo.jpg").write_bytes(bytes(range(50)))

    def codes(shape, *flags):
        model = models.identity(models.value("x", shape, onnx.TensorProto.UINT8))
        return runner(model, "--input", "x=photo.jpg", "--iterations", 1, *flags).warnings

    assert "--shape x=1x50" in codes(["h", "w"])["undecoded_input"]
    assert "undecoded_input" not in codes(["h", "w"], "--shape", "x=1x50")
    assert "undecoded_input" not in codes(["batch", "n"])
