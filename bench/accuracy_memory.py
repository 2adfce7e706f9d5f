"""The memory of `accuracy` on 50,000 samples against that on 500."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench import models
from bench.harness import MIB, scratch, verdict
from bench.own_memory import peak_mib

FEW, MANY, WIDTH = 500, 50_000, 256
MOST_RATIO = 1.1


def peaks_mib(folder: Path, samples: int, save: Callable[..., None]) -> tuple[float, float]:
    """Of the program itself, and of its largest worker."""
    x = np.random.default_rng(0).standard_normal((samples, WIDTH), np.float32)
    reference = models.matmul_chain(folder / "a.onnx", 1, WIDTH, 1)
    candidate = models.matmul_chain(folder / "b.onnx", 1, WIDTH, 2)
    labels = (x @ np.random.default_rng(0).random((WIDTH, WIDTH), np.float32)).argmax(axis=1)
    save(folder / "data.npz", x=x, labels=labels)
    data = ("--data", "data.npz", "--labels", "labels")
    own = peak_mib(folder, "accuracy", str(reference), str(candidate), *data, "--progress", "off")
    (path,) = folder.glob("reports/*.json")
    cases = json.loads(path.read_bytes())["cases"]
    path.unlink()
    if any(case["samples"] != samples for case in cases):
        raise RuntimeError("some samples were left out")
    return own, max(case["memory"]["peak_rss_bytes"] for case in cases) / MIB


def main() -> None:
    with scratch() as folder:
        for form, save in (("plain", np.savez), ("compressed", np.savez_compressed)):
            peaks = zip(peaks_mib(folder, FEW, save), peaks_mib(folder, MANY, save))
            for process, (few, many) in zip(("the program", "its worker"), peaks):
                verdict(
                    f"{process}, {MANY:,} samples in a {form} .npz against {FEW}, within 10%",
                    f"{many:.1f} against {few:.1f} MiB",
                    many <= few * MOST_RATIO,
                )
