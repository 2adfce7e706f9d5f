"""Installs from a wheel and from a git URL, and runs a ten-model pytest and a notebook there.

The git URL gives what is committed. Both reuse the checkout's build.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import models
from bench.harness import ROOT, RUNNER, Word, verdict
from devtool.common import PINS

MODELS = 10
TESTS = """
from pathlib import Path
import ort_runner, pytest

@pytest.mark.parametrize("model", sorted(Path("models").glob("*.onnx")), ids=str)
def test_speed(model):
    ort_runner.measure(model, threads=1, max_p50="1s", max_memory="64MiB", strict=True)
"""
CELLS = (
    "import numpy, onnx, ort_runner, pandas\nmodel = onnx.load('models/1.onnx')",
    "ort_runner.measure(model, inputs=numpy.ones((8, 64), 'float32'))",
    "result = ort_runner.compare(model, vary={'threads': [1, 2]}, repeat=2)\n"
    "frame = pandas.DataFrame(result.rows())\n"
    "print(frame.threads.tolist(), frame.p50_ms.dtype)",
)


def _run(folder: Path, *command: Word) -> str:
    own = ("PYTHON", "ORT_DEVICE", "ORT_RUNNER")
    settings = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    settings["ORT_RUNNER_WHEEL_BUNDLE"] = str(RUNNER.parent)
    settings |= dict.fromkeys(("IPYTHONDIR", "JUPYTER_DATA_DIR"), str(folder.parent / "jupyter"))
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=folder, env=settings, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def _write_project(folder: Path) -> None:
    (folder / "models").mkdir(parents=True)
    for layers in range(1, MODELS + 1):
        models.matmul_chain(folder / f"models/{layers}.onnx", 8, 64, layers)
    (folder / "test_speed.py").write_text(TESTS, encoding="utf-8")
    blank: dict[str, object] = {"cell_type": "code", "metadata": {}, "outputs": []}
    blank["execution_count"] = None
    cells = [{**blank, "source": source} for source in CELLS]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    (folder / "notes.ipynb").write_text(json.dumps(notebook), encoding="utf-8")


def _use(how: str, source: Word, root: Path) -> None:
    project, commands = root / "project", root / "venv/bin"
    _write_project(project)
    before = set(project.iterdir())
    pinned = PINS["environments"]["python"]["pip"]
    tools = [pin for pin in pinned if pin.partition("==")[0] in ("numpy", "onnx", "pytest")]
    _run(root, sys.executable, "-m", "venv", "--without-pip", "venv")
    install = (sys.executable, "-m", "pip", "--python", "venv", "install", "--no-compile")
    _run(root, *install, source, *tools, *PINS["notebook_test_packages"])

    start = time.perf_counter()
    output = _run(project, commands / "python", "-B", "-m", "pytest", "-p", "no:cacheprovider")
    result = f"{time.perf_counter() - start:.1f} s"
    verdict(f"{how}, a pytest of {MODELS} models passes", result, f"{MODELS} passed" in output)

    _run(project, commands / "jupyter-execute", "--inplace", "notes.ipynb")
    _, page, rows = json.loads((project / "notes.ipynb").read_bytes())["cells"]
    has_page = "&lt;svg" in "".join(page["outputs"][-1]["data"]["text/html"])
    printed = "".join("".join(o["text"]) for o in rows["outputs"] if o.get("name") == "stdout")
    is_right = has_page and printed == "[1, 2] float64\n"
    verdict(f"{how}, a notebook shows the page and typed rows", printed.strip(), is_right)
    litter = sorted(path.name for path in set(project.iterdir()) - before)
    verdict(f"{how}, nothing is left in the project", ", ".join(litter) or "nothing", not litter)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _run(folder, sys.executable, "-m", "pip", "wheel", ROOT)
        _use("from a wheel", next(folder.glob("*.whl")), folder / "wheel")
        _use("from git", f"git+{ROOT.as_uri()}", folder / "git")
