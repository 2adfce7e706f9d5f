"""The targets that mean this computer, and so need no copying."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Mapping
from typing import NoReturn

from ort_device import interrupts
from ort_device.bundles import Bundle
from ort_device.errors import DeviceError, UsageError
from ort_device.targets import COMPUTERS, LINUX_MACHINES, program_name

if sys.platform == "win32":
    from ort_device import windows

HELPER_PYTHON = "ORT_RUNNER_HELPER_PYTHON"


def system_and_machine() -> tuple[str, str]:
    """The real processor, also where this Python is an x86 one that is being translated."""
    if sys.platform == "win32":
        return "Windows", windows.native_machine() or platform.machine()
    system, machine = platform.system(), platform.machine()
    # Rosetta changes the machine's name, but not that of the kernel's build.
    if system == "Darwin" and (machine == "arm64" or "_ARM64" in platform.version()):
        machine = "aarch64"
    return system, machine


def own_target() -> str | None:
    system, machine = system_and_machine()
    return next((t for t, its in COMPUTERS.get(system, {}).items() if its == machine), None)


def emulation(target: str) -> str | None:
    """Refuses a target that this computer cannot even emulate."""
    system, machine = system_and_machine()
    if target == (own := own_target()):
        return None
    board = "a Linux board is ssh://[user@]host"
    can_emulate = system == "Linux" or machine == "aarch64"
    if target in COMPUTERS.get(system, {}) and can_emulate:
        return f"{target} would be emulated on its {machine} CPU ({board})"
    raise UsageError(
        f"the target {target} means this computer, which runs {system} on {machine}. "
        + (f"Its target is {own}; {board}." if own else f"It has no target; {board}.")
    )


def environment() -> dict[str, str]:
    """Lets ort_runner find the plugins and libraries that pip installed for this interpreter."""
    folders = (folder for folder in sys.path if os.path.isabs(folder) and os.pathsep not in folder)
    ours = {"ORT_RUNNER_PLUGIN_PATH": os.pathsep.join(folders), HELPER_PYTHON: sys.executable or ""}
    return {**ours, **os.environ}


def become(command: list[str], variables: Mapping[str, str]) -> NoReturn:
    if sys.platform == "win32":
        # There, exec starts another process and returns to the prompt at once.
        windows.end_children_with_this_process()
        with interrupts.handled_by(lambda _: None):  # The console tells the program itself.
            windows.heed_ctrl_c()
            code = subprocess.call(command, env=variables)
        sys.exit(code - 2**32 if code >= 2**31 else code)  # A crash's code must fit a C long.
    else:
        os.execve(command[0], command, variables)


def _qemu(target: str) -> str | None:
    is_foreign = target in LINUX_MACHINES and emulation(target)
    return f"qemu-{LINUX_MACHINES[target]}" if is_foreign else None


def runner_command(target: str, bundle: Bundle) -> list[str]:
    program, qemu = str(bundle.folder / program_name(target)), _qemu(target)
    found = qemu and (shutil.which(qemu) or shutil.which(f"{qemu}-static"))
    return [found, program] if found else [program]


def become_runner(target: str, bundle: Bundle, words: list[str]) -> NoReturn:
    command = runner_command(target, bundle)
    try:
        become([*command, *words], {**environment(), **bundle.environment()})
    except OSError as error:
        qemu = _qemu(target)
        advice = f"Install {qemu}" if qemu else "Fetch or build the bundle again"
        raise DeviceError(f"could not start {command[0]} ({error.strerror}). {advice}.") from None
