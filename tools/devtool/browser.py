"""Finds a Chromium for the tests of the HTML page, or unpacks Debian's without installing it."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path

from devtool.apt import is_debian, unpack_packages
from devtool.common import PINS
from devtool.toolchain import install_once


def _unpack(tree: Path) -> None:
    unpack_packages(tree, PINS["browser_packages"])
    # The libraries and fonts that this system lacked came along, and only this browser sees them.
    fonts = tree / "fonts.conf"
    fonts.write_text('<fontconfig><dir prefix="relative">usr/share/fonts</dir></fontconfig>')
    libraries = ":".join(sorted({str(library.parent) for library in tree.rglob("lib*.so*")}))
    program = tree / "usr/lib/chromium/chromium-headless-shell"
    words = ["env", f"LD_LIBRARY_PATH={libraries}", f"FONTCONFIG_FILE={fonts}", str(program)]
    launcher = tree / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    launcher.chmod(0o755)


def browser_settings() -> dict[str, str]:
    """The variable that tells tests/program/ where the browser is; none if there is no browser."""
    found = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not found and is_debian():
        found = str(install_once("browser", PINS["browser_packages"], _unpack) / "chromium")
    return {"ORT_RUNNER_TEST_BROWSER": found} if found else {}
