"""How many of ONNX's own backend test models run with no flags, beside blind filling."""

from __future__ import annotations

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import onnx

from bench.harness import RUNNER, Word, scratch, verdict

SUITES = ("node", "simple", "pytorch-converted", "pytorch-operator")
LEAST_SHARE = 0.97
BRIEFLY = ("--warmup", "0", "--iterations", "1", "--iteration-timeout", "10", "--progress", "off")
BLINDLY = ("--fill", "random", "--search-budget", "0")


@dataclass(frozen=True)
class Outcome:
    name: str
    derived: bool
    blind: bool


def cases() -> list[Path]:
    data = Path(onnx.__file__).parent / "backend/test/data"
    return sorted(path.parent for suite in SUITES for path in data.glob(f"{suite}/*/model.onnx"))


def try_case(case: Path, scratch_folder: Path) -> Outcome | None:
    """None if the runtime fails even on the inputs that come with the model."""
    folder = scratch_folder / f"{case.parent.name}-{case.name}"
    folder.mkdir()
    shutil.copy(case / "model.onnx", folder)

    def exit_code(*flags: Word) -> int:
        command = [str(word) for word in (RUNNER, "model.onnx", *BRIEFLY, *flags)]
        return subprocess.run(command, cwd=folder, capture_output=True).returncode

    # Code 2 is this program's own refusal, which must not excuse a model that the runtime loads.
    shipped = exit_code("--inputs", case)
    if shipped == 1 or (shipped == 2 and not runtime_loads(case)):
        return None
    return Outcome(case.name, derived=exit_code() == 0, blind=exit_code(*BLINDLY) == 0)


def runtime_loads(case: Path) -> bool:
    import onnxruntime

    try:
        onnxruntime.InferenceSession(str(case / "model.onnx"))
    except Exception:  # its exceptions share no narrower base
        return False
    return True


def try_cases(chosen: list[Path], folder: Path) -> list[Outcome]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return [outcome for outcome in pool.map(lambda c: try_case(c, folder), chosen) if outcome]


def main() -> None:
    with scratch() as folder:
        outcomes = try_cases(cases(), folder)
    total = len(outcomes)
    derived = sum(outcome.derived for outcome in outcomes)
    blind = sum(outcome.blind for outcome in outcomes)
    for outcome in outcomes:
        if not outcome.derived:
            print(f"  fails: {outcome.name}")
    print(f"  blind filling runs {blind} of {total} ({blind / total:.1%})")
    result = f"{derived} of {total} ({derived / total:.1%})"
    verdict(f"no flags, at least {LEAST_SHARE:.0%}", result, derived >= LEAST_SHARE * total)
