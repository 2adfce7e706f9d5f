"""Learns what a suite's file says from the program on the device, which alone reads TOML."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Mapping

from ort_device.device import Device
from ort_device.errors import DeviceError, UsageError
from ort_device.flags import CommandLine

# Names a JSON file that has, by flag and by value in the suite, the value on the device.
PATHS_VARIABLE = "ORT_RUNNER_SUITE_PATHS"


def list_benchmarks(
    device: Device, program: str, environment: Mapping[str, str], file: str, command: CommandLine
) -> dict[str, CommandLine]:
    """By name, with the paths as the file has them. `file` is its copy on the device."""
    folder, name = posixpath.split(file)
    flags = [word for each in command.arguments[1:] if not each.role for word in each.words()]
    words = [program, "suite", "--suite", name, *flags, "--list", "--output-format", "json"]
    settings = " ".join(f"{key}={shlex.quote(value)}" for key, value in environment.items())
    said, _, code = (
        device.link.shell(
            f"cd {shlex.quote(folder)}; code=0\n"
            f"{settings} {shlex.join(words)} 2>&1 || code=$?; echo; echo $code"
        )
        .rstrip()
        .rpartition("\n")
    )
    if code == str(UsageError.exit_code):
        raise UsageError(said.strip().removeprefix("error: "))
    # Warnings come before it, and the run itself repeats them.
    listing = re.search(r"^\[$.*^\]$", said, re.MULTILINE | re.DOTALL)
    if code != "0" or not listing:
        raise DeviceError(
            f"{device.link.name} could not run {program} to read the suite: {said.strip()}"
        )
    return {
        benchmark["name"]: command.with_words(benchmark["command_line"][1:])
        for benchmark in json.loads(listing[0])
    }
