"""How often `history` finds a lasting step of 10%, and how often it marks mere noise."""

from __future__ import annotations

import json
import random
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import models
from bench.harness import RUNNER, output_of, report_of, scratch, verdict

SERIES, RUNS, MEASURED_RUNS, PROCESSES = 200, 40, 60, 5
STEP, LEAST_FOUND, RUNS_FOR_A_FALSE_MARK = 1.1, 0.9, 500

Draw = Callable[[random.Random], list[float]]  # the p50 of each process of one run


def report_with(template: dict[str, Any], day: int, runs: list[list[float]]) -> str:
    """Each series is a shape, and has one sample in each process."""
    shapes = [
        template["shapes"][0] | {"dims": {"n": number}, "p50_ms": statistics.median_low(times)}
        for number, times in enumerate(runs)
    ]
    processes = range(len(runs[0]))
    samples = {
        "samples_ms": [times[process] for process in processes for times in runs],
        "sample_sets": [number for _ in processes for number in range(len(runs))],
    }
    first = template["processes"][0] | {"sample_count": len(runs)}
    changed = {
        "created_at": f"2026-01-01T00:{day:02}:00Z",
        "shapes": shapes,
        "processes": [first | {"round": process} for process in processes],
        "input_plan": template["input_plan"] | {"data_sets": len(runs)},
        "latency": template["latency"] | samples,
    }
    return json.dumps(template | changed)


def marks_in(series: list[list[list[float]]], template: dict[str, Any]) -> list[list[int]]:
    with scratch() as folder:
        for day, runs in enumerate(zip(*series)):
            (folder / f"{day}.json").write_text(report_with(template, day, list(runs)), "ascii")
        found = json.loads(output_of((RUNNER, "history", ".", "--output-format", "json"), folder))
    lines = {line["benchmark"].partition(": n=")[2]: line for line in found["lines"]}
    return [[mark["run"] for mark in lines[str(n)]["changes"]] for n in range(len(series))]


def judge(name: str, draw: Draw, template: dict[str, Any], has_target: bool = True) -> None:
    generator = random.Random(0)
    places = [generator.randint(RUNS // 4, RUNS * 3 // 4) for _ in range(SERIES)]

    def series(place: int, factor: float) -> list[list[float]]:
        factors = [1] * place + [factor] * (RUNS - place)
        return [[ms * own for ms in draw(generator)] for own in factors]

    stepped = [series(place, STEP ** generator.choice((1, -1))) for place in places]
    marks = marks_in(stepped + [series(0, 1) for _ in places], template)
    found = sum(any(abs(mark - at) <= 1 for mark in own) for at, own in zip(places, marks))
    false = sum(map(len, marks[SERIES:]))
    result = f"{found} of {SERIES} found, and {false} false marks in {SERIES * RUNS} runs"
    is_met = found >= LEAST_FOUND * SERIES and false * RUNS_FOR_A_FALSE_MARK <= SERIES * RUNS
    if has_target:
        verdict(f"{name}: 9 in 10 found, 1 false mark in 500 runs at most", result, is_met)
    else:
        print(f"        {name}: {result}")


def measured_runs(model: Path) -> list[list[float]]:
    flags = ("--threads", 1, "--repeat", PROCESSES)
    reports = (report_of(model, *flags) for _ in range(MEASURED_RUNS))
    runs = [[process["p50_ms"] for process in report["processes"]] for report in reports]
    for name, pick in (("one process", lambda run: run[0]), ("the fastest process", min)):
        times = [pick(run) for run in runs]
        low, *_, high = (ms / statistics.median(times) for ms in statistics.quantiles(times, n=10))
        print(f"  {name}: 8 runs in 10 take {low:.2f} to {high:.2f} times the median")
    return runs


def normal(deviation: float) -> Draw:
    return lambda generator: [generator.gauss(1, deviation)]


def main() -> None:
    with scratch() as folder:
        runs = measured_runs(models.matmul_chain(folder / "100us.onnx", 64, 128, 4))
    released = Path(__file__).parents[1] / "tests/program/released/schema-1/run-shapes.json"
    template = json.loads(released.read_bytes())
    judge(f"this machine, --repeat {PROCESSES}", lambda own: own.choice(runs), template)
    judge("this machine, one process", lambda own: own.choice(runs)[:1], template, False)
    for percent in (1, 3, 5):
        judge(f"normal noise of {percent}%", normal(percent / 100), template, percent < 5)
