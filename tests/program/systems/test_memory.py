"""Memory in each system's own terms, against sizes that are known."""

import numpy as np
import pytest

from tests.program import models
from tests.program.runner import IS_MACOS, IS_WINDOWS, MIB

pytestmark = pytest.mark.platform

TERMS, OWN_NAME, HEADING = "pss", "private_dirty_bytes", "private dirty"
if IS_WINDOWS:
    TERMS, OWN_NAME, HEADING = "working set", "private_working_set_bytes", "committed"
if IS_MACOS:
    TERMS, OWN_NAME, HEADING = "footprint", "footprint_bytes", "footprint"


def about(mebibytes):
    return pytest.approx(mebibytes * MIB, rel=0.05)


@pytest.mark.parametrize(("width", "mebibytes"), [(1024, 4), (4096, 64), (8192, 256)])
def test_weights(runner, width, mebibytes):
    w = models.weight("w", np.ones((width, width), "float32"))
    ends = [models.value("x", [1, width])], [models.value("y", [1, width])]
    model = models.save([models.node("MatMul", ["x", "w"], ["y"])], *ends, [w])
    result = runner(model, "--iterations", 2)
    model.unlink()
    memory = result.report["memory"]
    assert memory["weights"]["total_bytes"] == about(mebibytes)
    assert memory["weights"][OWN_NAME] == about(mebibytes)
    assert memory["load_peak_bytes"] > 1.5 * mebibytes * MIB
    assert memory["working_set"]["peak_bytes"] < MIB
    # The whole process was largest while it loaded.
    peak = memory["peak_footprint_bytes" if IS_MACOS else "peak_rss_bytes"]
    expected = memory["runtime_bytes"] + memory["load_peak_bytes"]
    assert peak == pytest.approx(expected, abs=8 * MIB)
    assert memory["terms"] == TERMS
    assert HEADING in result.out
    if TERMS != "pss":
        assert memory["weights"]["pss_bytes"] is None
        assert OWN_NAME in result.report["unavailable"]["memory.weights.pss_bytes"]


def test_what_the_optimiser_freed_is_no_weight(runner):
    """It rewrites each of these weights, which are small enough to share the heap."""
    random = np.random.default_rng(0)
    count, shape = 64, (128, 128, 3, 3)
    weights = [models.weight(f"w{i}", random.random(shape, "float32") / 600) for i in range(count)]
    nodes = [
        models.node("Conv", [f"x{i}", f"w{i}"], [f"x{i + 1}"], pads=[1] * 4) for i in range(count)
    ]
    ends = ([models.value(f"x{i}", [1, 128, 4, 4])] for i in (0, count))
    memory = runner(models.save(nodes, *ends, weights), "--iterations", 2).report["memory"]
    assert memory["weights"]["total_bytes"] == about(36)


def test_mapped_weights_are_weights_but_not_private(runner):
    model = models.matmul(2048, save_as_external_data=True, location="весы 重み.bin")
    report = runner(model, "--session-config", "session.disable_prepacking=1").report
    weights = report["memory"]["weights"]
    assert weights["total_bytes"] == about(16)
    assert weights["mapped_resident_bytes"] == about(16)
    assert weights[OWN_NAME] < MIB


def test_an_inferences_peak_is_seen_beneath_the_higher_one_of_loading(runner):
    zeros = models.weight("w", np.zeros((4096, 4096), "float32"))
    nodes = [
        models.node("MatMul", ["a", "w"], ["b"]),
        models.node("Neg", ["x"], ["large"]),
        models.node("ReduceMax", ["large"], ["y"]),
    ]
    inputs = [models.value("a", [1, 4096]), models.value("x", [4096, 1024])]
    outputs = [models.value("b", [1, 4096]), models.value("y", [1, 1])]
    model = models.save(nodes, inputs, outputs, [zeros])
    memory = runner(model, "--iterations", 3, "--disable-cpu-arena").report["memory"]
    assert memory["load_peak_bytes"] > (64 + 2 * 16) * MIB
    assert memory["inputs_bytes"] == about(16)
    assert memory["working_set"]["peak_bytes"] == about(16)
    assert memory["working_set"]["total_bytes"] < MIB
