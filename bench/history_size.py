"""The time and memory of `history` on 5,000 reports, and their growth from 1,000."""

from __future__ import annotations

import json
import random
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from bench import models
from bench.harness import RUNNER, interleave, report_of, scratch, seconds_of, verdict
from bench.own_memory import peak_mib

REPORTS, MODELS, PAIRS = 5000, 10, 7
MOST_SECONDS, MOST_MIB, MOST_GROWTH = 10, 200, 1.2


def save_reports(folder: Path, count: int) -> Path:
    """Of ten models on two devices. Each has a new hash, and each model a few steps."""
    report = report_of(models.matmul_chain(folder / "m.onnx", 64, 128, 4), "--repeat", 5)
    generator = random.Random(0)
    saved = folder / str(count)
    saved.mkdir()
    for number in range(count):
        ms = generator.gauss(10, 0.2) * 1.2 ** (number // 400 % 2)
        report["created_at"] = f"{datetime(2026, 1, 1) + timedelta(hours=number):%FT%TZ}"
        report["tags"] = {"commit": f"{number:040x}", "device": f"board {number // MODELS % 2}"}
        report["model"]["path"] = f"/models/{number % MODELS}/m{number % MODELS}.onnx"
        report["model"]["content_hash"] = f"xxh128:{generator.getrandbits(128):032x}"
        for timed in (report["latency"], *report["processes"]):
            timed["p50_ms"] = ms
        report["latency"] |= {"p50_low_ms": ms * 0.98, "p50_high_ms": ms * 1.02}
        (saved / f"{number}.json").write_text(json.dumps(report, indent=2), "ascii")
    return saved


def history_seconds(folder: Path, form: str) -> float:
    return seconds_of((RUNNER, "history", folder, "--output-format", form), folder)


def main(reports: int = REPORTS) -> None:
    with scratch() as folder:
        large, small = save_reports(folder, reports), save_reports(folder, reports // 5)
        for form in ("human", "html", "csv", "json"):
            sides = (partial(history_seconds, own, form) for own in (large, small))
            seconds, _, ratio = interleave(next(sides), next(sides), PAIRS)
            mib = peak_mib(folder, "history", str(large), "--output-format", form)
            what = f"{form}, {reports} reports in under {MOST_SECONDS} s and {MOST_MIB} MiB"
            is_met = seconds < MOST_SECONDS and mib < MOST_MIB
            verdict(what, f"{seconds:.1f} s, {mib:.0f} MiB", is_met)
            what = f"{form}, time per report against a fifth as many, at most {MOST_GROWTH}x"
            verdict(what, f"{ratio / 5:.2f}x", ratio / 5 <= MOST_GROWTH)
