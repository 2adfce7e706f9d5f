"""The `ort_runner` command that pip installs. It becomes the native program."""

from __future__ import annotations

import sys

from ort_device import bundles, console, local
from ort_device.errors import DeviceError
from ort_device.targets import COMPUTERS, program_name


def native_program() -> str:
    """The program for this computer."""
    system, machine = local.system_and_machine()
    if not (target := local.own_target()):
        raise DeviceError(
            f"there is no ort_runner for {system} on {machine}. "
            "`ort_device run` measures on a phone or a board from here."
        )
    bundle = bundles.named()
    if bundle and (its := bundles.target_of(bundle.folder)) not in (None, *COMPUTERS[system]):
        raise DeviceError(
            f"ORT_RUNNER_BUNDLE names a bundle for {its}, and this computer is {target}. "
            "Name another, or unset it."
        )
    # What was installed is what runs; a release stands in where pip could not build.
    bundle = bundle or bundles.own_build(target) or bundles.choose(target, None, None)
    return str(bundle.folder / program_name(target))


def main() -> int:
    console.write_as_the_program_does()
    try:
        local.become([native_program(), *sys.argv[1:]], local.environment())
    except (DeviceError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
