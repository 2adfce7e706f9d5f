"""optimize against its peers on real models, judged on samples that none of them saw.

Models, data and the peers' files are made once, in build/optimize/. Our own files are kept until
the program changes, so a run that was stopped goes on where it was. OPTIMIZE_MODELS=yolo,minilm
chooses among the models.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from bench.harness import ROOT, RUNNER, kept, output_of, python_in, report_of, verdict
from bench.optimize.subjects import BY_NAME, FOLDER, MAX_DROP, PEERS, SUBJECTS, Subject
from bench.tasks import QUIET

MOST_SECONDS = 600
LEAST_LEAD = 1.5
OURS = "ort_runner"
# Olive sends events unless one of the first two is set.
PRIVATE = ("CI=1", "OLIVE_DISABLE_TELEMETRY=1", "NNCF_CI=1", "ORT_DISABLE_TELEMETRY=1")

Row = dict[str, Any]


def run_ours(subject: Subject, folder: Path) -> Row:
    output, start = subject.model_in(folder), time.perf_counter()
    flags = (*subject.data_flags("given"), "--max-drop", f"{MAX_DROP:.0%}", "--output", output)
    flags += ("--report", folder.with_suffix(".report.json"))
    report = report_of(subject.model_in(subject.folder), *flags, command="optimize")
    return {"seconds": time.perf_counter() - start, "note": report["best"]["recipe"]}


def run_peer(subject: Subject, peer: str, folder: Path) -> Row:
    """It gets the time that optimize has, and half a minute to import its libraries."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(subject.folder, folder)
    words = (*QUIET, *PRIVATE, *python_in("tasks"), "-m", "bench.optimize.peers")
    command = [*map(str, words), subject.name, peer, str(folder)]
    try:
        done = subprocess.run(
            command, cwd=ROOT, check=True, stdout=subprocess.PIPE, timeout=MOST_SECONDS + 30
        )
    except subprocess.TimeoutExpired:
        return {"seconds": MOST_SECONDS, "failure": "no file in that time"}
    return dict(json.loads(done.stdout.splitlines()[-1]))


def judge(subject: Subject, folders: dict[str, Path]) -> dict[str, Row]:
    """All files in one comparison, and then on the unseen samples."""
    original, *files = map(subject.model_in, (subject.folder, *folders.values()))
    scratch = ("--output-dir", FOLDER, "--lenient")
    data = subject.data_flags("unseen")
    timing = (*data[:2], "--iterations", 2 if subject.generates else 20, "--repeat", 8)
    timed = report_of(original, *files, *timing, *scratch, command="compare")["cases"][1:]
    scored = report_of(original, *files, *data, *scratch, command="accuracy")["cases"][1:]
    rows = {}
    for tool, times, scores in zip(folders, timed, scored):
        decodes = [prompt["decode"] for prompt in times["generation_ratios"]]
        is_language_model = subject.generates and not subject.labels
        ratio = statistics.geometric_mean(decodes) if is_language_model else times["ratio"]
        rows[tool] = {"speed": 1 / ratio, "drop": scores["score"]["drop"]}
    return rows


def rows_of(subject: Subject) -> dict[str, Row]:
    program = hashlib.sha256(RUNNER.read_bytes()).hexdigest()[:12]
    place = FOLDER / "files" / subject.name
    place.mkdir(parents=True, exist_ok=True)
    folders = {OURS: place / program} | {peer: place / peer for peer in PEERS}
    rows = {OURS: kept(place / f"{program}.json", run_ours, subject, folders[OURS])}
    for peer in PEERS:
        rows[peer] = kept(place / f"{peer}.json", run_peer, subject, peer, folders[peer])
    made = {tool: folder for tool, folder in folders.items() if not rows[tool].get("failure")}
    judged = kept(place / f"{program}.judged.json", judge, subject, made)
    return {tool: row | judged.get(tool, {}) for tool, row in rows.items()}


def useful_speed(row: Row) -> float:
    """A file that misses the budget, or is slower, counts as the original."""
    return max(float(row["speed"]), 1) if row.get("drop", 1) <= MAX_DROP else 1


def lead_in(subject: Subject) -> float:
    rows = rows_of(subject)
    print(f"  {subject.name}")
    for tool, row in rows.items():
        figures = row.get("failure") or f"{row['speed']:.2f}x, drops {row['drop'] * 100:.1f} points"
        print(f"        {tool:14} {row['seconds']:4.0f} s  {figures}  {row.get('note', '')}")
    ours = rows.pop(OURS)
    lead = useful_speed(ours) / max(map(useful_speed, rows.values()))
    verdict("within the budget", f"{ours['drop'] * 100:.2f} points", ours["drop"] <= MAX_DROP)
    verdict("no slower than the best peer's file", f"{lead:.2f} times as fast", round(lead, 2) >= 1)
    verdict("within 10 minutes", f"{ours['seconds']:.0f} s", ours["seconds"] <= MOST_SECONDS)
    return lead


def main() -> None:
    names = os.environ.get("OPTIMIZE_MODELS", ",".join(BY_NAME)).split(",")
    if not set(names) <= set(BY_NAME):
        raise SystemExit(f"OPTIMIZE_MODELS takes some of {', '.join(BY_NAME)}")
    output_of((*QUIET, *python_in("tasks"), "-m", "bench.optimize.making"), ROOT)
    leads = [lead_in(BY_NAME[name]) for name in names]
    if len(leads) < len(SUBJECTS):
        print(f"  {len(leads)} of {len(SUBJECTS)} models were run. The mean needs them all.")
        return
    mean = statistics.geometric_mean(leads)
    verdict(f"{LEAST_LEAD} times as fast as the best peer", f"{mean:.2f}", mean >= LEAST_LEAD)
