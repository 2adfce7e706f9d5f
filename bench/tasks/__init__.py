"""Whether real models are judged by their answers as independent scripts judge them.

The models, the data, the changed copies and their truth are made once, in build/task-models/.
TASKS_CHECKS=scores,pairs chooses among the checks. A pair's outcome is kept until the program
changes, so a run that was stopped goes on where it was, and TASKS_PART=2/5 runs only the second
fifth of the pairs. TASKS_SEED gives other pairs.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from bench.harness import ROOT, output_of, python_in
from bench.tasks.equality import check_scores, check_tensors
from bench.tasks.gating import check_pairs
from bench.tasks.known_cases import check_known_cases
from bench.tasks.subjects import FOLDER, PAIRS

# Ultralytics would else report its use, install packages, and keep settings in the home folder.
QUIET = ("env", "YOLO_OFFLINE=true", "YOLO_AUTOINSTALL=false", f"YOLO_CONFIG_DIR={FOLDER}")


def main() -> None:
    seed = int(os.environ.get("TASKS_SEED", 1))
    part, parts = map(int, os.environ.get("TASKS_PART", "1/1").split("/"))
    numbers = range((part - 1) * len(PAIRS) // parts, part * len(PAIRS) // parts)
    checks: dict[str, Callable[[], None]] = {
        "tensors": check_tensors,
        "scores": check_scores,
        "cases": check_known_cases,
        "pairs": partial(check_pairs, seed, numbers),
    }
    chosen = os.environ.get("TASKS_CHECKS", ",".join(checks)).split(",")
    if not set(chosen) <= set(checks):
        raise SystemExit(f"TASKS_CHECKS takes some of {', '.join(checks)}")
    FOLDER.mkdir(parents=True, exist_ok=True)
    wanted = (seed, numbers.start, numbers.stop if "pairs" in chosen else numbers.start)
    output_of((*QUIET, *python_in("tasks"), "-m", "bench.tasks.making", *wanted), ROOT)
    for name in chosen:
        checks[name]()
