"""A kernel whose first call at each shape is slow."""

import numpy as np
import pytest

from tests.program import models


@pytest.fixture
def planning(runner, fault_ops):
    nodes = [models.node("Fault", ["x"], ["y"], domain="test", action="plan", at_call=-1)]
    return models.save(nodes, [models.value("x", ["n"])], [models.value("y", [1])]), *fault_ops


def data_sets(widths):
    for number, width in enumerate(widths):
        np.savez(f"{number}.npz", x=np.ones(width, np.float32))
    return "--inputs", "."


def test_a_list_of_sizes(runner, planning):
    warnings = runner(*planning, "--dim", "n=2,3,4,5", "--iterations", 20).warnings
    assert "The warm-up took every first call" in warnings["slow_new_shape"]


@pytest.mark.parametrize("passes", [1, 5])
def test_data_sets(runner, planning, passes):
    result = runner(*planning, *data_sets(range(1, 25)), "--iterations", 24 * passes)
    assert f"of the {24 * passes} samples" in result.warnings["slow_new_shape"]
    assert result.report["latency"]["sample_count"] == 24 * passes


def test_data_sets_of_one_shape_have_no_new_one(runner, planning):
    assert "slow_new_shape" not in runner(*planning, *data_sets([3] * 4)).warnings


def test_a_comparison_times_no_first_call(runner, planning):
    widths = [2] * 11 + [3, 4, 5, 6]
    model, *operators = planning
    flags = (*operators, *data_sets(widths), "--iterations", len(widths), "--time-budget", 1)
    for case in runner("compare", model, model, *flags).report["cases"]:
        calls = len(case["latency"]["warmup_ms"]) / len(case["processes"])
        assert calls == case["config"]["warmup"] + len(set(widths))
        assert "The warm-up took every first call" in str(case["warnings"])
