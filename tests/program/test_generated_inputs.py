"""Shapes and values from the flags."""

import resource

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.program import models
from tests.program.runner import LARGE_REDUCE, MIB

TYPES = "FLOAT16 FLOAT DOUBLE BFLOAT16 INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 BOOL"


def every_type():
    return [models.value(name, [64], getattr(TensorProto, name)) for name in TYPES.split()]


def hashes(result):
    return [item["content_hash"] for item in result.report["inputs"]]


def test_every_type_runs_and_follows_the_seed(runner, each_runtime):
    model = models.identity(*every_type())
    first, again, other = (hashes(runner(model, "--seed", n, *each_runtime)) for n in (42, 42, 43))
    assert first == again == hashes(runner(model))
    assert not set(first) & set(other)


@pytest.mark.parametrize(("flags", "number"), [("--fill ones", 1), ("--fill zeros", 0)])
def test_fills_are_numpys_own_ones_and_zeros(runner, flags, number):
    inputs = every_type()
    dtypes = {x.name: helper.tensor_dtype_to_np_dtype(x.type.tensor_type.elem_type) for x in inputs}
    np.savez("same.npz", **{name: np.full(64, number, dtype) for name, dtype in dtypes.items()})
    model = models.identity(*inputs)
    assert hashes(runner(model, *flags.split())) == hashes(runner(model, "--inputs", "same.npz"))


def test_int_fill_max_bounds_the_integers(runner):
    table = [models.weight("table", np.ones(3, np.float32))]
    nodes = [models.node("Gather", ["table", "i"], ["y"])]
    inputs = [models.value("i", [500], TensorProto.INT64)]
    model = models.save(nodes, inputs, [models.value("y", [500])], table)
    runner(model, "--int-fill-max", 2)
    result = runner(model, "--int-fill-max", 3, code=1)
    assert "out of data bounds" in result.err
    assert result.report["error"]["phase"] == "warmup"


def test_axes_with_one_name_agree_and_the_rest_take_the_default(runner):
    model = models.identity(models.value("a", ["n", None]), models.value("b", ["m", "n", -1]))
    report = runner(model, "--shape", "a=5x7", "--default-dim", 2).report
    assert [output["shape"] for output in report["outputs"]] == [[5, 7], [2, 5, 2]]
    assert [item["default_axes"] for item in report["inputs"]] == [[], [0, 2]]


def test_an_unknown_rank_is_never_guessed(runner, each_runtime):
    model = models.identity(models.value("x", None), models.value("scalar", []))
    assert "--shape x=" in runner(model, *each_runtime, code=2).err
    report = runner(model, "--shape", "x=2x3", *each_runtime).report
    assert [item["declared_shape"] for item in report["inputs"]] == [None, []]
    assert [output["shape"] for output in report["outputs"]] == [[2, 3], []]


@pytest.mark.parametrize(
    ("flags", "both_sides"),
    [
        ("--shape y=2x3", ("'y'", "x")),
        ("--shape x=2x4", ("[2, 4]", "[n, 3]")),
        ("--shape x=2", ("[2]", "[n, 3]")),
        ("--shape x=2x3 --dim n=5", ("n to 5", "n is 2")),
    ],
)
def test_a_shape_that_cannot_be_right(runner, flags, both_sides):
    result = runner(models.identity(models.value("x", ["n", 3])), *flags.split(), code=2)
    assert all(side in result.err for side in both_sides)


def test_an_unsupported_type_is_named(runner):
    model = models.identity(models.value("z", [1], TensorProto.COMPLEX64))
    assert "'z' has the type complex64" in runner(model, code=2).err


def test_inputs_that_are_too_large_are_refused_before_a_worker_starts(runner):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))

    assert "overflows" in runner(LARGE_REDUCE, "--default-dim", 2**32, code=2).err
    assert "3.6 PiB" in runner(LARGE_REDUCE, "--default-dim", 10**5, code=2).err
    result = runner(LARGE_REDUCE, "--default-dim", 600, code=2, preexec_fn=limit)
    assert "512.0 MiB is available" in result.err
    assert result.saved == []
