"""The tool's own messages. They go to stderr, because stdout belongs to the results."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Sequence


def printable(text: str) -> str:
    """Keeps a name from a model or a device from acting as a terminal command."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    # A closed terminal must not keep the results from being brought back.
    with contextlib.suppress(OSError):
        sys.stderr.write(f"ort_device: {printable(message)}\n")
        sys.stderr.flush()


def size_text(size: int) -> str:
    return f"{size / 2**20:.1f} MiB" if size >= 2**20 else f"{size / 2**10:.1f} KiB"


def table(rows: Sequence[Sequence[str]], numeric: Sequence[int] = ()) -> str:
    """Aligns the rows; the columns in `numeric` go to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join(
        "  ".join(
            cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i])
            for i, cell in enumerate(row)
        ).rstrip()
        for row in cells
    )
