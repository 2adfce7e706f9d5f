"""Where the time goes: the profile, the model's size and work, and advice."""

import json
import shlex

import numpy as np
import onnxruntime_ep_webgpu
import pytest
from onnx import TensorProto

from tests.program import models
from tests.program.graphs import BOOL, INT, MS, Graph, filled
from tests.program.runner import MIB

QUICK = ("--threads", 1, "--iterations", 10)


def convolutions(path, quantised):
    g = Graph()
    x = g.input("x", [1, 32, 32, 32])
    for _ in range(2):
        if quantised:
            q, scale, zero = g.DynamicQuantizeLinear(x, outputs=3)
            x = g.ConvInteger(q, np.ones((32, 32, 3, 3), np.uint8), zero, pads=[1] * 4)
            x = g.Mul(g.Cast(x, to=models.FLOAT), scale)
        else:
            x = g.Conv(x, np.ones((32, 32, 3, 3)), pads=[1] * 4)
    return g.save(x, path=path)


def advice_of(result):
    return {advice["code"]: advice for advice in result.report["advice"]}


def test_a_slow_int8_path_is_named(runner, each_runtime):
    result = runner(convolutions("int8.onnx", True), "--profile", *QUICK, *each_runtime)
    profile = result.report["profile"]
    top = profile["operators"][0]
    assert (top["operator"], top["nodes"], top["providers"]) == ("ConvInteger", 2, ["cpu"])
    assert sum(one["share"] for one in profile["operators"]) == pytest.approx(1)
    assert profile["nodes"][0]["output_shapes"] == ["int32[1, 32, 32, 32]"]
    assert (profile["inferences"], profile["inserted"]["casts"]) == (10, 0)
    assert f"{top['share']:.1%}" in result.out
    assert "with the profiler" in result.out
    assert "ConvInteger" in advice_of(result)["slow_int8"]["message"]


def test_a_comparison_names_the_operators_that_differ(runner):
    cases = convolutions("float.onnx", False), convolutions("int8.onnx", True)
    result = runner("compare", *cases, "--profile", *QUICK, "--repeat", 1)
    (difference,) = result.report["operator_differences"]
    changes = {one["operator"]: one["difference_ms"] for one in difference["operators"]}
    assert changes["ConvInteger"] > 0 > changes["Conv"]
    assert {"ConvInteger", "Conv"} == set(list(changes)[:2])
    assert "operators of 'int8.onnx'" in result.out
    baseline = result.report["cases"][0]
    assert baseline["advice"] == []


def test_casts_that_the_runtime_inserts_are_told_from_the_models_own(runner, each_runtime):
    g = Graph()
    half = g.Cast(g.input("x", [64, 64], INT), to=TensorProto.FLOAT16)
    model = g.save(g.MatMul(g.Transpose(half), filled(64, 64).astype(np.float16)))
    flags = ("--profile", "--graph-optimization-level", "disable", *QUICK, *each_runtime)
    result = runner(model, *flags)
    profile = result.report["profile"]
    inserted = [node["name"] for node in profile["nodes"] if node["inserted"]]
    assert profile["inserted"]["casts"] == len(inserted) > 0
    assert all(name.startswith("Inserted") for name in inserted)
    assert profile["inserted"]["transposes"] == 0
    assert "slow_fp16" in advice_of(result)


def test_the_warmup_is_not_in_the_profile(runner, fault_ops):
    flags = ("--profile", "--warmup", 4, "--iterations", 3, *fault_ops)
    (node,) = runner(models.fault("sleep", 4), *flags).report["profile"]["nodes"]
    assert node["time_ms"] < 5


def printed_command(result):
    text = result.out[result.out.index("ort_runner compare") :].split("\n\n")[0]
    return shlex.split(text.replace("\\\n", ""))


@pytest.mark.usefixtures("software_vulkan")
def test_nodes_left_on_the_cpu_come_with_a_command_that_runs(runner):
    g = Graph()
    model = g.save(g.Det(g.Relu(g.input("x", ["n", "n"]))), path="it's a.onnx")
    plugin = ("--provider-library", onnxruntime_ep_webgpu.get_library_path())
    result = runner(model, "--dim", "n=4", "--provider", "webgpu", *plugin, "--profile", *QUICK)
    assert result.report["profile"]["inserted"]["copies"] == 1
    command = advice_of(result)["cpu_fallback"]["command"]
    assert printed_command(result) == command
    cases = runner(*command[1:], "--repeat", 1).report["cases"]
    assert [case["config"]["provider"] for case in cases] == ["cpu", "webgpu"]
    assert cases[1]["inputs"][0]["shape"] == [4, 4]


def test_an_arena_far_above_its_tensors(runner):
    g = Graph()
    model = g.save(g.ReduceMax(g.Neg(g.input("x", ["n", 1024]))))
    result = runner(model, "--dim", "n=8192", *QUICK)
    memory = result.report["memory"]
    assert memory["arena_peak_bytes"] == pytest.approx(32 * MIB, rel=0.05)
    assert memory["working_set"]["pss_bytes"] > 1.5 * memory["arena_peak_bytes"]
    command = advice_of(result)["large_arena"]["command"]
    on, off = runner(*command[1:], "--repeat", 1).report["cases"]
    assert off["memory"]["working_set"]["pss_bytes"] < on["memory"]["working_set"]["pss_bytes"] / 8
    assert off["advice"] == []
    assert runner(model, "--dim", "n=16").report["advice"] == []


def test_weights_are_counted_by_type(runner):
    g = Graph()
    stored = g.Constant(value=models.weight("", np.ones((8, 100), np.int8)))
    y = g.MatMul(g.MatMul(g.input("x", [2, 16]), filled(16, 8)), g.Cast(stored, to=models.FLOAT))
    result = runner(g.save(y), "--optimized-model-path", "model.ort")
    weights = result.report["model"]["weights"]
    assert (weights["parameters"], weights["size_bytes"]) == (928, 1312)
    assert {t["dtype"]: t["size_bytes"] for t in weights["by_type"]} == {
        "float32": 512,
        "int8": 800,
    }
    assert [(t["name"], t["shape"]) for t in weights["largest"]] == [
        (stored, [8, 100]),
        ("vw0", [16, 8]),
    ]
    compute = result.report["compute"]
    assert compute["macs"] == 2 * 16 * 8 + 2 * 8 * 100
    rate = compute["macs"] / result.report["latency"]["p50_ms"] * 1000
    assert compute["macs_per_second"] == pytest.approx(rate)
    assert runner("model.ort").report["model"]["weights"]["parameters"] == 928


def packed_product(g, x):
    packed, scales = np.zeros((8, 1, 16), np.uint8), np.ones(8)
    return g.MatMulNBits(x, packed, scales, K=32, N=8, bits=4, block_size=32, **MS)


def after_quantising(g, x):
    q, scale, zero = g.DynamicQuantizeLinear(x, outputs=3)
    product = g.Cast(g.MatMulInteger(q, np.ones((4, 5), np.uint8), zero), to=models.FLOAT)
    return g.MatMul(g.Mul(product, scale), filled(5, 6))


def after_pytorchs_pad(g, x):
    pairs = g.Slice(g.Reshape([1, 2, 0, 4], [-1, 2]), [-1], [-(2**62)], [0], [-1])
    return g.MatMul(g.Pad(x, g.Reshape(g.Transpose(pairs), [-1])), filled(8, 6))


@pytest.mark.parametrize(
    ("shape", "layer", "macs"),
    [
        (
            [2, 8, 9, 9],
            lambda g, x: g.Conv(x, filled(6, 4, 3, 3), group=2, strides=[2, 2]),
            2 * 6 * 16 * 36,
        ),
        (
            [1, 4, 5, 5],
            lambda g, x: g.ConvTranspose(x, filled(4, 3, 2, 2), strides=[2, 2]),
            100 * 12,
        ),
        ([7, 3], lambda g, x: g.Gemm(x, filled(5, 7), transA=1, transB=1), 3 * 5 * 7),
        ([2, 3, 4, 5], lambda g, x: g.MatMul(x, filled(3, 5, 6)), 2 * 3 * 4 * 5 * 6),
        ([2, 3, 4], lambda g, x: g.Einsum(x, x, equation="bik,bjk->bij"), 2 * 3 * 3 * 4),
        (
            [5, 2, 3],
            lambda g, x: g.LSTM(x, filled(1, 16, 3), filled(1, 16, 4), hidden_size=4),
            10 * 16 * 7,
        ),
        ([1, 6, 8], lambda g, x: g.MultiHeadAttention(x, x, x, num_heads=2, **MS), 2 * 6 * 6 * 8),
        ([3, 4], after_quantising, 3 * 4 * 5 + 3 * 5 * 6),
        ([3, 5], after_pytorchs_pad, 7 * 8 * 6),
        ([3, 32], packed_product, 3 * 32 * 8),
        ([4, 4], lambda g, x: g.Add(x, g.MatMul(filled(4, 9), filled(9, 4))), 0),
    ],
)
def test_multiply_accumulates(runner, shape, layer, macs):
    g = Graph()
    assert runner(g.save(layer(g, g.input("x", shape))), *QUICK).report["compute"]["macs"] == macs


def test_a_loop_is_profiled_once_and_its_work_is_not_guessed(runner):
    g, body = Graph(), Graph("b")
    body.input("i", [], INT)
    going, state = body.input("going", [], BOOL), body.input("state", [96, 96])
    inner = body.subgraph(body.Identity(going), body.MatMul(state, filled(96, 96)))
    start = g.MatMul(g.input("x", [96, 4]), filled(4, 96))
    result = runner(g.save(g.Loop(20, True, start, body=inner)), "--profile", *QUICK)
    report = result.report
    top = report["profile"]["nodes"][0]
    assert (top["operator"], top["calls"]) == ("MatMul", 20)
    with open(report["profile_path"]) as file:
        runs = [event["dur"] for event in json.load(file) if event["name"] == "model_run"]
    assert report["profile"]["node_time_ms"] * 1000 <= max(runs)
    assert report["compute"] == {
        "macs": None,
        "macs_at_least": 96 * 4 * 96,
        "macs_per_second": None,
    }
    assert "bMatMul1" in report["unavailable"]["compute.macs"]
    assert "at least" in result.out
