"""What is said about a model's weights: their count, their memory and their effect on speed."""

import numpy as np
import onnx
import pytest

from tests.program import models
from tests.program.graphs import INT, MS, Graph, filled

QUICK = ("--iterations", 2, "--threads", 1)
WIDTH = 1536
SQUARE = (WIDTH, WIDTH)


def product_with(g, weight, dtype=models.FLOAT):
    return g.MatMul(g.input("x", [1, WIDTH], dtype), weight)


def halves(g):
    return product_with(g, filled(*SQUARE).astype(np.float16), onnx.TensorProto.FLOAT16)


def cast(g):
    return product_with(g, g.Cast(np.ones(SQUARE, np.int8), to=models.FLOAT))


def dequantised(g):
    return product_with(g, g.DequantizeLinear(np.ones(SQUARE, np.int8), 0.1))


def generated(g):
    return product_with(g, g.ConstantOfShape(SQUARE))


def tied(g):
    rows = g.Gather(filled(*SQUARE), g.input("ids", [1], INT))
    return g.MatMul(rows, g.Transpose(g.weights[0].name))


def plain(g):
    return product_with(g, filled(*SQUARE))


def saved(build, **options):
    g = Graph()
    return g.save(build(g), **options)


def config(*keys):
    return [word for key in keys for word in ("--session-config", f"session.{key}=1")]


@pytest.mark.parametrize(
    ("build", "flags", "cause"),
    [
        (halves, (), "float16 weights are converted"),
        (cast, (), "Cast runs once"),
        (dequantised, config("disable_quant_qdq"), "DequantizeLinear runs once"),
        (generated, (), "ConstantOfShape makes tensors"),
        (tied, (), "a weight that different operators share"),
    ],
)
def test_weights_that_grow_as_they_load_are_explained(runner, build, flags, cause):
    result = runner(saved(build), *flags, *QUICK)
    assert f"as stored: {cause}" in result.warnings["large_weights"]
    assert ";" not in result.warnings["large_weights"]
    assert "The weights take" in result.out


@pytest.mark.parametrize("build", [plain, dequantised])
def test_weights_that_keep_their_size_get_no_note(runner, build):
    assert "large_weights" not in runner(saved(build), *QUICK).warnings


def test_an_operator_that_the_runtime_fused_away_is_not_blamed(runner):
    """Folded, the DequantizeLinear would add as much as the ConstantOfShape does."""
    g = Graph()
    model = g.save(g.MatMul(dequantised(g), g.ConstantOfShape(SQUARE)))
    message = runner(model, *QUICK).warnings["large_weights"]
    assert "DequantizeLinear" not in message
    assert "once the runtime has optimised it" in message


def test_copies_beside_a_mapped_file_are_named(runner):
    runner(saved(plain), "--optimized-model-path", "model.ort", *QUICK)
    assert "large_weights" not in runner("model.ort", *QUICK).warnings
    kept = config("use_ort_model_bytes_for_initializers", "use_memory_mapped_ort_model")
    assert "beside the mapped file" in runner("model.ort", *kept, *QUICK).warnings["large_weights"]


def test_an_old_runtimes_arena_is_named_with_a_cure_that_works(runner, oldest_runtime):
    old = (saved(plain), "--ort-dylib", oldest_runtime, *QUICK)
    assert "--disable-cpu-arena" in runner(*old).warnings["large_weights"]
    assert "large_weights" not in runner(*old, "--disable-cpu-arena").warnings


def four_bits(path, **attributes):
    g = Graph()
    packed, scales = np.full((64, 4, 16), 0x9A, np.uint8), filled(64 * 4)
    sizes = {"K": 128, "N": 64, "bits": 4, "block_size": 32}
    y = g.MatMulNBits(g.input("x", [1, 128]), packed, scales, **sizes, **attributes, **MS)
    return g.save(y, path=path)


def advice_of(result):
    return {advice["code"]: advice for advice in result.report["advice"]}


def test_packed_weights_count_one_by_one_and_get_advice(runner):
    result = runner(four_bits("float.onnx"), *QUICK)
    assert result.report["model"]["weights"]["parameters"] == 128 * 64
    assert "accuracy_level=4" in advice_of(result)["slow_int4"]["message"]
    assert advice_of(runner(four_bits("int8.onnx", accuracy_level=4), *QUICK)) == {}
    compared = runner("compare", "float.onnx", "int8.onnx", "--repeat", 1, *QUICK)
    assert compared.out.count("accuracy_level=4") == 1


def decayed(g):
    weight = filled(512, 512)
    weight[::4] *= np.float32(1e-36)
    weight[1::4] = 0
    return g.MatMul(g.MatMul(g.input("x", [1, 512]), filled(512, 512)), weight)


@pytest.mark.parametrize("storage", ["inside", "external", "ort"])
def test_denormal_weights_are_found(runner, storage):
    model = saved(decayed, save_as_external_data=storage == "external")
    if storage == "ort":
        runner(model, "--optimized-model-path", model := "model.ort", *QUICK)
    message = advice_of(runner(model, *QUICK))["denormal_weights"]["message"]
    assert 6 <= float(message.split()[1].rstrip("%")) <= 20
    assert "'vw1'" in message
    assert "session.set_denormal_as_zero=1" in message


def test_the_advice_on_denormals_can_be_followed(runner):
    command = advice_of(runner(saved(decayed), *QUICK))["denormal_weights"]["command"]
    compared = runner(*command[1:], "--repeat", 1)
    assert [len(case["advice"]) for case in compared.report["cases"]] == [1, 0]
    assert compared.out.count("are denormal") == 1
    assert advice_of(runner(saved(plain), *QUICK)) == {}
