"""Whether --strict gates stop planted regressions and faults, and let harmless changes through."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import planted_models as made
from bench.harness import RUNNER, Word, scratch, verdict

SPEED = ("--fail-if-slower", "25%")
OUTPUTS = ("--fail-on-mismatch", "--repeat", 1)
GATE_FAILED = 3


@dataclass
class Trial:
    name: str
    is_harmless: bool
    command: Sequence[Word]


class Trials:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.old = made.work(folder / "old.onnx", 8)
        self.inputs: dict[str, Sequence[Word]] = {
            "one size": ("--dim", "n=256"),
            "three sizes": ("--dim", "n=32,96,256"),
            "three files": ("--inputs", made.data(folder / "three", [32, 96, 256])),
            "120 sorted files": ("--inputs", made.data(folder / "sorted", range(16, 256, 2))),
            "40 like files": ("--inputs", made.data(folder / "like", [96] * 40, odd_one=31)),
        }

    def run(self, *words: Word) -> subprocess.CompletedProcess[str]:
        command = [str(word) for word in (RUNNER, *words, "--output-format", "json")]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def saved(self, name: str, model: Path, *flags: Word) -> Path:
        report = self.folder / f"{name}.json"
        report.write_text(self.run(model, "--threads", 1, *flags).stdout, encoding="utf-8")
        return report

    def speeds(self) -> Iterator[Trial]:
        everywhere, sized = list(self.inputs), list(self.inputs)[1:4]
        changes = (
            ("a copy", True, everywhere, (8,)),
            ("a quarter less work", True, everywhere, (6,)),
            ("less work on large inputs", True, sized, (8, 4)),
            ("twice the work", False, everywhere, (16,)),
            ("3 times the work on large inputs", False, sized, (8, 24)),
            ("3 times the work on small inputs", False, sized, (8, 24, "small")),
            ("5 times the work on one file", False, everywhere[4:], (8, 40, "value")),
        )
        for change, is_harmless, kinds, layers in changes:
            new = made.work(self.folder / "new.onnx", *layers)
            for kind in kinds:
                flags = self.inputs[kind]
                live = ("compare", self.old, new, *flags, "--threads", 1, "--margin", "10%")
                yield Trial(f"{change}, {kind}, live", is_harmless, (*live, *SPEED))
                old_run = self.saved("old", self.old, *flags, "--repeat", 20)
                new_run = self.saved("new", new, *flags, "--repeat", 20)
                command = ("compare", old_run, new_run, *SPEED)
                yield Trial(f"{change}, {kind}, saved", is_harmless, command)

    def traps(self) -> Iterator[Trial]:
        folder, size = self.folder, self.inputs["one size"]
        slow = made.work(folder / "slow.onnx", 96)
        runs = self.saved("old", self.old, *size), self.saved("new", slow, *size)
        yield Trial("12 times the work, single processes", False, ("compare", *runs, *SPEED))
        command: Sequence[Word] = ("compare", self.old, slow, *size, "--time-budget", "1ms")
        yield Trial("12 times the work, no budget", False, (*command, *SPEED))
        large = made.work(folder / "large.onnx", 8, 40)
        command = ("compare", self.old, large, "--dim", "rows=256", "--time-budget", 2)
        yield Trial("slow at a size whose --dim is misspelt", False, (*command, *SPEED))
        image = made.image_model(folder / "image.onnx", 12)
        yield Trial("over its limit at any real image size", False, (image, "--max-p50", "1ms"))
        short = "--inputs", made.data(folder / "short", [16, 32, 64])
        old_run = self.saved("old", self.old, *self.inputs["three files"], "--repeat", 5)
        new_run = self.saved("new", large, *short, "--repeat", 5)
        yield Trial("slow, and saved on smaller data", False, ("compare", old_run, new_run, *SPEED))

    def limits(self) -> Iterator[Trial]:
        slow = made.work(self.folder / "slow.onnx", 8, 800)
        heavy = made.heavy(self.folder / "heavy.onnx", 64)
        light = made.heavy(self.folder / "light.onnx", 16)
        paced = ("--dim", "n=256", "--rate", 200, "--iterations", 200, "--max-missed", "10%")
        gates: dict[str, tuple[Path, Path, Sequence[Word]]] = {
            "p50 of one file": (self.old, slow, (*self.inputs["three files"], "--max-p50", "4ms")),
            "deadlines": (self.old, slow, paced),
            "memory": (light, heavy, ("--max-memory", "50MiB")),
            "the peak while loading": (light, heavy, ("--max-peak-memory", "100MiB")),
        }
        for name, (good, bad, flags) in gates.items():
            yield Trial(f"within the limit on {name}", True, (good, "--threads", 1, *flags))
            yield Trial(f"over the limit on {name}", False, (bad, "--threads", 1, *flags))

    def outputs(self) -> Iterator[Trial]:
        sound = made.classifier(self.folder / "sound.onnx")
        harmless = ("copy", "rounded", "renamed", "added_output")
        for change in (*harmless, "noisy", "swapped", "one_class_lost", "zero", "nan", "clips"):
            other = made.classifier(self.folder / "other.onnx", change)
            for kind in ("40 like files",) if change == "clips" else ("one size", "40 like files"):
                command = ("compare", sound, other, *self.inputs[kind], *OUTPUTS)
                yield Trial(f"outputs: {change}, {kind}", change in harmless, command)
        for change in ("zero", "nan"):
            dead = made.classifier(self.folder / "dead.onnx", change)
            yield Trial(f"outputs: both {change}", False, ("compare", dead, dead, *OUTPUTS))
        exact = made.detector(self.folder / "exact.onnx")
        rounded = made.detector(self.folder / "rounded.onnx", 640 / 255)
        yield Trial("outputs: scores rounded away", False, ("compare", exact, rounded, *OUTPUTS))


def main() -> None:
    wrong = {True: 0, False: 0}
    tried = {True: 0, False: 0}
    with scratch() as folder:
        trials = Trials(folder)
        for kind in (trials.outputs, trials.limits, trials.traps, trials.speeds):
            for trial in kind():
                done = trials.run(*trial.command, "--strict")
                tried[trial.is_harmless] += 1
                if done.returncode == (0 if trial.is_harmless else GATE_FAILED):
                    continue
                wrong[trial.is_harmless] += 1
                gates = json.loads(done.stdout)["gates"] if done.stdout else done.stderr
                print(f"  exit {done.returncode} for {trial.name}: {gates}", flush=True)
    result = f"{wrong[False]} of {tried[False]}"
    verdict("regressions and faults that were not stopped, none", result, wrong[False] == 0)
    result = f"{wrong[True]} of {tried[True]}"
    verdict("harmless changes that were stopped, at most 1", result, wrong[True] <= 1)
