"""The `ort_runner` command that pip installs. It becomes the native program."""

from __future__ import annotations

import os
import platform
import sys

from ort_device import bundles, local, releases
from ort_device.errors import DeviceError
from ort_device.targets import LINUX_MACHINES


def native_program() -> str:
    """The program for this computer."""
    if bundle := bundles.named():
        return str(bundle.folder / releases.PROGRAM)
    system, machine = platform.system(), platform.machine()
    target = next((t for t, its in LINUX_MACHINES.items() if its == machine), None)
    if system != "Linux" or not target:
        raise DeviceError(
            f"there is no ort_runner for {system} on {machine}. "
            "`ort_device run` measures on a phone or a board from here."
        )
    # What was installed is what runs; a release stands in where pip could not build.
    bundle = bundles.own_build(target) or bundles.choose(target, None, None)
    return str(bundle.folder / releases.PROGRAM)


def main() -> int:
    try:
        program = native_program()
        os.execve(program, [program, *sys.argv[1:]], local.environment())
    except (DeviceError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
