"""The tool's own messages. They go to stderr, because stdout belongs to the results."""

from __future__ import annotations

import codecs
import contextlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import TextIO


def write_as_the_program_does() -> None:
    """UTF-8 and line feeds. On Windows, a pipe or a file would get the local code page."""
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def copy_to(stream: TextIO) -> Callable[[bytes], None]:
    """For the program's output, which may be cut anywhere."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def write(data: bytes) -> None:
        # `| head` must not end the run. Unbuffered, so that nothing is left to fail at exit.
        with contextlib.suppress(OSError):
            if sys.platform == "win32" and stream.isatty():  # It would read bytes in its code page.
                print(decoder.decode(data), end="", file=stream, flush=True)
                return
            while data:
                data = data[os.write(stream.fileno(), data) :]

    return write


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


def table(rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
