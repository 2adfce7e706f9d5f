"""What --generate adds to the runtime's own time, and its decode rate against other loops.

Each round starts both sides afresh, and takes the fastest of each side's generations: the loops
differ by less than one generation does from the next, and noise only adds time.
"""

from __future__ import annotations

import statistics
from pathlib import Path

from bench.harness import interleave, missed_on_failure, scratch, verdict
from bench.loops.models import OPTIMUM_TASKS, from_genai, from_optimum
from bench.loops.sides import FORWARD, GENAI, Reference, generated
from bench.loops.tiny_decoder import tiny_decoder

MOST_OVERHEAD = 0.01
MOST_STEP_US = 10
NEW_TOKENS, GENERATIONS, ROUNDS = 32, 6, 7


def overhead(folder: Path) -> None:
    what = f"the loop adds under {MOST_OVERHEAD:.0%} to distilgpt2's time in the runtime"
    with missed_on_failure(what):
        report = generated(from_optimum("distilgpt2"), folder, "--iterations", 3)
        share = report["generation"]["loop_overhead"]
        verdict(what, f"{share:.2%}", share < MOST_OVERHEAD)


def step_cost(folder: Path) -> None:
    what = f"the loop adds under {MOST_STEP_US} µs to a step of a tiny decoder"
    model = tiny_decoder(folder / "tiny.onnx")
    with missed_on_failure(what):
        runs = [generated(model, folder, "--iterations", 50)["generation"] for _ in range(9)]
        added, step = (
            statistics.median(run[field] for run in runs) * 1000
            for field in ("loop_step_ms", "step_p50_ms")
        )
        verdict(what, f"{added:.1f} µs; a step takes {step:.1f} µs", added < MOST_STEP_US)


def race(what: str, model: Path, reference: Reference, threads: int, folder: Path) -> None:
    """ort_runner loads the reference's runtime, whichever version is pinned for the bundle."""
    inputs = folder / "inputs.npz"
    briefly = ("--new-tokens", 2, "--warmup", 0, "--iterations", 1)
    with missed_on_failure(what):
        generated(model, folder, *briefly, "--save-inputs", inputs)
        first = reference.generation(model, inputs, 2)
        flags = ("--new-tokens", NEW_TOKENS, "--threads", threads, "--warmup", 0)
        library = ("--ort-dylib", first["library"])

        def ours() -> float:
            report = generated(model, folder, *flags, "--iterations", GENERATIONS, *library)
            if (version := report["system"]["runtime"]["version"]) != first["version"]:
                raise RuntimeError(f"the runtimes differ: {version} and {first['version']}")
            fastest = min(sample["decode_ms"] for sample in report["generation"]["samples"])
            return float((NEW_TOKENS - 1) / fastest * 1000)

        def theirs() -> float:
            answer = reference.generation(model, inputs, NEW_TOKENS, threads, GENERATIONS)
            return float(answer["decode_tokens_per_s"])

        mine, other, ratio = interleave(ours, theirs, ROUNDS)
        rates = f"{mine:.1f} against {other:.1f} tokens/s on ONNX Runtime {first['version']}"
        verdict(what, f"{ratio:.3f}x, {rates}", ratio >= 1)


def main() -> None:
    with scratch() as folder:
        overhead(folder)
        step_cost(folder)
        for threads in (1, 2):
            what = f"smollm2-int4 is no slower than in onnxruntime-genai, with --threads {threads}"
            race(what, from_genai("smollm2-int4"), GENAI, threads, folder)
        for name in OPTIMUM_TASKS:
            what = f"{name} is faster than in Optimum, with --threads 1"
            race(what, from_optimum(name), FORWARD, 1, folder)
