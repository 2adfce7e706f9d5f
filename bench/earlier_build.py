"""This build beside an earlier one, on the timer, start-up, memory, loops and verdicts.

ORT_RUNNER_BENCH_EARLIER names the earlier program, as in dist/linux-x64/ of its own checkout.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench import models, verdicts
from bench.harness import MIB, RUNNER, Word, interleave, report_of, scratch, seconds_of, verdict
from bench.loops.tiny_decoder import tiny_decoder

PAIRS = 31
TRIALS = 10
# Two copies of one build are this far apart on a noisy machine.
MOST = 1.05


def field(path: str, model: Path, *flags: Word) -> Callable[[Path], float]:
    def read(program: Path) -> float:
        value = report_of(model, "--threads", 1, *flags, program=program)
        for key in path.split("."):
            value = value[key]
        assert isinstance(value, (int, float))
        return float(value)

    return read


def race(what: str, measure: Callable[[Path], float], earlier: Path, pairs: int = PAIRS) -> None:
    now, then, ratio = interleave(lambda: measure(RUNNER), lambda: measure(earlier), pairs)
    verdict(
        f"{what}, at most {MOST}x", f"{ratio:.3f}x ({now:.4g} against {then:.4g})", ratio <= MOST
    )


def race_times(folder: Path, earlier: Path) -> None:
    small = models.matmul_chain(folder / "small.onnx", 64, 128, 4)
    one_node = models.one_node(folder / "one_node.onnx")
    decoder = tiny_decoder(folder / "tiny.onnx")
    generating = (decoder, "--generate", "--iterations", 50)
    data = folder / "rows.npy"
    np.save(data, np.random.default_rng(0).random((20_000, 4), np.float32))

    def wall(*words: Word) -> Callable[[Path], float]:
        return lambda program: seconds_of((program, *words, "--progress", "off"), folder)

    for what, measure in {
        "p50 of one node, ms": field("latency.p50_ms", one_node, "--iterations", 20_000),
        "p50 of a small model, ms": field("latency.p50_ms", small, "--iterations", 1000),
        "a whole run, s": wall(small),
        "a step of a tiny decoder, ms": field("generation.step_p50_ms", *generating),
        "the loop's own part of it, ms": field("generation.loop_step_ms", *generating),
        "accuracy on 20,000 samples, s": wall("accuracy", one_node, one_node, "--data", data),
    }.items():
        race(what, measure, earlier)


def race_memory(folder: Path, earlier: Path) -> None:
    for path, model in (
        ("weights.total_bytes", models.matmul_chain(folder / "weights.onnx", 1, 2048, 4)),
        ("working_set.peak_bytes", models.one_output(folder / "output.onnx", 64)),
    ):
        read = field(f"memory.{path}", model, "--iterations", 5)
        now, then = (abs(read(program) / MIB - 64) for program in (RUNNER, earlier))
        result = f"{now:.2f} against {then:.2f} MiB"
        verdict(f"the error in 64 MiB of {path}, at most 0.1 MiB more", result, now <= then + 0.1)


def race_verdicts(folder: Path, earlier: Path) -> None:
    def chain(name: str, layers: int) -> Path:
        return models.matmul_chain(folder / f"{name}.onnx", verdicts.ROWS, verdicts.WIDTH, layers)

    baseline = chain("baseline", verdicts.LAYERS)
    for other, right in (
        (chain("copy", verdicts.LAYERS), ("same", "undecided")),
        (chain("tenth_more", verdicts.LAYERS * 11 // 10), ("slower",)),
    ):
        counts = {RUNNER: 0, earlier: 0}
        for program in [RUNNER, earlier] * TRIALS:
            flags = (*verdicts.FLAGS, "--time-budget", 5)
            report = report_of(baseline, other, *flags, command="compare", program=program)
            counts[program] += report["cases"][1]["verdict"] in right
        result = f"{counts[RUNNER]} against {counts[earlier]} of {TRIALS}"
        met = counts[RUNNER] >= counts[earlier] - 1
        verdict(f"right verdicts on {other.stem}, at most one fewer", result, met)


def main() -> None:
    if "ORT_RUNNER_BENCH_EARLIER" not in os.environ:
        print("  skipped: ORT_RUNNER_BENCH_EARLIER names no earlier program")
        return
    earlier = Path(os.environ["ORT_RUNNER_BENCH_EARLIER"]).absolute()
    with scratch() as folder:
        for part in (race_times, race_memory, race_verdicts):
            part(folder, earlier)
