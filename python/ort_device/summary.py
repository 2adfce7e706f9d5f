"""The results of --all-devices, side by side."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ort_device.console import say, table
from ort_device.device import Device
from ort_device.errors import DeviceError
from ort_device.session import Outcome, Session


@dataclass
class Row:
    serial: str
    device: Device | None = None
    outcome: Outcome = field(default_factory=lambda: Outcome(0))
    stdout: bytearray = field(default_factory=bytearray)

    def cells(self) -> list[str]:
        status = f"exit {self.outcome.exit_code}" if self.outcome.exit_code else "ok"
        if self.device and self.device.emulation:
            status += ", EMULATED"
        return [self.serial, self.device.description if self.device else "-", status]


def as_table(rows: Sequence[Row], sessions: Sequence[Session]) -> str:
    """The program draws it, on the first device that is still there."""
    reports = {f"{n}.json": row.outcome.report for n, row in enumerate(rows) if row.outcome.report}
    words = ["--table-of-devices"]
    for number, row in enumerate(rows):
        words += [*row.cells(), f"{number}.json" if row.outcome.report else ""]
    for session in sessions if reports else ():
        try:
            return session.run_program(words, reports).rstrip("\n")
        except DeviceError as error:
            say(f"warning: {session.device.link.name} could not draw the table: {error}")
    return table([["serial", "device", "status"], *(row.cells() for row in rows)])


def _entry(row: Row) -> dict[str, Any]:
    try:
        output = json.loads(row.stdout)
    except ValueError:
        output = None
    path = row.outcome.report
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
