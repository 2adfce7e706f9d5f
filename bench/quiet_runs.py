"""How often a plain run on a quiet machine is warned about its conditions or its samples."""

from collections import Counter

from bench import models
from bench.harness import report_of, scratch, verdict

RUNS = 100
MOST = 0.1
CODES = {"too_many_threads", "throttled", "busy_machine", "short_warmup", "drift", "two_peaks"}


def main() -> None:
    with scratch() as folder:
        for model in (
            models.one_node(folder / "one_node.onnx"),
            models.matmul_chain(folder / "100us.onnx", 64, 128, 4),
            models.matmul_chain(folder / "1ms.onnx", 128, 256, 6),
            models.matmul_chain(folder / "10ms.onnx", 256, 512, 8),
        ):
            found = [{w["code"] for w in report_of(model)["warnings"]} & CODES for _ in range(RUNS)]
            warned = sum(map(bool, found))
            kinds = dict(Counter(code for codes in found for code in codes))
            result = f"{warned} of {RUNS} {kinds or ''}"
            verdict(f"{model.stem}, at most {MOST:.0%}", result, warned <= MOST * RUNS)
