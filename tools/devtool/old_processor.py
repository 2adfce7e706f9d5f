"""Unpacks Debian's emulator, in which a test meets an x86 processor without VNNI."""

from __future__ import annotations

import shutil
from pathlib import Path

from devtool.apt import is_debian, unpack_packages
from devtool.toolchain import install_once

PACKAGE, PROGRAM = "qemu-user-static", "qemu-x86_64-static"


def _unpack(tree: Path) -> None:
    unpack_packages(tree / "all", [PACKAGE])
    shutil.copy(tree / "all/usr/bin" / PROGRAM, tree)
    shutil.rmtree(tree / "all")


def old_processor_settings() -> dict[str, str]:
    """The variable that tells tests/program/ where the emulator is; none if there is none."""
    found = shutil.which("qemu-x86_64")
    if not found and is_debian():
        found = str(install_once("x86-emulator", PACKAGE, _unpack) / PROGRAM)
    return {"ORT_RUNNER_TEST_X86_EMULATOR": found} if found else {}
