"""Asks ort_runner as a user would: with the models, the data as it is, and no flag but a gate."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any

from bench.harness import RUNNER, Word, scratch
from bench.tasks.subjects import DATA, TRUTH, Subject

GATE = ("--min-agreement", "98%")
GATE_NOT_MET = 3


def truth_of(name: str) -> dict[str, Any]:
    truth: dict[str, Any] = json.loads((TRUTH / f"{name}.json").read_text(encoding="utf-8"))
    return truth


def data_of(subject: Subject) -> tuple[Word, ...]:
    return "--data", DATA / subject.data, *subject.flags


def ask(*words: Word) -> dict[str, Any]:
    """The report, with the `exit_code` and the `text` that came with it."""
    with scratch() as folder:
        command = [str(word) for word in (RUNNER, *words, "--report", "report.json")]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode not in (0, GATE_NOT_MET):
            raise RuntimeError(f"{' '.join(command[1:-2])}\n{done.stderr[-500:]}")
        report: dict[str, Any] = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    return report | {"exit_code": done.returncode, "text": done.stdout}


def about(command: str, subject: Subject, copy: Path, *flags: Word) -> dict[str, Any]:
    models = subject.model_in(subject.folder), subject.model_in(copy)
    return ask(command, *models, *data_of(subject), *flags)


def outcome_of(report: dict[str, Any]) -> str:
    if report["exit_code"] == 0:
        return "passed"
    return "failed" if any(gate["outcome"] == "failed" for gate in report["gates"]) else "unsettled"
