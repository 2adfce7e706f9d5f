"""Which figure a model's memory lands in. How closely is measured in bench/memory.py."""

import mmap

import pytest

from tests.program import models
from tests.program.runner import MIB


def mebibytes(size):
    return pytest.approx(size * MIB, abs=2 * MIB)


def test_a_model_without_weights_is_not_charged_for_the_runtime_or_its_threads(
    runner, each_runtime
):
    memory = runner(models.relu(), "--threads", 64, *each_runtime).report["memory"]
    assert memory["weights"]["pss_bytes"] == mebibytes(0)
    assert memory["working_set"]["peak_bytes"] == mebibytes(0)
    assert memory["runtime_bytes"] > 8 * MIB


@pytest.mark.parametrize("external", [False, True])
def test_weights(runner, external):
    memory = runner(models.matmul(2048, save_as_external_data=external)).report["memory"]
    assert memory["weights"]["pss_bytes"] == mebibytes(16)
    assert memory["weights"]["private_dirty_bytes"] == mebibytes(16)
    assert memory["working_set"]["peak_bytes"] == mebibytes(0)
    assert memory["load_peak_bytes"] > 24 * MIB


def test_mapped_weights_are_weights_but_not_dirty(runner, each_runtime):
    model = models.matmul(2048, save_as_external_data=True)
    unpacked = ("--session-config", "session.disable_prepacking=1")
    result = runner(model, *unpacked, "--iterations", 2, *each_runtime)
    memory = result.report["memory"]
    assert memory["weights"]["pss_bytes"] == mebibytes(16)
    assert memory["weights"]["mapped_bytes"] == mebibytes(16)
    assert memory["weights"]["private_dirty_bytes"] == mebibytes(0)
    assert memory["working_set"]["peak_bytes"] == mebibytes(0)
    assert "stay in their file" in result.out


def test_weights_shared_with_another_process_are_pointed_out(runner):
    model = models.matmul(1024, save_as_external_data=True, location="w.bin")
    with (
        open("w.bin", "rb") as file,
        mmap.mmap(file.fileno(), 0, mmap.MAP_SHARED | mmap.MAP_POPULATE, mmap.PROT_READ),
    ):
        result = runner(model, "--session-config", "session.disable_prepacking=1")
    assert "2.0 MiB of their 4.0 MiB" in result.warnings["memory_shared"]


def test_inputs_peak_and_retained_memory_are_told_apart(runner):
    nodes = [models.node("Neg", ["x"], ["large"]), models.node("ReduceMax", ["large"], ["y"])]
    model = models.save(nodes, [models.value("x", [4096, 1024])], [models.value("y", [1, 1])])
    heap = runner(model, "--iterations", 10, "--disable-cpu-arena").report["memory"]
    assert heap["inputs_bytes"] == mebibytes(16)
    assert heap["weights"]["pss_bytes"] == mebibytes(0)
    assert heap["working_set"]["peak_bytes"] == mebibytes(16)
    assert heap["working_set"]["pss_bytes"] == mebibytes(0)
    arena = runner(model, "--iterations", 10).report["memory"]
    assert arena["working_set"]["pss_bytes"] >= 16 * MIB
