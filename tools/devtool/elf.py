"""Reads from a built file what it asks of the system that runs it."""

from __future__ import annotations

import re
from pathlib import Path

from devtool.build import TRIPLE
from devtool.common import DevError, output_of
from devtool.toolchain import environment

NEWEST_GLIBC = "2.25"
GLIBC_PARTS = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux-[\w-]+)\.so\.\d")
BIONIC_PARTS = re.compile(r"lib(c|m|dl)\.so")
ANDROID_PAGE = 16384


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _readelf(option: str, *files: Path) -> str:
    # Unlike nm, one readelf serves every processor.
    return output_of([environment("build") / f"bin/{TRIPLE}-readelf", "--wide", option, *files])


def floor(file: Path, family: str) -> str | None:
    """The oldest version of GLIBC or GLIBCXX with which the file loads."""
    versions = re.findall(rf"Name: {family}_([\d.]+)", _readelf("--version-info", file))
    return str(max(versions, key=numbers)) if versions else None


def symbols(*files: Path) -> tuple[set[str], set[str]]:
    """The global names that the files define, and those that they use without defining."""
    rows = re.findall(r"(?:GLOBAL|WEAK) +\w+ +(\w+) ([^@\s]+)", _readelf("--symbols", *files))
    defined = {name for section, name in rows if section != "UND"}
    return defined, {name for _, name in rows} - defined


def _require_only(program: Path, allowed: re.Pattern[str]) -> None:
    needed = re.findall(r"\(NEEDED\).*\[(.+)\]", _readelf("--dynamic", program))
    if extra := [name for name in needed if not allowed.fullmatch(name)]:
        raise DevError(f"{program} needs {', '.join(extra)}, which a device may lack")


def verify_linux(program: Path) -> None:
    _require_only(program, GLIBC_PARTS)
    glibc = floor(program, "GLIBC")
    if glibc and numbers(glibc) > numbers(NEWEST_GLIBC):
        raise DevError(f"{program} needs glibc {glibc}, but must run with {NEWEST_GLIBC}")


def verify_android(program: Path) -> None:
    _require_only(program, BIONIC_PARTS)
    alignments = re.findall(r"^ +LOAD .* (0x\w+)$", _readelf("--segments", program), re.MULTILINE)
    if min(int(alignment, 16) for alignment in alignments) < ANDROID_PAGE:
        raise DevError(f"{program} would not load on a phone with 16 KiB pages")
