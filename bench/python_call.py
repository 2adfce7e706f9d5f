"""What a call from Python adds to the same command."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx

import ort_runner
from bench import models
from bench.harness import ROOT, RUNNER, interleave, output_of, scratch, verdict

PAIRS = 41
MOST_MS = 50
FIRST_CALL = """
import sys, time
sys.path.insert(0, sys.argv[1])
start = time.perf_counter()
import ort_runner
imported = time.perf_counter()
ort_runner.measure(sys.argv[2])
print(imported - start, time.perf_counter() - imported)
"""


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _judge(what: str, call: Callable[[], float], model: Path, *flags: str) -> None:
    command = [str(RUNNER), str(model), *flags, "--output-format", "json", "--progress", "off"]
    run = partial(subprocess.run, command, cwd=model.parent, check=True, capture_output=True)
    mine, alone, _ = interleave(call, partial(_seconds, run), PAIRS)
    added_ms = (mine - alone) * 1000
    result = f"adds {added_ms:.0f} ms to {alone * 1000:.0f} ms"
    verdict(f"{what}, under {MOST_MS} ms", result, added_ms < MOST_MS)


def main() -> None:
    imports: list[float] = []

    def first_call() -> float:
        script = (sys.executable, "-W", "ignore", "-c", FIRST_CALL, ROOT / "python", model)
        importing, calling = map(float, output_of(script, folder).split())
        imports.append(importing)
        return calling

    with scratch() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", ort_runner.ReportWarning)
        model = models.matmul_chain(folder / "small.onnx", 64, 128, 4)
        proto, x = onnx.load(model), np.ones((64, 128), np.float32)
        np.savez(folder / "inputs.npz", x=x)
        _judge("a path", partial(_seconds, lambda: ort_runner.measure(model)), model)
        _judge("a process's first call", first_call, model)
        in_memory = partial(_seconds, lambda: ort_runner.measure(proto, inputs=x))
        _judge("a ModelProto and an array", in_memory, model, "--inputs", "inputs.npz")
    print(f"        the import takes {statistics.median(imports) * 1000:.0f} ms")
