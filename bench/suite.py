"""What a suite adds to the same runs made one by one."""

from __future__ import annotations

import json
from pathlib import Path

from bench import models
from bench.harness import RUNNER, Word, interleave, output_of, scratch, seconds_of, verdict

MODELS = 10
PAIRS = 11
MOST_ADDED = 0.02
QUIET = ("--progress", "off", "--output-format", "json")


def _write_suite(folder: Path) -> None:
    """Small models, since the suite's own cost weighs most beside them."""
    text = '[defaults]\nthreads = 1\nmax_p50 = "10s"\n'
    for number in range(1, MODELS + 1):
        model = models.matmul_chain(folder / f"chain{number}.onnx", 16, 128, number)
        text += f'[[benchmark]]\nmodel = "{model.name}"\n'
    (folder / "suite.toml").write_text(text, encoding="utf-8")


def _judge(what: str, folder: Path, *flags: Word) -> None:
    suite = (RUNNER, "suite", "suite.toml", *QUIET, *flags)
    listed = json.loads(output_of((*suite, "--list"), folder))
    runs = [(RUNNER, *benchmark["command_line"][1:], *QUIET) for benchmark in listed]
    together, apart, ratio = interleave(
        lambda: seconds_of(suite, folder),
        lambda: sum(seconds_of(run, folder) for run in runs),
        PAIRS,
    )
    verdict(
        f"{what}, under {1 + MOST_ADDED:g} times the runs",
        f"{ratio:.3f} ({together:.2f} s against {apart:.2f} s)",
        ratio < 1 + MOST_ADDED,
    )


def main() -> None:
    with scratch() as folder:
        _write_suite(folder)
        output_of((RUNNER, "suite", "suite.toml", *QUIET, "--report", "baseline.json"), folder)
        _judge(f"{MODELS} models", folder)
        _judge("with a baseline", folder, "--baseline", "baseline.json")
        _judge("one process each", folder, "--repeat", 1)
