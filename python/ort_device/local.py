"""The two Linux targets, which run on this computer and need no copying."""

from __future__ import annotations

import os
import platform
import shutil
import sys
from typing import NoReturn

from ort_device.bundles import Bundle
from ort_device.errors import DeviceError, UsageError
from ort_device.releases import PROGRAM
from ort_device.targets import LINUX_MACHINES


def emulation(target: str) -> str | None:
    if platform.system() != "Linux":
        raise UsageError(
            f"the target {target} means this computer, which runs {platform.system()}. "
            "For a Linux board, use ssh://[user@]host."
        )
    if LINUX_MACHINES[target] == platform.machine():
        return None
    return f"{target} would be emulated on its {platform.machine()} CPU (a board is ssh://HOST)"


def environment() -> dict[str, str]:
    """Lets ort_runner find the provider plugins that pip installed for this interpreter."""
    folders = (folder for folder in sys.path if os.path.isabs(folder) and ":" not in folder)
    return {"ORT_RUNNER_PLUGIN_PATH": ":".join(folders), **os.environ}


def become_runner(target: str, bundle: Bundle, words: list[str]) -> NoReturn:
    command = [str(bundle.folder / PROGRAM), *words]
    qemu = f"qemu-{LINUX_MACHINES[target]}"
    if emulation(target) and (found := shutil.which(qemu) or shutil.which(f"{qemu}-static")):
        command.insert(0, found)
    try:
        os.execve(command[0], command, {**environment(), **bundle.environment()})
    except OSError as error:
        advice = f"install {qemu}" if emulation(target) else "fetch or build the bundle again"
        raise DeviceError(f"could not start {command[0]} ({error.strerror}); {advice}") from None
