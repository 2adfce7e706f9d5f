"""Suites, written to the working directory."""

from pathlib import Path

import numpy as np

from tests.program import models

QUICK = "[defaults]\niterations = 8\nrepeat = 1\nthreads = 1\n"


def benchmark(name, model, *lines):
    return "\n".join(["[[benchmark]]", f'name = "{name}"', f'model = "{model}"', *lines, ""])


def write(*parts, path="suite.toml"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(parts), encoding="utf-8")
    return path


def of_mebibytes(count, path):
    """A model with that many MiB of weights, and the same input whatever their number."""
    weights = [models.weight("w", np.ones((1024, 256 * count), np.float32))]
    ends = [models.value("x", [1, 1024])], [models.value("y", [1, 256 * count])]
    return models.save([models.node("MatMul", ["x", "w"], ["y"])], *ends, weights, path=path)


def by_name(result):
    return {one["name"]: one for one in result.report["benchmarks"]}


def flowing(text):
    """Without the terminal's line breaks and columns."""
    return " ".join(text.split())
