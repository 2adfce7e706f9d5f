"""`show` on a report of a million samples, against Python's json.load, and against 100,000."""

import json
import time
from functools import partial
from pathlib import Path

from bench import models
from bench.harness import RUNNER, interleave, output_of, report_of, scratch, seconds_of, verdict

PAIRS = 7
MOST = 5
MOST_GROWTH = 1.2
LARGEST_PAGE = 2_000_000
FORMATS = ("human", "markdown", "csv", "html", "json")


def saved_report(folder: Path, iterations: int) -> Path:
    model = models.one_node(folder / f"n{iterations}.onnx")
    report_of(model, "--threads", 1, "--iterations", iterations)
    (path,) = folder.glob(f"reports/{model.stem}-*.json")
    return path


def load_seconds(report: Path) -> float:
    start = time.perf_counter()
    with report.open(encoding="ascii") as file:
        json.load(file)
    return time.perf_counter() - start


def show_seconds(report: Path, form: str) -> float:
    return seconds_of((RUNNER, "show", report, "--output-format", form), report.parent)


def main() -> None:
    with scratch() as folder:
        large, small, tiny = (saved_report(folder, n) for n in (1_000_000, 100_000, 10))
        for form in FORMATS:
            ours = partial(show_seconds, large, form)
            mine, theirs, ratio = interleave(ours, partial(load_seconds, large), PAIRS)
            result = f"{ratio:.2f}x ({mine * 1000:.0f} ms against {theirs * 1000:.0f} ms)"
            verdict(f"{form}, under {MOST}x json.load", result, ratio < MOST)

        def cost(report: Path, samples: int) -> float:
            # Without the start-up, which would flatter the larger report.
            return (show_seconds(report, "html") - show_seconds(tiny, "html")) / samples

        growth = interleave(lambda: cost(large, 1_000_000), lambda: cost(small, 100_000), PAIRS)[2]
        what = f"html's cost per sample, 1,000,000 against 100,000, at most {MOST_GROWTH}x"
        verdict(what, f"{growth:.2f}x", growth <= MOST_GROWTH)
        size = len(output_of((RUNNER, "show", large, "--output-format", "html"), folder).encode())
        verdict("the page, under 2 MB", f"{size / 1000:.0f} kB", size < LARGEST_PAGE)
