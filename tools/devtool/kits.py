"""A kit takes a cross-built target to its own system, where tools/run_kit.py tests it."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

from devtool import bundle, package, portability
from devtool.artifacts import KIT_RECORD, KITS, PASS_RECORD, released_names
from devtool.common import ROOT, output_of, say
from devtool.toolchain import sha256_of

TEST_PROGRAMS = ("unit_tests", "unit_tests.exe", "libfault_ops.dll", "libfault_ops.dylib")


def folder_of(target: str) -> Path:
    return bundle.DIST / KITS / target


def source() -> dict[str, str]:
    """The commit, and what differs from it, as pins.json does during an update."""
    changed = output_of(["git", "diff", "--name-only", "-z", "HEAD"], cwd=ROOT).split("\0")[:-1]
    state = {name: sha256_of(ROOT / name) if (ROOT / name).exists() else "" for name in changed}
    return {**state, "HEAD": output_of(["git", "rev-parse", "HEAD"], cwd=ROOT).strip()}


def write(target: str) -> None:
    folder = folder_of(target)
    shutil.rmtree(folder, ignore_errors=True)
    package.package([target])
    tests = portability.compile_unoptimised(target, "unit_tests", "fault_ops") / "tests"
    files: bundle.Files = {name: bundle.DIST / name for name in released_names(target)}
    files |= {f"tests/{name}": tests / name for name in TEST_PROGRAMS if (tests / name).exists()}
    files |= {"pins.json": ROOT / "pins.json", KIT_RECORD: {"source": source()}}
    bundle.lay_out(files, folder)
    say(f"wrote {folder}; on that system, run `python tools/run_kit.py {target}`")


def _pass_of(target: str) -> Any:
    return json.loads((folder_of(target) / PASS_RECORD).read_bytes())


def tested_on(target: str) -> str:
    return str(_pass_of(target)["system"])


def objection_to(target: str) -> str | None:
    """Why its kit's zip and wheel may not be released."""
    try:
        record = _pass_of(target)
        if record["source"] != source():
            return "its tests passed for other sources or pins than these"
        for name in released_names(target):
            if record["files"][name] != sha256_of(folder_of(target) / name):
                return f"{name} is not the file that was tested"
    except (OSError, ValueError, KeyError, TypeError):
        return f"{folder_of(target)} has no whole kit whose tests have passed on that system"
    return None
