"""Unpacks Debian's Wine without installing it, to run the windows-x64 build on this computer."""

from __future__ import annotations

import contextlib
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from devtool.apt import require_apt, unpack_packages
from devtool.common import PINS, call
from devtool.toolchain import install_once

SET_UP_SECONDS = 600


def _settings(tree: Path) -> dict[str, str]:
    return {
        "WINE": str(tree / "usr/lib/wine/wine64"),
        "WINELOADER": str(tree / "usr/lib/wine/wine64"),
        "WINESERVER": str(tree / "usr/lib/wine/wineserver"),
        "WINEPREFIX": str(tree / "prefix"),
        "WINEDEBUG": "-all",
        # No offer to download .NET or a browser, no debugger, and no entries in the user's menus.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        # The libraries that this system lacked came along.
        "LD_LIBRARY_PATH": str(tree / "usr/lib/x86_64-linux-gnu"),
        "LC_ALL": "C.UTF-8",  # Wine reads file names and arguments by the locale.
    }


def _unpack(tree: Path) -> None:
    unpack_packages(tree, PINS["wine_packages"])
    settings = _settings(tree)
    # Debian's is a script that looks for the real one under /usr.
    (tree / "usr/lib/wine/wineserver64").replace(settings["WINESERVER"])
    system = tree / "prefix/drive_c/windows/system32"
    system.mkdir(parents=True)
    # The package's install script would put it among Wine's own DLLs.
    shutil.copy(tree / "usr/x86_64-w64-mingw32/lib/zlib1.dll", system)
    call([settings["WINE"], "wineboot", "--init"], settings, seconds=SET_UP_SECONDS)
    call([settings["WINESERVER"], "--wait"], settings, seconds=SET_UP_SECONDS)


def wine_settings() -> dict[str, str]:
    """The variables with which the program that WINE names runs a Windows program."""
    require_apt("the Windows tests take Wine")
    return _settings(install_once("wine", PINS["wine_packages"], _unpack))


@contextlib.contextmanager
def running_wine() -> Iterator[dict[str, str]]:
    """Keeps Wine's services up. Otherwise each program starts them, and they hold its pipes."""
    settings = wine_settings()
    keeper = subprocess.Popen(
        [settings["WINE"], "cmd", "/q", "/k", "echo ready"],
        env=settings,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    with keeper:  # It ends with its input.
        assert keeper.stdout is not None
        keeper.stdout.readline()
        yield settings
