"""Changed copies whose loss is known. A subject's pairs take turns at three aims."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bench.tasks.independent.agreement import AGREEMENTS
from bench.tasks.independent.answers import answers_of
from bench.tasks.making.conversions import CONVERSIONS, HARMS, Damage
from bench.tasks.making.copies import Change, save_copy
from bench.tasks.subjects import BROKEN, HARMLESS, PAIRS, Subject

AIMS = ("converted", "broken", "harmless")
TRIES = 12
GENTLE = ("float16", "static-int16", "blocks-int8")


@cache
def own_answers(subject: Subject) -> list[Any]:
    return answers_of(subject, subject.folder)


def agreement_of(subject: Subject, folder: Path) -> float:
    return AGREEMENTS[subject.task](own_answers(subject), answers_of(subject, folder))


def conversions_for(subject: Subject) -> list[str]:
    """Those that the quantisers can make: they calibrate no loop, and blocks need a MatMul."""
    loops = subject.generates or subject.task == "signal"
    convolves = subject.name.startswith(("resnet", "segmenter", "yolo", "ocr-detector"))
    unfit = ("static",) * loops + ("blocks", "dynamic-") * convolves
    return [name for name in CONVERSIONS if not name.startswith(unfit)]


def changes(subject: Subject, turn: int, seed: int) -> Iterator[tuple[str, Change]]:
    """Damage grows or fades until it meets its aim, so that many pairs lie close to a limit."""
    round_number, aim = turn // len(AIMS), AIMS[turn % len(AIMS)]
    names = conversions_for(subject)
    random.Random(f"{seed} {subject.name}").shuffle(names)
    gentle = [name for name in names if name in GENTLE]
    others = [name for name in names if name not in GENTLE]
    listed = {"converted": others, "harmless": gentle, "broken": []}[aim]
    yield from ((name, CONVERSIONS[name]) for name in listed[round_number : round_number + 1])
    dice = random.Random(f"{seed} {subject.name} {turn}")
    strength = dice.uniform(0.1, 0.3)
    damage = Damage(dice.choice(list(HARMS)), strength, dice.randint(1, 4), dice.getrandbits(32))
    for _ in range(TRIES):
        yield str(damage), damage
        if aim == "broken":
            damage = replace(damage, strength=damage.strength * 1.6, weights=damage.weights + 1)
        else:
            damage = replace(damage, strength=damage.strength / 3)


def make_pair(number: int, seed: int, folder: Path) -> dict[str, Any]:
    subject = PAIRS[number]
    turn = PAIRS[:number].count(subject)
    aim = AIMS[turn % len(AIMS)]
    folder.mkdir(parents=True, exist_ok=True)
    for name, change in changes(subject, turn, seed):
        try:
            save_copy(subject, change, folder)
            agreement = agreement_of(subject, folder)
        except Exception as error:  # the converters fail in many ways, or write what cannot run
            print(f"        {subject.name} has no copy by {name}: {error}"[:200], file=sys.stderr)
            continue
        loss = 1 - agreement
        if {"converted": True, "broken": loss >= BROKEN, "harmless": loss < HARMLESS}[aim]:
            return {"change": name, "agreement": agreement}
    raise RuntimeError(f"no change to {subject.name} is {aim}; try another seed")
