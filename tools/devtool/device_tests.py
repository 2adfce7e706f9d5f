"""Installs the real servers that tests/device/ talks to. Nothing is installed system-wide."""

from __future__ import annotations

import platform
import shutil
import subprocess
from pathlib import Path

from devtool.apt import unpack_packages
from devtool.common import PINS, DevError
from devtool.toolchain import environment, install_once

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")


def openssh() -> Path:
    return environment("openssh")


def busybox() -> Path | None:
    """None on a system without apt."""
    if not shutil.which("apt-get"):
        return None
    tree = install_once("busybox", "apt", lambda to: unpack_packages(to, ["busybox"]))
    return next(tree.glob("**/bin/busybox"))


def _debian_suites() -> list[str]:
    """The suites that have adbd for this system; none if it is not a Debian that has it."""
    system = platform.freedesktop_os_release()
    if system.get("ID") != "debian" or not shutil.which("apt-get"):
        return []
    suites: list[str] = PINS["android_test_device"]["suites"].get(
        system.get("VERSION_CODENAME"), []
    )
    return suites


def _configured_mirror(suite: str) -> str:
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    mirrors = subprocess.check_output([*query, f"Release: {suite}"], text=True).split()
    if not mirrors:
        raise DevError(f"apt has no source for {suite}, which the adb tests need; add one")
    return mirrors[0]


def android_tools() -> Path | None:
    """Returns a tree with Debian's adb, adbd, mksh and toybox, or None on another system."""
    suites = _debian_suites()
    if not suites:
        return None
    packages = PINS["android_test_device"]["packages"]

    def install(tree: Path) -> None:
        mirror = _configured_mirror(suites[0])
        sources = "".join(f"deb [signed-by={KEYRING}] {mirror} {s} main\n" for s in suites)
        # Unpacked, never installed: the package would start adbd as a service.
        unpack_packages(tree, ["--target-release", suites[-1], *packages], sources)

    return install_once("android-test-device", [suites, packages], install)
