"""Reads the program's CSV, in which only text is quoted. The csv module cannot tell us that."""

from __future__ import annotations

import contextlib
import re
from typing import Any

CELL = re.compile(r'("(?:[^"]|"")*"|[^,\r\n]*)(,|\r?\n)')
# What keeps a spreadsheet from taking text for a formula.
GUARD = re.compile(r"""((?:^|;)[ "]*)'(?=[=+@-])""")
WORDS = {"": None, "true": True, "false": False}


def _typed(cell: str) -> Any:
    if cell.startswith('"'):
        return GUARD.sub(r"\1", cell[1:-1].replace('""', '"'))
    for number in (int, float) if cell not in WORDS else ():
        with contextlib.suppress(ValueError):
            return number(cell)
    return WORDS.get(cell, cell)


def parse(text: str) -> list[dict[str, Any]]:
    lines: list[list[Any]] = [[]]
    for cell in CELL.finditer(text):
        lines[-1].append(_typed(cell[1]))
        if cell[2] != ",":
            lines.append([])
    return [dict(zip(lines[0], line)) for line in lines[1:-1]]
