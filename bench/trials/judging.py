"""Puts a trial to ort_runner as a user would: a model, its data and one gate, and no other flag."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bench.harness import RUNNER, Word
from bench.trials.planting import BUDGET, LIMITS, Original, Trial

GATE_NOT_MET = 3
RELATIVE_GATES = {"time": "--fail-if-slower", "memory": "--fail-if-larger"}


@contextmanager
def machine(is_busy: bool) -> Iterator[None]:
    """A busy one has an endless loop for each CPU."""
    with ExitStack() as loops:
        for _ in os.sched_getaffinity(0) if is_busy else ():
            loop = loops.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            loops.callback(loop.kill)
        yield


def gates_in(value: Any) -> Iterator[dict[str, str]]:
    if isinstance(value, dict):
        yield from value.get("gates", ())
        value = [inner for key, inner in value.items() if key != "documentation"]
    for inner in value if isinstance(value, list) else ():
        yield from gates_in(inner)


class Judge:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, is_busy: bool, report: Path, *words: Word) -> tuple[str, str]:
        """The outcome, and what the program said of it."""
        command = [str(word) for word in (RUNNER, *words, "--report", report)]
        with machine(is_busy):
            done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode not in (0, GATE_NOT_MET):
            return "error", done.stderr[-500:]
        gates = list(gates_in(json.loads(report.read_text(encoding="utf-8"))))
        said = "; ".join(sorted({gate["message"] for gate in gates}))
        if done.returncode == 0:
            return "passed", said
        return "failed" if any(g["outcome"] == "failed" for g in gates) else "unsettled", said

    def suite(self, model: Path) -> Path:
        file = self.folder / "suite.toml"
        file.write_text(f'[[benchmark]]\nname = "model"\nmodel = {json.dumps(str(model))}\n')
        return file

    def baseline(self, original: Original, is_busy: bool, flags: list[Word]) -> Path:
        """As in a project's CI, one saved run serves all later changes to its model."""
        report = self.folder / f"{original.subject.name}-{'busy' if is_busy else 'quiet'}.json"
        if not report.exists():
            gate = RELATIVE_GATES["time"], f"{LIMITS['time']:.0%}"
            self.run(is_busy, report, "suite", self.suite(original.path), *gate, *flags)
        return report

    def outcome(self, trial: Trial, original: Original, new: Path) -> tuple[str, str]:
        job = original.job
        flags: list[Word] = ["--custom-ops", job.operators, *["--stream"] * bool(job.states)]
        flags += ["--data" if trial.route == "accuracy" else "--inputs", job.inputs]
        words: list[Word] = [trial.route, original.path, new]
        if trial.route == "baseline":
            saved = self.baseline(original, "baseline" in trial.busy, flags)
            words = ["suite", self.suite(new), "--baseline", saved]
        if trial.route == "budget":
            gate, unit = ("--max-p50", "ms") if trial.aspect == "time" else ("--max-memory", "B")
            limit = trial.original * BUDGET
            words = [new, gate, f"{limit if unit == 'ms' else round(limit)}{unit}"]
        elif trial.route == "accuracy":
            words += ["--min-sqnr", 40]  # an error of 1%
        elif trial.aspect == "state":
            words += ["--fail-on-mismatch"]
        else:
            words += [RELATIVE_GATES[trial.aspect], f"{LIMITS[trial.aspect]:.0%}"]
        return self.run("new" in trial.busy, self.folder / "report.json", *words, *flags)
