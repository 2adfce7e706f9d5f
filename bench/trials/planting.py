"""Draws a trial from its seed, and keeps it only once the truth shows it to be what was meant."""

from __future__ import annotations

import math
import statistics
from functools import cached_property
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from bench.trials.edits import Edit
from bench.trials.subjects import Subject
from bench.trials.truth import Job

# A change may add this share of time or memory, or this share of error to the answers.
LIMITS = {"time": 0.25, "memory": 0.25, "state": 0.01}
# An absolute limit is this many times the original's figure.
BUDGET = 2
ROUTES = {
    "time": ("baseline", "baseline", "compare", "budget"),
    "memory": ("baseline", "baseline", "compare", "budget"),
    "state": ("compare", "accuracy"),
}
ATTEMPTS = 12


class Trial(NamedTuple):
    subject: str
    aspect: str
    route: str
    is_fault: bool
    busy: list[str]  # "baseline", "new" or both
    change: str
    truth: float  # the share that the change adds
    original: float  # the original's milliseconds or bytes


class Original:
    def __init__(self, subject: Subject, folder: Path, operators: Path) -> None:
        self.subject, self.path = subject, subject.fetch()
        inputs = folder / f"{subject.name}.npz"
        np.savez(inputs, **subject.inputs(np.random.default_rng(0)))
        self.job = Job(str(inputs), subject.states, str(operators))

    @cached_property
    def ms(self) -> float:
        return statistics.median(self.job.call_ms(self.path) for _ in range(5))

    @cached_property
    def bytes(self) -> float:
        return self.job.memory_bytes(self.path)

    def figure(self, aspect: str) -> float:
        return self.ms if aspect == "time" else self.bytes if aspect == "memory" else 0

    def added(self, aspect: str, new: Path, is_fault: bool) -> float:
        """Of the noisy rounds of time, a fault has to show in all but one."""
        if aspect == "time":
            ratios = self.job.slowdowns(self.path, new)
            return (ratios[1] if is_fault else statistics.median(ratios)) - 1
        if aspect == "memory":
            return self.job.memory_bytes(new) / self.bytes - 1
        return self.job.error(self.path, new)


def slow_down(edit: Edit, kind: str, ms: float) -> None:
    """Roughly: the truth measures what it came to."""
    if kind == "a matrix product":
        edit.add_matrix_product(math.ceil(ms * 800))
    elif kind == "sines":
        edit.add_sines(math.ceil(ms * 400_000))
    else:
        edit.add_kernel("wait", math.ceil(ms * 1000))


def enlarge(edit: Edit, kind: str, size: float) -> None:
    if kind == "a weight":
        edit.add_weight(round(size))
    elif kind == "an activation":
        edit.add_activation(round(size))
    else:
        edit.add_kernel("leak", round(size / 100))


def spoil_state(edit: Edit, original: Original, random: Random) -> str:
    """The fault starts at a call at which the state is larger than it has been before."""
    output = random.choice(sorted(original.subject.states))
    sizes = [float(np.abs(call[output]).sum()) for call in original.job.outputs(original.path)]
    call = random.choice([i for i, size in enumerate(sizes) if size > max(sizes[:i], default=0)])
    factor = random.choice((math.nan, 0, -1, 0.5, 2))
    edit.spoil_state(output, (sizes[call] + max(sizes[:call], default=0)) / 2, factor)
    return f"{output} times {factor} from call {call + 1}"


def leave_alone(edit: Edit, original: Original, aspect: str, random: Random) -> str:
    kind = random.choice(("a copy", "renamed nodes", "an Identity", "a trifle"))
    if kind == "renamed nodes":
        edit.rename_nodes()
    elif kind == "an Identity":
        edit.pass_through_identity(random.choice(edit.graph.output).name)
    elif kind == "a trifle" and aspect == "memory":
        edit.add_weight(round(original.bytes * 0.02))
    elif kind == "a trifle":
        slow_down(edit, "sines", original.ms * 0.02)
    return kind


def plant(original: Original, number: int, seed: int, path: Path) -> Trial:
    """Writes the changed model to `path`."""
    random = Random(f"{seed}/{number}")
    aspects = ["time", "memory"] + ["state"] * 4 * bool(original.subject.states)
    aspect, is_fault = random.choice(aspects), random.random() < 0.5
    route = random.choice(ROUTES[aspect])
    busy = random.choice((["baseline"], ["new"], ["baseline", "new"])) * (random.random() < 1 / 3)
    if busy and route != "baseline":
        busy = ["new"]
    least = 2 * BUDGET - 1 if route == "budget" else 2 * LIMITS[aspect]
    kinds = {
        "time": ("a matrix product", "sines", "a wait"),
        "memory": ("a weight", "an activation", "a leak"),
    }
    change = random.choice(kinds.get(aspect, [""]))
    share = least * random.uniform(1, 2)
    for _ in range(ATTEMPTS):
        edit = Edit(original.path)
        if not is_fault:
            change = leave_alone(edit, original, aspect, random)
        elif aspect == "state":
            change = spoil_state(edit, original, random)
        else:
            (slow_down if aspect == "time" else enlarge)(
                edit, change, share * original.figure(aspect)
            )
        added = original.added(aspect, edit.save(path), is_fault)
        if added >= least if is_fault else added <= LIMITS[aspect] / 4:
            name = original.subject.name
            return Trial(
                name, aspect, route, is_fault, busy, change, added, original.figure(aspect)
            )
        share *= 1.4
    raise RuntimeError(f"trial {number} has no clear truth. Is the machine busy?")
