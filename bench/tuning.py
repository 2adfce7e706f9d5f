"""What tune recommends for a 100 us model in 10 s, measured again in separate runs."""

from bench import models
from bench.harness import interleave, report_of, scratch, verdict
from bench.verdicts import LAYERS, ROWS, WIDTH

TRIALS = 10
# About 15 s, so that the reference outlasts the machine's slow spells.
PAIRS = 101


def main() -> None:
    with scratch() as folder:
        model = models.matmul_chain(folder / "model.onnx", ROWS, WIDTH, LAYERS)

        def remeasured(flags: list[str]) -> float:
            def p50(*words: str) -> float:
                return float(report_of(model, *words, "--iterations", 300)["latency"]["p50_ms"])

            return interleave(lambda: p50(*flags), p50, PAIRS)[2]

        for _ in range(TRIALS):
            best = report_of(model, "--time-budget", 10, command="tune")["best"]
            ratio = remeasured(best["flags"])
            met = ratio <= 1.05 and abs(ratio - best["ratio"]) <= 0.15
            verdict(best["label"], f"claimed {best['ratio']:.2f}x, measured {ratio:.2f}x", met)
