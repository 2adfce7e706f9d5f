"""How far processes of one model differ, and how often p50's interval allows for that."""

from __future__ import annotations

import statistics

from bench import models
from bench.harness import report_of, scratch, verdict

FACTOR = 4  # kProcessFactor in src/analysis/statistics/ratio.hpp
RUNS = 25


def main() -> None:
    covered = {3: 0, 10: 0}
    tried = outside = 0
    with scratch() as folder:
        for model in (
            models.one_node(folder / "one_node.onnx"),
            models.matmul_chain(folder / "100us.onnx", 64, 128, 4),
            models.matmul_chain(folder / "1ms.onnx", 128, 256, 6),
        ):
            for threads in (1, 0):
                flags = ("--threads", threads, "--iterations", 30, "--repeat")
                runs = [(n, report_of(model, *flags, n)) for _ in range(RUNS) for n in covered]
                p50s = [process["p50_ms"] for _, run in runs for process in run["processes"]]
                spread = max(p50s) / min(p50s)
                verdict(
                    f"{model.stem}, --threads {threads}: slowest over fastest, under {FACTOR}",
                    f"{spread:.2f} among {len(p50s)} processes",
                    spread < FACTOR,
                )
                truth = statistics.median(
                    ms for _, run in runs for ms in run["latency"]["samples_ms"]
                )
                tried += RUNS
                for repeat, run in runs:
                    own = run["latency"]
                    covered[repeat] += own["p50_low_ms"] <= truth <= own["p50_high_ms"]
                    outside += (
                        own["p50_low_ms"] < own["min_ms"] or own["p50_high_ms"] > own["max_ms"]
                    )
    verdict("intervals that leave the samples, none", f"{outside} of {2 * tried}", outside == 0)
    for repeat, count in covered.items():
        print(f"  --repeat {repeat}: {count} of {tried} intervals cover the median of all runs")
