"""Runs clang-tidy on each layer whose text has changed since it last passed."""

from __future__ import annotations

import hashlib
import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devtool.build import CACHE, clang, configure, cores, host_settings, run_ninja
from devtool.common import PINS, ROOT, call, output_of
from devtool.toolchain import environment

PASSED = CACHE / "tidy"


def _fingerprint(entry: dict[str, str]) -> str:
    """Of all that a verdict depends on: the tool, its checks, the flags and every included line."""
    words = shlex.split(entry["command"])
    flags = words[: words.index("-o")]
    text = output_of([*flags, "-E", "-frewrite-includes", entry["file"]], Path(entry["directory"]))
    checks = (ROOT / ".clang-tidy").read_text(encoding="utf-8")
    everything = json.dumps([PINS["environments"]["llvm"], checks, flags, text])
    return hashlib.sha256(everything.encode()).hexdigest()


def run_clang_tidy() -> None:
    built = configure("tidy", "tidy", host_settings(clang()))
    run_ninja(built, "build.ninja")  # which finds new files
    PASSED.mkdir(parents=True, exist_ok=True)

    def check(entry: dict[str, str]) -> None:
        passed = PASSED / _fingerprint(entry)
        if not passed.exists():
            call([environment("llvm") / "bin/clang-tidy", "--quiet", "-p", built, entry["file"]])
            passed.touch()

    # Mostly one file for each layer, which includes that layer's sources.
    entries = json.loads((built / "compile_commands.json").read_bytes())
    with ThreadPoolExecutor(cores()) as pool:
        runs = [pool.submit(check, entry) for entry in entries if not entry["file"].endswith(".c")]
    for run in runs:
        run.result()
