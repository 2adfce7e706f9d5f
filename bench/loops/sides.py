"""The two sides of a comparison of generation: ort_runner, and a reference in its own process."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import ROOT, Word, output_of, python_in, report_of


def generated(model: Path, folder: Path, *flags: Word) -> dict[str, Any]:
    return report_of(model, "--generate", "--output-dir", folder, *flags)


@dataclass(frozen=True)
class Reference:
    environment: str
    module: str

    def generation(
        self, model: Path, inputs: Path, new_tokens: int, threads: int = 1, iterations: int = 1
    ) -> dict[str, Any]:
        """The fastest of some generations from the prompt in `inputs`."""
        answer = inputs.with_suffix(".json")
        loop = (*python_in(self.environment), "-m", f"bench.loops.{self.module}")
        flags = ("--new-tokens", new_tokens, "--threads", threads, "--iterations", iterations)
        output_of((*loop, model, inputs, answer, *flags), ROOT)
        result: dict[str, Any] = json.loads(answer.read_text(encoding="utf-8"))
        return result


# Optimum's loop on an export, and transformers' on a checkpoint.
FORWARD = Reference("optimum", "forward_loop")
GENAI = Reference("genai", "genai_loop")
