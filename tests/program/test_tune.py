"""tune. How well its claims hold is measured in bench/."""

import re

import numpy as np
import onnxruntime

from tests.program import models
from tests.program.snippets import run_cpp

# Leaves the search only the arena, the memory pattern and denormals.
FIXED = (
    *("--threads", 1, "--execution-mode", "sequential", "--provider", "cpu"),
    *("--graph-optimization-level", "all"),
)


def wasteful_arena():
    nodes = [models.node("Neg", ["x"], ["large"]), models.node("ReduceMax", ["large"], ["y"])]
    return models.save(nodes, [models.value("x", [2048, 1024])], [models.value("y", [1, 1])])


def test_a_real_gain_is_found_confirmed_and_printed(runner):
    # Left to itself, glibc piles up freed tensors of this size, and the arena is the lesser evil.
    runner.environment["MALLOC_MMAP_THRESHOLD_"] = "131072"
    result = runner("tune", wasteful_arena(), *FIXED, "--objective", "memory", "--time-budget", 5)
    best = result.report["best"]
    assert "--disable-cpu-arena" in best["flags"]
    assert best["ratio_low"] <= best["ratio"] <= best["ratio_high"] < 1
    defaults, winner = result.report["cases"]
    assert (winner["verdict"], winner["outputs_match"]) == ("faster", True)
    assert all(words in result.out for words in ("lower", "memory, with the runtime", "p50 about"))
    needs = re.search(
        r"needed (\S+) MiB with it and (\S+) MiB without", result.report["conclusion"]
    )
    for need, case in zip(needs.groups(), (winner, defaults)):
        assert re.search(rf"{re.escape(case['label'])} .* {need} ", result.out)
    assert defaults["config"]["threads"] == winner["config"]["threads"] == 1
    assert not [t for t in result.report["trials"] if "--threads" in t["flags"]]
    for text in (
        "DisableCpuMemArena();",
        "enable_cpu_mem_arena = False",
        "setCPUArenaAllocator(false);",
    ):
        assert text in result.out


def test_the_defaults_can_be_best_and_a_wrong_answer_never_wins(runner):
    weights = [models.weight("w", np.full((8, 8), 1e-39, np.float32))]
    nodes = [models.node("MatMul", ["x", "w"], ["y"])]
    model = models.save(nodes, [models.value("x", [1, 8])], [models.value("y", [1, 8])], weights)
    others = ("--disable-cpu-arena", "--disable-mem-pattern")
    result = runner("tune", model, *FIXED, *others, "--time-budget", 20)
    (trial,) = result.report["trials"]
    assert trial["outcome"] == "its outputs differ"
    assert (result.report["best"]["flags"], result.report["best"]["ratio"]) == ([], 1)
    assert "The defaults are already best" in result.out


def test_a_budget_that_is_too_short_says_so(runner):
    result = runner("tune", models.relu(), "--time-budget", "1ms")
    assert "did not fit in the --time-budget" in result.report["conclusion"]


def test_a_model_that_does_not_run(runner, fault_ops):
    result = runner("tune", models.fault("crash", 1), *fault_ops, *FIXED, code=1)
    assert "does not run with the defaults" in result.out


def test_the_code_makes_the_same_session(runner):
    model = models.identity(models.value("x", ['n "é"']))
    flags = (
        *("--threads", 3, "--inter-op-threads", 2, "--execution-mode", "parallel"),
        *("--intra-op-spinning", "off", "--graph-optimization-level", "basic", "--fix-dims"),
        *("--disable-cpu-arena", "--disable-mem-pattern", "--session-config", 'a=b"\\'),
    )
    code = runner("tune", model, *flags, "--provider", "cpu", "--time-budget", "1ms").report[
        "best"
    ]["code"]

    names = {"ort": onnxruntime}
    exec(code["python"], names)
    options = names["options"]
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (3, 2)
    assert (options.enable_cpu_mem_arena, options.enable_mem_pattern) == (False, False)
    assert options.get_session_config_entry("a") == 'b"\\'
    assert onnxruntime.InferenceSession(model, options).get_inputs()[0].shape == [1]

    log = run_cpp(code["cpp"], model)
    for setting in (
        "execution_mode:1",
        "enable_cpu_mem_arena:0",
        "enable_mem_pattern:0",
        "thread_pool_size: 3",
        "graph_optimization_level:1",
        'a: b"\\',
    ):
        assert setting in log
