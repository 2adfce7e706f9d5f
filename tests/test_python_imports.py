"""No module of python/ imports itself through others, not even for a type or inside a function."""

import ast
import graphlib
from pathlib import Path

PYTHON = Path(__file__).resolve().parents[1] / "python"
MODULES = {
    ".".join(file.relative_to(PYTHON).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PYTHON.glob("*/*.py")
}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import, which this test cannot follow"
            parts = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (part if part in MODULES else node.module for part in parts)


def test_there_is_no_circle():
    graph = {name: set(imports_of(file)) & set(MODULES) for name, file in MODULES.items()}
    assert "ort_runner.results" in graph["ort_runner.errors"]
    graphlib.TopologicalSorter(graph).prepare()  # Its CycleError names the modules.
