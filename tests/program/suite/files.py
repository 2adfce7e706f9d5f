"""Suites, written to the working directory."""

from pathlib import Path

QUICK = "[defaults]\niterations = 8\nrepeat = 1\nthreads = 1\n"


def benchmark(name, model, *lines):
    return "\n".join(["[[benchmark]]", f'name = "{name}"', f'model = "{model}"', *lines, ""])


def write(*parts, path="suite.toml"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(parts), encoding="utf-8")
    return path


def by_name(result):
    return {one["name"]: one for one in result.report["benchmarks"]}


def flowing(text):
    """Without the terminal's line breaks and columns."""
    return " ".join(text.split())
