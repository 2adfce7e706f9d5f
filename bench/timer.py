"""The p50 that ort_runner reports, against a bare C loop on the same library."""

from pathlib import Path

from bench import models
from bench.harness import LIBRARY, bare_loop, interleave, output_of, report_of, scratch, verdict

PAIRS = 41
WARMUP = 200


def compare(model: Path, shape: tuple[int, int], iterations: int, most: float) -> None:
    def ours() -> float:
        report = report_of(model, "--threads", 1, "--warmup", WARMUP, "--iterations", iterations)
        return float(report["latency"]["p50_ms"])

    def bare() -> float:
        command = (bare_loop(), LIBRARY, model, *shape, WARMUP, iterations)
        return float(output_of(command, model.parent))

    mine, theirs, ratio = interleave(ours, bare, PAIRS)
    result = f"{ratio:.3f}x ({mine * 1000:.2f} us against {theirs * 1000:.2f} us)"
    verdict(f"{model.stem}, at most {most:.2f}x", result, ratio <= most)


def main() -> None:
    with scratch() as folder:
        compare(models.matmul_chain(folder / "100us.onnx", 64, 128, 4), (64, 128), 1000, 1.02)
        compare(models.one_node(folder / "one_node.onnx"), (1, 4), 20_000, 1.10)
