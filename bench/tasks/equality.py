"""Whether prepared tensors equal the makers' own, and scores those of each field's library."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from bench.harness import missed_on_failure, scratch, verdict
from bench.tasks.asking import ask, data_of, truth_of
from bench.tasks.subjects import COPIES, DATA, FOLDER, SUBJECTS, Subject

# Single precision rounds a value of about 1 by 1e-7. One level of a pixel is at least 4e-3.
TENSORS_WITHIN = 1e-4
SCORES_WITHIN = 1e-4


def prepared_by_us(subject: Subject, cache: Path) -> list[Path]:
    """The files of the samples, in the order of their sources."""
    with mock.patch.dict(os.environ, ORT_DATA_CACHE=str(cache)):
        ask("accuracy", *[subject.model_in(subject.folder)] * 2, *data_of(subject))
    (manifest,) = cache.rglob("manifest.json")
    samples = json.loads(manifest.read_text(encoding="utf-8"))["samples"]
    if (DATA / subject.data).is_dir():
        samples.sort(key=lambda sample: Path(sample["source"]))
    return [manifest.with_name(sample["file"]) for sample in samples]


def difference(ours: Any, theirs: Any) -> float:
    if any(name not in ours or ours[name].shape != theirs[name].shape for name in theirs):
        return np.inf
    return float(np.max([np.abs(ours[name] - theirs[name]).max() for name in theirs]))


def check_tensors() -> None:
    for subject in (each for each in SUBJECTS if each.task != "signal"):
        what = f"{subject.name}'s tensors equal its makers'"
        with missed_on_failure(what), scratch() as cache:
            ours, theirs = prepared_by_us(subject, cache), sorted(subject.tensors.glob("*.npz"))
            worst = np.max([difference(np.load(a), np.load(b)) for a, b in zip(ours, theirs)])
            is_met = len(ours) == len(theirs) and worst <= TENSORS_WITHIN
            verdict(what, f"{len(ours)} of {len(theirs)} samples, within {worst:.1g}", is_met)


def check_score(what: str, score: dict[str, Any] | None, name: str) -> None:
    ours = {each["metric"]: each["value"] for each in (score, *score["others"])} if score else {}
    theirs = truth_of(name)["scores"]
    both = {metric: (ours.get(metric, np.nan), value) for metric, value in theirs.items()}
    result = ", ".join(f"{metric} {a:.6f} for {b:.6f}" for metric, (a, b) in both.items())
    verdict(what, result, all(abs(a - b) <= SCORES_WITHIN for a, b in both.values()))


def check_scores() -> None:
    for subject in SUBJECTS:
        copies = [name for name, original in COPIES.items() if original == subject.name]
        names = [subject.name, *(copies or [subject.name])]
        for labels in subject.labels:
            # Folders named by class, and a table's own column, need no flag.
            flags = ("--labels", DATA / labels) if labels != subject.data else ()
            with missed_on_failure(f"{subject.name} is scored on {labels}"):
                models = (subject.model_in(FOLDER / name) for name in names)
                cases = ask("accuracy", *models, *data_of(subject), *flags)["cases"]
                for name, case in dict(zip(names, cases)).items():
                    check_score(f"{name}'s score on {labels}", case["score"], name)
