"""Checks the targets that this computer cannot run natively, and the ways of installing."""

from __future__ import annotations

import re
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from devtool import bundle, elf
from devtool.apt import require_apt, unpack_packages
from devtool.build import compile_preset, compile_with, gcc
from devtool.common import ROOT, DevError, call, say
from devtool.cross import AARCH64, aarch64_settings, shared_headers
from devtool.toolchain import environment, install_once, python
from devtool.unit_tests import run_unit_tests
from devtool.wine import running_wine
from devtool.zig import zig_folder, zig_settings
from ort_device.releases import PROGRAM
from ort_device.targets import program_name

EMULATED_DIST = ROOT / "build/dev-aarch64-check/dist"
WINE_BUILD = ROOT / "build/dev-windows-x64-check"
WINE_DIST = WINE_BUILD / "dist"
API_24 = Path(__file__).with_name("android_api24.txt")
# The NDK links these into the program: libc++ and the compiler's helpers.
FROM_TOOLCHAIN = re.compile(
    r"(_Z|__aeabi_|__cxa_|__gxx_|_Unwind_|__dso_|__dynamic_cast).*"
    r"|__([a-z]+t[fi]([sd]f)?[234]|float(un)?[sd]itf|fix(uns)?tf[sd]i)"  # 128-bit arithmetic
)
# The objects are compiled against glibc's headers, which rename some calls.
BIONIC_NAMES = {
    "__errno_location": "__errno",
    "__fxstat64": "fstat64",
    "__xstat64": "stat64",
    "__lxstat64": "lstat64",
    "fcntl64": "fcntl",
}


def missing_from_api_24(*objects: Path) -> list[str]:
    lines = API_24.read_text(encoding="utf-8").splitlines()
    available = {name for line in lines if not line.startswith("#") for name in line.split()}
    available |= elf.symbols(environment("build") / "lib/libz.a")[0]
    imported = (name for name in elf.symbols(*objects)[1] if not FROM_TOOLCHAIN.fullmatch(name))
    return sorted({BIONIC_NAMES.get(name, name) for name in imported} - available)


def _check_android_source(abi: str, *layers: str) -> None:
    """Of some layers, or of the whole program."""
    settings = {
        **shared_headers(),
        "ZIG_DIR": zig_folder(),
        "ZLIB_ROOT": environment("build"),  # Nothing is linked, so this computer's will do.
        "ANDROID_ABI": abi,
    }
    main = [] if layers else ["CMakeFiles/ort_runner.dir/src/cli/main.cpp.o"]
    every_layer = (folder.name for folder in (ROOT / "src").iterdir() if folder.is_dir())
    objects = [*main, *(f"lib{layer}.a" for layer in layers or every_layer)]
    built = compile_with("ndk-check", f"ndk-check-{abi}", settings, *objects)
    if missing := missing_from_api_24(*(built / name for name in objects)):
        raise DevError(
            f"the program imports {', '.join(missing)}, which Android 7 (API 24) lacks. "
            "Use another function, or look it up with dlsym."
        )


def emulator_settings() -> dict[str, str]:
    """The variables with which QEMU_EXECVE runs an aarch64 program and its workers."""
    emulator = environment("aarch64-emulator")
    (libstdcxx,) = environment("aarch64-compiler").glob(f"lib/gcc/{AARCH64}/*/libstdc++.so.6")
    return {
        "QEMU_EXECVE": str(emulator / "bin/qemu-execve-aarch64"),
        "QEMU_LD_PREFIX": str(emulator / AARCH64 / "sysroot"),
        "QEMU_SET_ENV": f"LD_LIBRARY_PATH={libstdcxx.parent}",
    }


def _googletest_source() -> Path:
    """conda-forge has no source package, and a cross build needs one."""
    require_apt("the unit tests of a cross build take GoogleTest")
    tree = install_once("googletest", "apt", lambda to: unpack_packages(to, ["googletest"]))
    return tree / "usr/src/googletest"


def _compile_aarch64() -> Path:
    settings = {**aarch64_settings(), "GOOGLETEST_SOURCE_DIR": _googletest_source()}
    built = compile_with("aarch64-check", "aarch64-check", settings, PROGRAM, "unit_tests")
    elf.verify_linux(built / PROGRAM)
    return built


def _test_under_qemu(built: Path) -> None:
    emulator = emulator_settings()
    # Taken out, because the programs that these tests start are this computer's own.
    qemu = emulator.pop("QEMU_EXECVE")
    # They give way to the tests beside them, which have deadlines.
    run_unit_tests(built, emulator, "nice", qemu)


def compile_unoptimised(target: str, *tests: str) -> Path:
    settings = {**shared_headers(), **zig_settings(target), "ORT_RUNNER_TESTS": "OFF"}
    if tests:
        settings |= {"ORT_RUNNER_TESTS": "ON", "GOOGLETEST_SOURCE_DIR": _googletest_source()}
    return compile_with("zig-check", f"{target}-check", settings, "ort_runner", *tests)


def windows_python() -> Path:
    """The oldest version that ort_device supports."""
    return environment("windows-python") / "python.exe"


def _check_under_wine(built: Path) -> None:
    target = "windows-x64"
    bundle.lay_out(bundle.bundle_files(target, built / program_name(target)), WINE_DIST)
    with running_wine() as wine:
        run_unit_tests(built, wine, wine["WINE"])
        tested = {"ORT_RUNNER_TEST_BUNDLE": str(WINE_DIST), "ORT_RUNNER_TEST_BUILD": str(built)}
        tested["ORT_RUNNER_TEST_WINDOWS_PYTHON"] = str(windows_python())
        selection = ["tests/program", "tests/hosts", "-m", "platform", "--numprocesses=2"]
        call([python(), "-m", "pytest", *selection], {**wine, **tested})


def check_targets() -> None:
    say("actionlint")
    tools = environment("workflow-tools") / "bin"
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    call([tools / "actionlint", "-shellcheck", tools / "shellcheck", *workflows])
    say("compiling for every system, and checking Android's imports against API 24")
    # Two at a time, since each leaves a core idle while it downloads or links.
    with ThreadPoolExecutor(2) as pool:
        windows = pool.submit(compile_unoptimised, "windows-x64", "unit_tests", "fault_ops")
        aarch64 = pool.submit(_compile_aarch64)
        others: list[Future[Any]] = [
            pool.submit(compile_unoptimised, "windows-arm64"),
            pool.submit(compile_preset, "release", gcc()),
            pool.submit(compile_unoptimised, "macos-arm64"),
            pool.submit(_check_android_source, "armeabi-v7a"),
            # Only this layer has code of its own for a system.
            pool.submit(_check_android_source, "arm64-v8a", "core", "platform"),
        ]
    for done in others:
        done.result()
    bundle.lay_out(bundle.bundle_files("linux-aarch64", aarch64.result() / PROGRAM), EMULATED_DIST)
    say("windows-x64 under Wine and the ways to install, beside aarch64 under qemu-user")
    with ThreadPoolExecutor(1) as pool:
        emulated = pool.submit(_test_under_qemu, aarch64.result())
        _check_under_wine(windows.result())
        bundle.build_dist()
        call([python(), "-m", "pytest", "tests/delivery"])
    emulated.result()
