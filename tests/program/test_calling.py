"""The ways in which an app calls a model: paced, from threads, bound, cold, and by shapes."""

import signal
import sys
import time

import numpy as np
import pytest

from tests.program import models
from tests.program.graphs import INT, TEXT, Graph, filled


@pytest.fixture(params=["ort", "python"])
def engine(request):
    return () if request.param == "ort" else ("--engine", "python", "--python", sys.executable)


def test_pauses_are_neither_timed_nor_a_timeout(runner, engine):
    flags = ("--rate", "4Hz", "--duration", 0.5, "--iteration-timeout", 0.2, "--threads", 1)
    report = runner(models.relu(), *flags, *engine).report
    assert report["latency"]["sample_count"] == 2
    assert report["latency"]["max_ms"] < 100
    assert report["processes"][0]["duration_ms"] >= 500
    assert (report["pacing"]["period_ms"], report["pacing"]["missed_deadlines"]) == (250, 0)


def test_one_stall_misses_every_deadline_behind_it(runner, fault_ops, engine):
    flags = ("--rate", 500, "--iterations", 20, "--threads", 1, *fault_ops, *engine)
    result = runner(models.fault("sleep", 4), *flags)
    pacing = result.report["pacing"]
    assert pacing["missed_deadlines"] >= 9
    assert result.report["latency"]["p50_ms"] < 2 < 20 < pacing["response_max_ms"]
    assert f"{pacing['missed_deadlines']} of 20 missed" in result.out


def test_calls_that_never_started_are_missed_too(runner, fault_ops):
    result = runner(models.fault("sleep", -1), *fault_ops, "--rate", 500, "--duration", 0.2)
    pacing = result.report["pacing"]
    assert pacing["calls_due"] == pacing["missed_deadlines"] == 100
    assert pacing["calls_not_started"] == 100 - result.report["latency"]["sample_count"] >= 90


def test_callers_overlap_in_one_session(runner, fault_ops, engine):
    flags = ("--concurrency", 4, "--iterations", 16, "--warmup", 1, "--threads", 1)
    result = runner(models.fault("sleep", -1), *fault_ops, *flags, *engine)
    latency, throughput = result.report["latency"], result.report["throughput"]
    assert (len(latency["samples_ms"]), len(latency["warmup_ms"])) == (16, 4)
    assert latency["min_ms"] >= 20
    assert 100 < throughput["inferences_per_second"] <= 200
    assert 2 < throughput["mean_in_flight"] <= 4
    assert result.report["outputs"][0]["shape"] == [1]
    assert "from 4 callers" in result.out


@pytest.mark.parametrize("action", ["crash", "hang"])
def test_one_callers_fault_keeps_the_samples_before_it(runner, fault_ops, action):
    flags = ("--concurrency", 3, "--iteration-timeout", 0.3, "--iterations", 500, *fault_ops)
    report = runner(models.fault(action, 400), *flags, code=1).report
    assert report["error"]["phase"] == "measure"
    assert 0 < report["latency"]["sample_count"] < 500


def test_bound_outputs_are_allocated_once(runner, engine):
    g = Graph()
    model = g.save(g.Neg(g.input("x", ["n", 1024])))
    flags = ("--dim", "n=9000", "--disable-cpu-arena", "--iterations", 4, "--threads", 1, *engine)
    plain = runner(model, *flags, "--save-outputs", "plain.npz").report
    bound = runner(model, *flags, "--save-outputs", "bound.npz", "--io-binding").report
    faults = [r["conditions"]["per_inference"]["minor_page_faults"] for r in (plain, bound)]
    assert faults[1] < faults[0] / 4
    assert bound["outputs"][0]["shape"] == [9000, 1024]
    np.testing.assert_array_equal(
        *(np.load(f"{name}.npz")["vNeg0_0"] for name in ("plain", "bound"))
    )


def test_everything_at_once(runner, each_runtime):
    model = models.identity(models.value("x", ["n", 2]))
    flags = ("--io-binding", "--concurrency", 2, "--rate", 2000, "--dim", "n=3,5", "--profile")
    report = runner(model, *flags, "--repeat", 2, *each_runtime).report
    assert [shape["sample_count"] for shape in report["shapes"]] == [100, 100]
    assert report["outputs"][0]["shape"] == [3, 2]


def test_cold_start_over_fresh_processes_with_a_cooldown(runner, fault_ops):
    start = time.monotonic()
    flags = ("--repeat", 3, "--cooldown", 0.3, "--iterations", 10, *fault_ops)
    result = runner(models.fault("sleep", 1), *flags)
    assert time.monotonic() - start > 0.6
    cold, processes = result.report["cold_start"], result.report["processes"]
    assert cold["fastest"]["first_inference_ms"] >= 20 > result.report["latency"]["p50_ms"]
    steps = ("runtime_load_ms", "runtime_setup_ms", "load_ms", "first_inference_ms")
    totals = sorted(sum(process[step] for step in steps) for process in processes)
    figures = [part["first_result_ms"] for part in (cold["fastest"], cold, cold["slowest"])]
    assert figures == pytest.approx(totals)
    assert result.report["latency"]["p50_interval_spans_processes"]
    assert "3 fresh processes" in result.out


def test_a_cooldown_comes_between_cases_and_can_be_interrupted(runner):
    process = runner.start("compare", models.relu(), "--vary", "threads=1,2", "--cooldown", "1h")
    assert "cooling down" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    first, second = runner.finish(process, 128 + signal.SIGINT).report["cases"]
    assert first["latency"]["sample_count"] > second["latency"]["sample_count"] == 0


def layer():
    g = Graph()
    return g.save(g.MatMul(g.input("x", ["batch", "seq", 128]), filled(128, 128)))


@pytest.mark.parametrize("name", ["ort", "tract", "python"])
def test_shapes_take_turns_in_one_session(runner, name):
    flags = ("--engine", name, "--python", sys.executable, "--threads", 1, "--iterations", 61)
    result = runner(layer(), "--dim", "batch=1", "--dim", "seq=256, 1,2048", *flags)
    shapes, latency = result.report["shapes"], result.report["latency"]
    assert [shape["dims"] for shape in shapes] == [{"seq": 256}, {"seq": 1}, {"seq": 2048}]
    assert [shape["sample_count"] for shape in shapes] == [21, 20, 20]
    assert [shape["first_ms"] for shape in shapes] == latency["warmup_ms"][:3]
    assert shapes[1]["p50_ms"] == sorted(latency["samples_ms"][1::3])[9]
    for figure in ("p50_ms", "repeated_p50_ms"):
        assert shapes[1][figure] < shapes[0][figure] < shapes[2][figure]
    assert all(
        s["change_cost_low_ms"] <= s["change_cost_ms"] <= s["change_cost_high_ms"] for s in shapes
    )
    assert result.report["compute"]["macs"] == 256 * 128 * 128
    assert "mixed_shapes" in result.warnings
    assert "seq=2048" in result.out


def test_a_fast_shape_hides_no_slow_one(runner):
    flags = (layer(), "--dim", "seq=1,4096", "--threads", 1, "--iterations", 20)
    result = runner(*flags, "--profile", "--output-format", "markdown")
    fast, slow = (shape["p50_ms"] for shape in result.report["shapes"])
    assert "at seq=4096" in result.out
    assert result.report["profile"]["node_time_ms"] < slow / 4
    limit = f"{(fast * slow) ** 0.5}ms"
    gated = runner("show", result.saved[0], "--max-p50", limit, code=3)
    assert "p50 at seq=4096 is" in gated.err
    assert "seq=1 " not in gated.err


def test_several_lists_multiply_and_a_comparison_shares_them(runner):
    sizes = ("--dim", "batch=1,2", "--dim", "seq=4,8", "--repeat", 1)
    result = runner("compare", layer(), "model.onnx", *sizes)
    assert result.out.count("batch=2") == 6
    for case in result.report["cases"]:
        assert [tuple(shape["dims"].values()) for shape in case["shapes"]] == [
            (1, 4),
            (1, 8),
            (2, 4),
            (2, 8),
        ]


def test_a_later_shape_that_the_model_rejects_is_named(runner):
    g = Graph()
    ids = g.input("ids", [1, "seq"], INT)
    positions = g.Gather(filled(64, 4), g.Range(0, g.size(ids, 1), 1))
    result = runner(
        g.save(g.Add(g.Gather(filled(9, 4), ids), positions)), "--dim", "seq=16,65", code=1
    )
    assert "[1, 65]" in result.err
    assert "64" in result.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--dim", "seq=1,024"), "thousands"),
        (("--dim", "seq=4,4"), "Name each size once"),
        (("--dim", "sqe=4,8"), "Did you mean 'seq'"),
        (("--dim", "seq=4,8", "--fix-dims"), "one shape"),
        (("--dim", "seq=" + ",".join(map(str, range(1, 66)))), "more than 64"),
        (("--rate", 0.1, "--duration", 1), "10 seconds or more"),
        (("--rate", 0), "inferences a second"),
        (("--concurrency", 2, "--engine", "tract"), "--engine ort"),
    ],
)
def test_refusals(runner, flags, message):
    assert message in runner(layer(), *flags, code=2).err


def test_an_output_that_changes_shape_cannot_be_bound(runner):
    g = Graph()
    model = g.save(g.NonZero(g.Greater(g.RandomNormalLike(g.input("x", [10_000])), 0.0)))
    assert "Leave out --io-binding" in runner(model, "--io-binding", code=1).err


def test_strings_cannot_be_bound(runner):
    model = models.identity(models.value("x", [1], TEXT))
    assert "'x' is string" in runner(model, "--io-binding", code=2).err
