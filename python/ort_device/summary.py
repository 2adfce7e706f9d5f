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
# The warnings with which a figure means less than it seems to.
DOUBTS = {
    "cache_wrong": "WIRED WRONGLY",
    "toy_size": "a toy size",
    "guessed_dims": "guessed sizes",
    "partial_placement": "partly on the CPU",
}


@dataclass
class Row:
    serial: str
    device: Device | None = None
    outcome: Outcome = field(default_factory=lambda: Outcome(0))
    stdout: bytearray = field(default_factory=bytearray)

    def description(self) -> str:
        return self.device.description if self.device else "-"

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


def _status(row: Row, report: Any) -> str:
    code = row.outcome.exit_code
    status = f"exit {code}" if code else "ok"
    if row.device and row.device.emulation:
        status += ", EMULATED"
    if any(gate["outcome"] == "skipped" for gate in (report or {}).get("gates") or ()):
        status += ", gates skipped"
    if warnings := len((report or {}).get("warnings") or ()):
        status += f", {warnings} warning{'' if warnings == 1 else 's'}"
    return status


def _lines(row: Row, report: Any) -> list[list[str]]:
    """One for a run. A comparison has one more for each of its cases."""
    lines = [[row.serial, row.description(), *_figures(report), _status(row, report)]]
    for case in (report or {}).get("cases", ()):
        standing = _accuracy(case) if report["kind"] == "accuracy" else _verdict(case)
        lines.append(["", f"  {case['label']}", *_figures(case), standing])
    return lines


def _against_baseline(judged: Any) -> list[str]:
    has_ratio = judged and judged["ratio"]
    return [f"{judged['ratio']:.2f}x the baseline ({judged['verdict']})"] if has_ratio else []


def _suite_cell(run: Any, change: Any) -> str:
    if run["status"] != "ok":
        return str(run["status"]).upper()
    parts = [f"{_figure(run, ('latency', 'p50_ms'), 1)} ms{' pooled' if run['shapes'] else ''}"]
    parts += (
        f"{_figure(run, place, unit)} {name}"
        for name, place, unit in LOOP_FIGURES
        if _figure(run, place, unit) != "-"
    )
    if "score" in run and (standing := _accuracy(run)) != "ok":
        parts.append(standing)
    parts += _against_baseline(change)
    if change and change["differences"]:
        parts.append("CHANGED")
    if run.get("outputs_match") is False:
        parts.append("WRONG")
    codes = {warning["code"] for warning in run["warnings"]}
    return ", ".join([*parts, *(text for code, text in DOUBTS.items() if code in codes)])


def _suite_cells(benchmark: Any) -> dict[str, str]:
    """By the heading of its line. The benchmark's own comes first, then its cases or shapes."""
    if "cases" in benchmark:
        changes = {change["label"]: change for change in benchmark["case_changes"]}
        cells = {"": "" if benchmark["status"] == "ok" else benchmark["status"].upper()}
        for case in benchmark["cases"]:
            cells[case["label"]] = _suite_cell(case, changes.get(case["label"]))
    else:
        cells = {"": _suite_cell(benchmark, benchmark["change"])}
        ratios = {one["shape"]: one for one in (benchmark["change"] or {}).get("shape_ratios", ())}
        for shape in benchmark["shapes"] if benchmark["status"] == "ok" else ():
            sizes = " ".join(f"{axis}={size}" for axis, size in shape["dims"].items())
            time = f"{_figure(shape, ('p50_ms',), 1)} ms"
            cells[sizes] = ", ".join([time, *_against_baseline(ratios.get(sizes))])
    if benchmark["gate_failures"]:
        cells[""] = ", ".join(filter(None, (cells[""], "GATE NOT MET")))
    return cells


def _suite_table(rows: Sequence[Row], reports: Sequence[Any]) -> str:
    """Benchmarks as rows, and devices as columns."""
    found: dict[str, dict[str, dict[str, str]]] = {}  # by benchmark, heading and serial
    for row, report in zip(rows, reports):
        for benchmark in report["benchmarks"] if report else ():
            for heading, cell in _suite_cells(benchmark).items():
                found.setdefault(benchmark["name"], {}).setdefault(heading, {})[row.serial] = cell
        for name in report["not_run"] if report else ():
            found.setdefault(name, {}).setdefault("", {})[row.serial] = "not run"
    lines = [["p50", *(row.serial for row in rows)], ["", *(row.description() for row in rows)]]
    for name, headings in found.items():
        for heading, cells in headings.items():
            lines.append([f"  {heading}" if heading else name])
            lines[-1] += (cells.get(row.serial, "-") for row in rows)
    return table([*lines, ["status", *map(_status, rows, reports)]])


def as_table(rows: Sequence[Row]) -> str:
    reports = [row.report() for row in rows]
    if any(report and report.get("kind") == "suite" for report in reports):
        return _suite_table(rows, reports)
    names = [name for name, _, _ in LOOP_FIGURES + FIGURES]
    lines = [["serial", "device", *names, "status"]]
    lines += [line for row, report in zip(rows, reports) for line in _lines(row, report)]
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
