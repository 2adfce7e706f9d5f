"""The tokens of --generate against those of transformers and of onnxruntime-genai.

The first run installs the exporters and makes the models, in build/loop-models/.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from bench.harness import ROOT, Word, missed_on_failure, output_of, python_in, scratch, verdict
from bench.loops.models import checkpoint, from_genai, from_optimum
from bench.loops.sides import FORWARD, GENAI, Reference, generated

ONCE = ("--warmup", 0, "--iterations", 1)
BOTH_DECODERS = (("--decoder", "merged"), ("--decoder", "split"))
# After random tokens a model soon repeats itself, as it might with a broken cache too.
STORY = (
    "The lighthouse keeper climbed the stairs at dusk, lit the lamp, and watched three fishing "
    "boats return to the harbour. In the morning he wrote a long letter to his sister, and told her"
)


@dataclass(frozen=True)
class Case:
    name: str
    export: Path
    reference: Reference
    reference_model: Path
    text: str | None
    layouts: Sequence[Sequence[str]] = ((),)


def against_transformers(
    name: str, text: str | None, layouts: Sequence[Sequence[str]] = ((),)
) -> Case:
    return Case(name, from_optimum(name), FORWARD, checkpoint(name), text, layouts)


def prompt_flags(export: Path, text: str, folder: Path) -> tuple[str, str]:
    ids = output_of((*python_in("optimum"), "-m", "bench.loops.token_ids", export, text), ROOT)
    np.save(folder / "prompt.npy", np.array([ids.split()], np.int64))
    return "--input", f"input_ids={folder / 'prompt.npy'}"


def comparison(tokens: list[int], expected: list[int]) -> str:
    for index, (ours, theirs) in enumerate(zip_longest(tokens, expected), 1):
        if ours != theirs:
            return f"token {index} is {ours}, not {theirs}"
    return f"all {len(tokens)} are equal, of {len(set(tokens))} kinds"


def check(case: Case, prompt: str, folder: Path, *flags: Word) -> None:
    """One seed gives every layout the same prompt, so the reference runs once."""
    inputs = folder / "inputs.npz"
    expected: list[int] = []
    for layout in case.layouts:
        what = " ".join((case.name, *layout, "on", prompt))
        with missed_on_failure(what):
            report = generated(case.export, folder, *ONCE, "--save-inputs", inputs, *layout, *flags)
            ours = report["generation"]
            if not expected:
                theirs = case.reference.generation(case.reference_model, inputs, ours["new_tokens"])
                expected = theirs["tokens"]
            result = f"{comparison(ours['tokens'], expected)}; cache check {ours['cache_check']}"
            verdict(what, result, ours["tokens"] == expected and ours["cache_check"] == "passed")


def main() -> None:
    # Rounding to 4 bits changes the tokens, so this reference runs the converted model.
    smollm = from_genai("smollm2-int4")
    cases = (
        against_transformers("distilgpt2", STORY),
        against_transformers("t5-small", f"translate English to German: {STORY}", BOTH_DECODERS),
        against_transformers("whisper-tiny", None, BOTH_DECODERS),
        Case("smollm2-int4", smollm, GENAI, smollm, STORY),
    )
    with scratch() as folder:
        for case in cases:
            check(case, "generated inputs", folder)
            if case.text:
                check(case, "a text", folder, *prompt_flags(case.export, case.text, folder))
