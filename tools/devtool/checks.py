"""Tests, linters, sanitizers and fuzzers."""

from __future__ import annotations

from pathlib import Path

from devtool.browser import browser_settings
from devtool.build import clang, compile_preset, gcc, runtime_headers
from devtool.bundle import build_dist
from devtool.common import ROOT, call, say
from devtool.old_processor import old_processor_settings
from devtool.runtimes import test_settings
from devtool.tidy import run_clang_tidy
from devtool.toolchain import environment, python
from devtool.unit_tests import SANITIZER_SETTINGS, compile_sanitized, run_unit_tests

FUZZERS = ("model", "zip", "npy")


def _cpp_files(*suffixes: str) -> list[Path]:
    folders = (ROOT / name for name in ("src", "tests", "bench", "tools"))
    return sorted(p for folder in folders for p in folder.rglob("*") if p.suffix in suffixes)


def test(pytest_arguments: list[str]) -> None:
    """Runs everything, or only the Python tests that the arguments select."""
    build_dist()
    built = compile_preset("release", gcc())
    if not pytest_arguments:
        run_unit_tests(built, {})
    settings = {
        **test_settings(),
        **browser_settings(),
        **old_processor_settings(),
        "ORT_RUNNER_TEST_BUILD": str(built),
        "ORT_RUNNER_TEST_CXX": str(gcc()),
        "ORT_RUNNER_TEST_HEADERS": str(runtime_headers()),
    }
    # No more than two at a time, since some tests have deadlines or read a process's memory.
    call([python(), "-m", "pytest", *(pytest_arguments or ["--numprocesses=2"])], settings)


def format_sources() -> None:
    call([environment("llvm") / "bin/clang-format", "-i", *_cpp_files(".cpp", ".hpp", ".c")])
    call([python(), "-m", "ruff", "format"])


def check() -> None:
    say("clang-format")
    formatter = environment("llvm") / "bin/clang-format"
    call([formatter, "--dry-run", "--Werror", *_cpp_files(".cpp", ".hpp", ".c")])
    say("ruff and mypy")
    call([python(), "-m", "ruff", "format", "--check"])
    call([python(), "-m", "ruff", "check"])
    call([python(), "-m", "mypy"])
    say("unit tests under ASan and UBSan")
    run_unit_tests(compile_sanitized(), SANITIZER_SETTINGS)
    say("clang-tidy")
    run_clang_tidy()


def fuzz(names: list[str], seconds: int) -> None:
    built = compile_preset("fuzz", clang(), *(f"fuzz_{name}" for name in names))
    corpus = built / "corpus"
    call([python(), ROOT / "tests/fuzz/seed_corpus.py", corpus])
    for name in names:
        limits = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=16384"]
        findings = f"-artifact_prefix={built}/{name}-"
        call([built / f"tests/fuzz_{name}", *limits, findings, corpus / name], SANITIZER_SETTINGS)
