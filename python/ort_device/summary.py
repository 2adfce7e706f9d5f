"""The results of --all-devices, side by side."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ort_device.console import table
from ort_device.device import Device
from ort_device.session import Outcome

# Heading, place in the report, and what to divide by.
FIGURES = (
    ("p50 ms", ("latency", "p50_ms"), 1),
    ("p99 ms", ("latency", "p99_ms"), 1),
    ("load ms", ("load_ms",), 1),
    ("peak MiB", ("memory", "peak_rss_bytes"), 2**20),
)
# These get a column only where some run has them.
LOOP_FIGURES = (
    ("tokens/s", ("generation", "decode_tokens_per_s"), 1),
    ("real-time factor", ("real_time", "factor"), 1),
)


@dataclass
class Row:
    serial: str
    device: Device | None = None
    outcome: Outcome = field(default_factory=lambda: Outcome(0))
    stdout: bytearray = field(default_factory=bytearray)

    def report(self) -> Any:
        path = self.outcome.report_path()
        return json.loads(path.read_bytes()) if path else None


def _figure(report: Any, place: Sequence[str], unit: int) -> str:
    for key in place:
        report = report.get(key) if isinstance(report, dict) else None
    if not isinstance(report, (int, float)):
        return "-"
    value = report / unit
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def _figures(run: Any) -> list[str]:
    # Figures from a run that was cut short would look as good as the others.
    complete = run if run and run.get("status") == "ok" else None
    return [_figure(complete, place, unit) for _, place, unit in LOOP_FIGURES + FIGURES]


def _verdict(case: Any) -> str:
    verdict: str = case["verdict"] if case["status"] == "ok" else case["status"]
    if case["verdict"] != "baseline" and case["ratio"] is not None:
        verdict += f", ratio {case['ratio']:.2f}"
    if case["outputs_match"] is False:
        verdict += ", WRONG"
    return verdict


def _accuracy(case: Any) -> str:
    if case["status"] != "ok":
        return str(case["status"])
    parts = [f"accuracy {case['score']['value']:.1%}"] if case["score"] else []
    if perplexity := (case["language"] or {}).get("perplexity"):
        parts = [f"perplexity {perplexity:.4g}"]
    ratios = [output["sqnr_db"] for output in case["outputs"] if output["sqnr_db"] is not None]
    if any(output["problem"] for output in case["outputs"]):
        parts.append("WRONG")
    elif ratios:
        parts.append(f"SQNR {min(ratios):.1f} dB")
    return ", ".join(parts) or "ok"


def _lines(row: Row) -> list[list[str]]:
    """One for a run. A comparison has one more for each of its cases."""
    report, code = row.report(), row.outcome.exit_code
    status = f"exit {code}" if code else "ok"
    if row.device and row.device.emulation:
        status += ", EMULATED"
    if warnings := len((report or {}).get("warnings") or ()):
        status += f", {warnings} warning{'' if warnings == 1 else 's'}"
    lines = [[row.serial, row.device.description if row.device else "-", *_figures(report), status]]
    for case in (report or {}).get("cases", ()):
        standing = _accuracy(case) if report["kind"] == "accuracy" else _verdict(case)
        lines.append(["", f"  {case['label']}", *_figures(case), standing])
    return lines


def as_table(rows: Sequence[Row]) -> str:
    names = [name for name, _, _ in LOOP_FIGURES + FIGURES]
    lines = [["serial", "device", *names, "status"]]
    lines += [line for row in rows for line in _lines(row)]
    optional = range(2, 2 + len(LOOP_FIGURES))
    unused = {column for column in optional if all(line[column] == "-" for line in lines[1:])}
    lines = [[cell for at, cell in enumerate(line) if at not in unused] for line in lines]
    return table(lines, numeric=range(2, 2 + len(names) - len(unused)))


def _entry(row: Row) -> dict[str, Any]:
    try:
        output = json.loads(row.stdout)
    except ValueError:
        output = None
    path = row.outcome.report_path()
    return {
        "serial": row.serial,
        "exit_code": row.outcome.exit_code,
        "error": row.outcome.error,
        "emulation": row.device.emulation if row.device else None,
        "report_path": str(path) if path else None,
        "output": output,
    }


def as_json(rows: Sequence[Row]) -> str:
    return json.dumps([_entry(row) for row in rows], indent=2)
