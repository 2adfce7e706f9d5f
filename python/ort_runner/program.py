"""The program, here or on a device, and the flags that it says it has."""

from __future__ import annotations

import functools
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ort_device
from ort_device import launcher, local
from ort_device.errors import DeviceError
from ort_runner import fields, process
from ort_runner.errors import error_for
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

# Not `-m`, with which a file in the working directory could stand in for a standard module.
START_ORT_DEVICE = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); "
    "from ort_device.cli import main; sys.exit(main())"
)
HELP_ENTRY = re.compile(r"^  (?:-\w,)?(--[\w-]+)(?: (\S+))?(.*(?:\n {3,}.*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Flag:
    name: str
    value: str  # its form, such as PERCENT or NAME=N; empty for a switch
    repeats: bool = False


@dataclass(frozen=True)
class Program:
    words: tuple[str, ...]
    is_remote: bool = False

    def run(self, words: Sequence[str], echoes: bool = False) -> process.Finished:
        environment = local.environment()
        if not self.is_remote and sys.executable:
            # So that engine="python" means this interpreter's onnxruntime.
            folders = (os.path.dirname(sys.executable), environment.get("PATH", os.defpath))
            environment["PATH"] = os.pathsep.join(folders)
        command = [*self.words, *words]
        return process.run(command, environment, echoes=echoes, is_remote=self.is_remote)

    def succeed(self, words: Sequence[str]) -> process.Finished:
        finished = self.run(words)
        if finished.interruption:
            raise finished.interruption
        if finished.exit_code != 0:
            raise finished.error()
        return finished

    def render(self, report: Path, output_format: str) -> str:
        return self.succeed(["show", str(report), "--output-format", output_format]).stdout

    def signature(self, model: str) -> fields.Fields:
        listing = ["--model", model, "--list-io", "--output-format", "json"]
        return fields.parse(self.succeed(listing).stdout)

    def flags(self, command: Sequence[str]) -> dict[str, Flag]:
        """By keyword."""
        return _flags_of(self, tuple(command), os.stat(self.words[0]).st_mtime_ns)


@functools.lru_cache(maxsize=64)
def _flags_of(program: Program, command: tuple[str, ...], _built_at: int) -> dict[str, Flag]:
    """--help prints the table of settings, with the form of each value."""
    entries = HELP_ENTRY.findall(program.succeed([*command, "--help"]).stdout)
    return {
        name[2:].replace("-", "_"): Flag(name, value, "repeatable" in text or "=" in value)
        for name, value, text in entries
    }


def on_this_computer() -> Program:
    try:
        return Program((launcher.native_program(),))
    except DeviceError as error:
        raise error_for(error.exit_code, str(error)) from None


def on_device(target: str, options: Sequence[str]) -> Program:
    packages = str(Path(ort_device.__file__).parents[1])
    start = (sys.executable, "-I", "-c", START_ORT_DEVICE, packages)
    return Program((*start, "run", target, *options), is_remote=True)


def device_flags() -> dict[str, Flag]:
    """Those that ort_device takes for itself."""
    from ort_device.cli import run_options  # slow to import, and most calls have no target

    return {option: Flag("--" + option.replace("_", "-"), "TEXT") for option in run_options()}
