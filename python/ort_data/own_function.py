"""The function that --preprocess names."""

from __future__ import annotations

import inspect
import re
import runpy
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ort_data.errors import DataError, listed
from ort_data.request import Input
from ort_data.roles import is_side_input

PATH_PARAMETERS = ("path", "file", "filename", "file_name", "filepath", "file_path")


def split_name(flag: str) -> tuple[Path, str | None]:
    named = re.fullmatch(r"(.+):(\w+)", flag)
    script, name = (Path(named[1]), named[2]) if named else (Path(flag), None)
    if not script.is_file():
        raise DataError(
            f"'{script}' is no file. Give --preprocess a Python file: FILE.py[:FUNCTION]"
        )
    return script, name


class OwnFunction:
    def __init__(self, flag: str, inputs: list[Input]) -> None:
        self.script, name = split_name(flag)
        self.inputs = inputs
        sys.path.insert(0, str(self.script.absolute().parent))
        sys.dont_write_bytecode = True
        try:
            # Its functions hold their globals themselves, so they outlive this call.
            names = runpy.run_path(str(self.script), run_name="preprocess")
        except (Exception, SystemExit) as error:
            raise DataError(f"cannot load '{self.script}': {self._failure(error)}") from None
        own = [
            key
            for key, value in names.items()
            if inspect.isfunction(value) and value.__module__ == "preprocess" and key[0] != "_"
        ]
        name = name or (own[0] if len(own) == 1 and "preprocess" not in names else "preprocess")
        if not callable(names.get(name)):
            others = f", only {listed(own)}" if own else ""
            raise DataError(
                f"'{self.script}' has no function '{name}'{others}. "
                f"Define it, or name another: --preprocess {self.script}:FUNCTION"
            )
        self.function = names[name]
        self.name = f"{name}() of '{self.script}'"
        self.parameters = list(inspect.signature(self.function).parameters)
        first = self.parameters[0].lower() if self.parameters else ""
        self.takes_path = first in PATH_PARAMETERS or first.endswith("_path")

    def _failure(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self.script)]
        return f"{type(error).__name__}{f' in line {lines[-1]}' if lines else ''}: {error}"

    def __call__(self, source: str, *arguments: Any) -> dict[str, Any]:
        """Its arrays, by the names of their inputs."""
        import numpy as np

        try:
            made = self.function(*arguments)
        except (Exception, SystemExit) as error:
            raise DataError(f"{self.name} failed on '{source}': {self._failure(error)}") from None
        names = [one.name for one in self.inputs]
        if isinstance(made, tuple):
            made = dict(zip(names, made))
        elif not isinstance(made, Mapping):
            main = [one.name for one in self.inputs if not is_side_input(one)]
            made = dict.fromkeys((main or names)[:1], made)
        if not any(name in names for name in made):
            raise DataError(
                f"{self.name} returned {listed(list(made)) or 'nothing'}, and the model takes "
                f"{listed(names)}. Use those names"
            )
        try:
            arrays = {name: np.asarray(value) for name, value in made.items() if name in names}
            if all(array.dtype != object for array in arrays.values()):
                return arrays
        except (TypeError, ValueError, RuntimeError):
            pass
        raise DataError(
            f"{self.name} returned no array for '{source}'. "
            "Return a NumPy array, or a dict of them by the inputs' names"
        )
