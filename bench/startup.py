"""The wall time of a whole run of a small model, against a Python script that does the same."""

import sys

from bench import models
from bench.harness import ROOT, RUNNER, interleave, scratch, seconds_of, verdict

PAIRS = 21
MOST = 0.5


def main() -> None:
    with scratch() as folder:
        model = models.matmul_chain(folder / "small.onnx", 64, 128, 4)
        mine, theirs, ratio = interleave(
            lambda: seconds_of((RUNNER, model, "--progress", "off"), folder),
            lambda: seconds_of((sys.executable, ROOT / "bench/python_loop.py", model), folder),
            PAIRS,
        )
    result = f"{ratio:.2f}x ({mine * 1000:.0f} ms against {theirs * 1000:.0f} ms)"
    verdict(f"100 iterations, at most {MOST}x", result, ratio <= MOST)
