"""Paths, pins and the one way that ./dev starts a program."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
# Resolved, so that several checkouts can share one through a link.
TOOLCHAIN = (ROOT / ".toolchain").resolve()
PINS: dict[str, Any] = json.loads((ROOT / "pins.json").read_text(encoding="utf-8"))


class DevError(Exception):
    """A failure whose message tells the user what to do next."""


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def output_of(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    words = [str(word) for word in command]
    environment = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        raise DevError(f"{Path(words[0]).name} failed:\n{(done.stdout + done.stderr).strip()}")
    return done.stdout


def call(
    command: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    cwd: Path = ROOT,
    seconds: float | None = None,
) -> None:
    """Runs a step to its end. Its output goes to stderr: stdout belongs to `./dev run`."""
    words = [str(word) for word in command]
    name = Path(words[0]).name
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "1", **(env or {})}
    try:
        code = subprocess.call(words, cwd=cwd, env=environment, stdout=sys.stderr, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise DevError(f"{name} did not finish within {seconds} s, and was killed") from None
    if code != 0:
        raise DevError(f"{name} failed with exit code {code}; see its output above")
