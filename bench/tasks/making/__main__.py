"""Makes the missing models, data and truth, and for SEED the pairs from FIRST up to END."""

from __future__ import annotations

import logging
import sys
from functools import partial
from pathlib import Path
from typing import Any

from bench.harness import kept, made_once
from bench.tasks.independent.preparing import save_tensors
from bench.tasks.independent.scores import scores_of
from bench.tasks.making.copies import make_copy
from bench.tasks.making.data import make_data
from bench.tasks.making.models import MAKERS
from bench.tasks.making.pairs import agreement_of, make_pair
from bench.tasks.subjects import BY_NAME, COPIES, FOLDER, SUBJECTS, TRUTH, Subject, pair_folder


def truth_of(subject: Subject, folder: Path) -> dict[str, Any]:
    scores = scores_of(subject, folder) if subject.labels else {}
    is_copy = folder != subject.folder
    return {"scores": scores, "agreement": agreement_of(subject, folder) if is_copy else 1}


def main(seed: int, first: int, end: int) -> None:
    logging.disable(logging.WARNING)
    make_data()
    TRUTH.mkdir(exist_ok=True)
    for subject in SUBJECTS:
        made_once(subject.folder, MAKERS[subject.name])
        made_once(subject.tensors, partial(save_tensors, subject))
        kept(TRUTH / f"{subject.name}.json", truth_of, subject, subject.folder)
    for name, original in COPIES.items():
        folder = made_once(FOLDER / name, partial(make_copy, name))
        kept(TRUTH / f"{name}.json", truth_of, BY_NAME[original], folder)
    for number in range(first, end):
        folder = pair_folder(seed, number)
        kept(folder.with_suffix(".json"), make_pair, number, seed, folder)


main(*map(int, sys.argv[1:]))
