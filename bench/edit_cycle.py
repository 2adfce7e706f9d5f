"""The time from a one-line edit to the result of its unit tests, for the slowest files."""

from __future__ import annotations

import subprocess
import time
from pathlib import Path

from bench.harness import ROOT, verdict

MOST_SECONDS = 20


def seconds_to_test(source: Path) -> float:
    start = time.perf_counter()
    subprocess.run(
        [ROOT / "dev", "unit", source.relative_to(ROOT)], check=True, capture_output=True
    )
    return time.perf_counter() - start


def after_an_edit(source: Path) -> float:
    """The line is new each time, so that no cache knows the file."""
    text = source.read_bytes()
    try:
        source.write_bytes(text + f"// {time.time()}\n".encode())
        return seconds_to_test(source)
    finally:
        source.write_bytes(text)


def largest_object_of(folder: Path) -> Path:
    """The source in the folder that makes the most code, and so takes longest to compile."""
    built = ROOT / "build/dev-sanitize"

    def size(source: Path) -> int:
        name = source.relative_to(ROOT / "tests" if "unit" in folder.parts else ROOT)
        objects = built.glob(f"**/*.dir/{name}.o")
        return max((file.stat().st_size for file in objects), default=0)

    return max(folder.rglob("*.cpp"), key=size)


def main() -> None:
    subprocess.run([ROOT / "dev", "unit"], check=True, capture_output=True)
    layers = sorted(folder for folder in (ROOT / "src").iterdir() if folder.is_dir())
    sources = [largest_object_of(folder) for folder in (*layers, ROOT / "tests/unit")]
    for source in (*sources, ROOT / "src/spec/setting_texts.cpp"):
        seconds = after_an_edit(source)
        what = f"{source.relative_to(ROOT)}, at most {MOST_SECONDS} s"
        verdict(what, f"{seconds:.1f} s", seconds <= MOST_SECONDS)
