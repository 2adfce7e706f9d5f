"""Histories with known figures, made from the released reports."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

RELEASED = Path(__file__).parents[1] / "released/schema-1"
START = datetime(2026, 3, 1)


def released(name="run"):
    return json.loads((RELEASED / f"{name}.json").read_text())


def set_time(report, ms):
    report["latency"] |= {"p50_ms": ms, "p50_low_ms": ms * 0.98, "p50_high_ms": ms * 1.03}
    for process in report["processes"]:
        process["p50_ms"] = ms


def save_series(times, edit=lambda report, day: None, folder="old", noise=0.01):
    """A report a day. Their names are in no order, and each has a tag of its own."""
    generator = random.Random(0)
    Path(folder).mkdir(parents=True, exist_ok=True)
    for day, ms in enumerate(times):
        report = released()
        report["created_at"] = f"{START + timedelta(day):%Y-%m-%dT%H:%M:%SZ}"
        report["tags"] = {"commit": f"c{day}", "branch": "main"}
        report["model"]["path"] = "/models/net.onnx"
        report["conditions"]["other_load_cpus"] = generator.uniform(0, 0.2)
        set_time(report, ms * generator.gauss(1, noise))
        edit(report, day)
        Path(folder, f"{generator.random()}.json").write_text(json.dumps(report))
    return folder


def history(runner, *arguments):
    return json.loads(runner("history", *arguments, "--output-format", "json").out)
