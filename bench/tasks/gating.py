"""Whether `--min-agreement 98%` stops the copies that lost answers, and no others."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

from bench.harness import ROOT, RUNNER, kept, verdict
from bench.tasks.asking import GATE, about, outcome_of
from bench.tasks.subjects import BROKEN, HARMLESS, PAIRS, Subject, pair_folder


def judged(subject: Subject, copy: Path) -> dict[str, Any]:
    try:
        report = about("accuracy", subject, copy, *GATE)
    except RuntimeError as error:
        return {"outcome": "error", "task": None, "agreement": None, "said": str(error)}
    case = report["cases"][1]
    said = "; ".join(gate["message"] for gate in report["gates"])
    return {"outcome": outcome_of(report), "said": said} | {
        name: case[name] for name in ("task", "agreement")
    }


def band_of(agreement: float) -> str:
    loss = 1 - agreement
    return "broken" if loss >= BROKEN else "harmless" if loss < HARMLESS else "between"


def program_hash() -> str:
    """With the helper that prepares its data."""
    files = RUNNER, *sorted((ROOT / "python/ort_data").rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def conclude(counts: Counter[tuple[str, str]], right_tasks: int) -> None:
    for (band, outcome), count in sorted(counts.items()):
        print(f"        {band} {outcome}: {count}")
    errors = sum(count for (_, outcome), count in counts.items() if outcome == "error")
    verdict("every pair gets a verdict", f"{len(PAIRS) - errors} of {len(PAIRS)}", not errors)
    result = f"{right_tasks} of {len(PAIRS)}"
    verdict("every task is found", result, right_tasks == len(PAIRS))
    for band, wrong, what in (
        ("broken", "passed", f"no pair that lost {BROKEN * 100:g} points passes"),
        ("harmless", "failed", f"no pair that lost under {HARMLESS * 100:g} points fails"),
    ):
        total = sum(count for (own, _), count in counts.items() if own == band)
        is_met = not counts[band, wrong] and total * 3 >= len(PAIRS)
        verdict(what, f"{counts[band, wrong]} of {total}", is_met)


def check_pairs(seed: int, numbers: range) -> None:
    records = pair_folder(seed, 0).with_name(f"judged-{program_hash()}")
    records.mkdir(exist_ok=True)
    counts, right_tasks = Counter[tuple[str, str]](), 0
    for number, subject in enumerate(PAIRS):
        record, copy = records / f"{number}.json", pair_folder(seed, number)
        if number not in numbers and not record.exists():
            continue
        truth = json.loads(copy.with_suffix(".json").read_text(encoding="utf-8"))
        ours, band = kept(record, judged, subject, copy), band_of(truth["agreement"])
        figure = "none" if ours["agreement"] is None else f"{ours['agreement']:.1%}"
        print(
            f"        {number:3} {ours['outcome']:9} {band:8} {figure:>6} for "
            f"{truth['agreement']:6.1%}: {subject.name}, {truth['change']}",
            flush=True,
        )
        expected = {"broken": ["failed"], "harmless": ["passed"]}.get(band)
        if ours["outcome"] not in (expected or ["passed", "failed", "unsettled"]):
            print(f"            {ours['said']}", flush=True)
        counts[band, ours["outcome"]] += 1
        right_tasks += ours["task"] == subject.task
    if counts.total() < len(PAIRS):
        print(f"  {counts.total()} of {len(PAIRS)} pairs are done. Run the other parts too.")
        return
    conclude(counts, right_tasks)
