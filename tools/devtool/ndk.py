"""Finds an installed Android NDK, or offers to download the pinned one."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from devtool.common import PINS, TOOLCHAIN, DevError, call
from devtool.toolchain import install_once, pip_package
from ort_device.adb import sdk_folders

TOOLCHAIN_FILE = "build/cmake/android.toolchain.cmake"
# The source is checked against this release's version of libc++.
OLDEST_RELEASE = 28


def _release(ndk: Path) -> int:
    """0 if the folder is no NDK."""
    properties = ndk / "source.properties"
    if not properties.is_file() or not (ndk / TOOLCHAIN_FILE).is_file():
        return 0
    revision = re.search(r"Pkg\.Revision *= *(\d+)", properties.read_text(encoding="utf-8"))
    return int(revision[1]) if revision else 0


def _candidates() -> list[Path]:
    named = [os.environ.get(name) for name in ("ANDROID_NDK_HOME", "ANDROID_NDK_ROOT")]
    sdks = [*sdk_folders(), TOOLCHAIN / "android"]
    pinned = [sdk / "ndk" / PINS["ndk"]["version"] for sdk in sdks]
    others = sorted((ndk for sdk in sdks for ndk in sdk.glob("ndk/*")), key=_release, reverse=True)
    return [*map(Path, filter(None, named)), *pinned, *others]


def _agrees(question: str) -> bool:
    if os.environ.get("ORT_RUNNER_ACCEPT_NDK_LICENSE") == "1":
        return True
    if not sys.stdin.isatty():
        return False
    print(f"dev: {question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _download() -> Path:
    pin = PINS["ndk"]

    def install(sdk: Path) -> None:
        installer = pip_package("sdkmanager", pin["installer"])
        settings = {"PYTHONPATH": str(installer), "ANDROID_HOME": str(sdk)}
        call([sys.executable, "-m", "sdkmanager", f"ndk;{pin['version']}"], settings)

    return install_once("android", pin, install) / "ndk" / str(pin["version"])


def find_ndk() -> Path:
    candidates = _candidates()
    for ndk in candidates:
        if _release(ndk) >= OLDEST_RELEASE:
            return ndk.absolute()
    old = "".join(f"; {ndk} is r{_release(ndk)}" for ndk in candidates if _release(ndk))
    missing = f"found no Android NDK r{OLDEST_RELEASE} or later{old}."
    offer = f"download NDK {PINS['ndk']['version']} under Google's Android SDK licence"
    if _agrees(f"{missing} Shall ./dev {offer}?"):
        return _download()
    raise DevError(
        f"{missing} Set ANDROID_NDK_HOME to one, or ORT_RUNNER_ACCEPT_NDK_LICENSE=1 to {offer}."
    )
