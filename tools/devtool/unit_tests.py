"""Builds and runs the C++ unit tests."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from devtool.build import clang, compile_with, cores, host_settings
from devtool.common import ROOT, DevError, call, output_of
from devtool.toolchain import environment

SANITIZER_SETTINGS = {"UBSAN_OPTIONS": "print_stacktrace=1"}
UNIT_TEST_SECONDS = 1800  # They take minutes under qemu-user on a busy machine.


def _program(built: Path) -> Path:
    return next(filter(Path.exists, (built / f"tests/unit_tests{end}" for end in ("", ".exe"))))


def run_unit_tests(built: Path, settings: dict[str, str], *emulator: str, only: str = "*") -> None:
    """One process for each core, but not on Windows, where a test's child would be a shard too."""
    shards = 1 if _program(built).suffix == ".exe" else cores()
    command: list[str | Path] = [*emulator, _program(built), "--gtest_brief=1"]
    settings = {**settings, "GTEST_FILTER": only, "GTEST_TOTAL_SHARDS": str(shards)}

    def run_shard(index: int) -> None:
        call(command, {**settings, "GTEST_SHARD_INDEX": str(index)}, seconds=UNIT_TEST_SECONDS)

    with ThreadPoolExecutor(shards) as pool:
        list(pool.map(run_shard, range(shards)))


def compile_sanitized(*targets: str) -> Path:
    """Each file is compiled alone, and mold links them, so an edit is tested in seconds."""
    linker = {"CMAKE_EXE_LINKER_FLAGS": f"--ld-path={environment('linker') / 'bin/mold'}"}
    return compile_with("sanitize", "sanitize", host_settings(clang()) | linker, *targets)


def _suites_for(built: Path, word: str) -> str:
    """A filter for the suites of a layer, of a path's layer, or with the word in their name."""
    listing = built / "tests/list.json"
    output_of([_program(built), "--gtest_list_tests", f"--gtest_output=json:{listing}"])
    layer = next((part for part in Path(word).parts if (ROOT / "src" / part).is_dir()), None)
    suites = [
        suite["name"]
        for suite in json.loads(listing.read_bytes())["testsuites"]
        if (f"unit/{layer}/" in suite["testsuite"][0]["file"] if layer else word in suite["name"])
    ]
    if not suites:
        raise DevError(f"no unit test matches '{word}'; give a layer, a source file or a suite")
    return ":".join(f"{suite}.*" for suite in suites)


def unit(words: list[str]) -> None:
    built = compile_sanitized("unit_tests")
    only = ":".join(_suites_for(built, word) for word in words) or "*"
    run_unit_tests(built, SANITIZER_SETTINGS, only=only)
