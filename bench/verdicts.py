"""How often compare is right about a 100 us model, with a budget of 10 s."""

from __future__ import annotations

import math
import statistics
from pathlib import Path
from typing import Any

from bench import models
from bench.harness import report_of, scratch, verdict

ROWS, WIDTH, LAYERS = 32, 80, 20
FLAGS = ("--threads", 1)


def trials(baseline: Path, other: Path, count: int) -> list[Any]:
    reports = (
        report_of(baseline, other, *FLAGS, "--time-budget", 10, command="compare")
        for _ in range(count)
    )
    return [report["cases"] for report in reports]


def t_test_calls_different(model: Path) -> bool:
    first, second = (report_of(model, *FLAGS)["latency"] for _ in range(2))
    error = math.hypot(first["stddev_ms"], second["stddev_ms"]) / math.sqrt(first["sample_count"])
    return bool(abs(first["mean_ms"] - second["mean_ms"]) > 1.97 * error)


def long_run_ratio(results: list[Any]) -> float:
    """The median over the process pairs of all trials together."""
    pairs = (pair for base, other in results for pair in zip(base["processes"], other["processes"]))
    return float(statistics.median(b["p50_ms"] / a["p50_ms"] for a, b in pairs))


def main() -> None:
    with scratch() as folder:

        def chain(name: str, layers: int) -> Path:
            return models.matmul_chain(folder / f"{name}.onnx", ROWS, WIDTH, layers)

        baseline = chain("baseline", LAYERS)
        same = trials(baseline, chain("copy", LAYERS), 20)
        wrong = sum(other["verdict"] in ("faster", "slower") for _, other in same)
        naive = sum(t_test_calls_different(baseline) for _ in range(40))
        print(f"  the model takes {same[0][0]['p50_ms'] * 1000:.0f} us")
        result = f"{wrong} of 20 (a t-test over two runs: {naive} of 40)"
        verdict("a copy called faster or slower, at most 1", result, wrong <= 1)

        covered = sum(other["ratio_low"] <= 1 <= other["ratio_high"] for _, other in same)
        for percent, least in ((10, 9), (5, 8)):
            results = trials(baseline, chain("more", LAYERS + LAYERS * percent // 100), 10)
            found, ratio = (
                sum(other["verdict"] == "slower" for _, other in results),
                long_run_ratio(results),
            )
            verdict(
                f"{percent}% more work found, at least {least}",
                f"{found} of 10 (long-run ratio {ratio:.3f})",
                found >= least,
            )
            covered += sum(
                other["ratio_low"] <= ratio <= other["ratio_high"] for _, other in results
            )
        verdict(
            "intervals that cover the long-run ratio, at least 36",
            f"{covered} of 40",
            covered >= 36,
        )
