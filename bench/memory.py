"""Reported weights and peak working set, against sizes that are known by construction."""

from pathlib import Path

from bench import models
from bench.harness import MIB, report_of, scratch, verdict


def check(what: str, model: Path, weights_mib: int, peak_mib: int, *flags: str) -> None:
    memory = report_of(model, "--iterations", 5, *flags)["memory"]
    weights = memory["weights"]["pss_bytes"] / MIB
    peak = memory["working_set"]["peak_bytes"] / MIB
    pairs = ((weights, weights_mib), (peak, peak_mib))
    met = all(abs(measured - true) <= max(1, 0.05 * true) for measured, true in pairs)
    verdict(what, f"weights {weights:.1f} of {weights_mib}, peak {peak:.1f} of {peak_mib} MiB", met)


def main() -> None:
    unpacked = ("--session-config", "session.disable_prepacking=1")
    with scratch() as folder:
        check("no weights", models.one_node(folder / "empty.onnx"), 0, 0)
        for width, count in ((512, 1), (1024, 1), (2048, 1), (2048, 4), (4096, 1), (4096, 4)):
            size = count * width * width * 4 // MIB
            label = f"{size} MiB in {count}"
            check(label, models.matmul_chain(folder / "inside.onnx", 1, width, count), size, 0)
            model = models.matmul_chain(folder / f"{label}.onnx", 1, width, count, external=True)
            check(f"{label}, external", model, size, 0)
            check(f"{label}, external and mapped", model, size, 0, *unpacked)
        for size in (4, 16, 64, 256):
            # The arena would move an activation between two regions, and really use both.
            model = models.one_activation(folder / "activation.onnx", size)
            check(f"{size} MiB activation, no arena", model, 0, size, "--disable-cpu-arena")
            check(f"{size} MiB output", models.one_output(folder / "output.onnx", size), 0, size)
