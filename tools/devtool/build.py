"""Drives CMake with the pinned compilers."""

from __future__ import annotations

import os
import platform
from collections.abc import Mapping
from pathlib import Path

from devtool.common import ROOT, TOOLCHAIN, DevError, call
from devtool.toolchain import environment

HOST_TARGET = "linux-x64"
TRIPLE = "x86_64-conda-linux-gnu"
CACHE = TOOLCHAIN / "cache"


def require_supported_host() -> None:
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise DevError(
            f"./dev builds on x86-64 Linux; this is {platform.machine()} {platform.system()}"
        )


def gcc() -> Path:
    return environment("build") / f"bin/{TRIPLE}-g++"


def clang() -> Path:
    return environment("llvm") / "bin/clang++"


def runtime_headers() -> Path:
    return environment("ort-headers") / "include/onnxruntime/core/session"


def cores() -> int:
    return len(os.sched_getaffinity(0))


def _caching_launcher() -> str:
    """As a CMake list. The sloppiness lets ccache keep precompiled headers."""
    program = environment("ccache") / "bin/ccache"
    options = [f"cache_dir={CACHE / 'objects'}", "depend_mode=true"]
    return ";".join([str(program), *options, "sloppiness=pch_defines,time_macros"])


def configure(preset: str, name: str, settings: Mapping[str, str | Path]) -> Path:
    """Returns the build folder."""
    tools = environment("build")
    # ./dev has folders of its own, so that it never disturbs a plain `cmake --preset`.
    folder = ROOT / "build" / f"dev-{name}"
    command = [
        *(str(tools / "bin/cmake"), "--preset", preset, "-B", str(folder), "--log-level=WARNING"),
        *(f"-D{variable}={value}" for variable, value in settings.items()),
        f"-DCMAKE_MAKE_PROGRAM={tools / 'bin/ninja'}",
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={_caching_launcher()}",
        f"-DONNXRUNTIME_INCLUDE_DIR={runtime_headers()}",
    ]
    stamp = folder / "configured-with"
    wanted = "\n".join([*command, (ROOT / "CMakePresets.json").read_text(encoding="utf-8")])
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        # Flags that the user's shell sets for another toolchain must not reach this one.
        call([*command, "--fresh"], {"CXXFLAGS": "", "LDFLAGS": ""})
        stamp.write_text(wanted, encoding="utf-8")
    return folder


def run_ninja(folder: Path, *targets: str) -> None:
    call([environment("build") / "bin/ninja", "-C", folder, "-j", str(cores()), *targets])


def compile_with(preset: str, name: str, settings: Mapping[str, str | Path], *targets: str) -> Path:
    """Builds the targets (all, if none is named) and returns the build folder."""
    folder = configure(preset, name, settings)
    run_ninja(folder, *targets)
    return folder


def host_settings(compiler: Path) -> dict[str, str | Path]:
    return {"CMAKE_CXX_COMPILER": compiler, "CMAKE_PREFIX_PATH": environment("build")}


def compile_preset(preset: str, compiler: Path, *targets: str) -> Path:
    """As compile_with(), for this computer."""
    return compile_with(preset, preset, host_settings(compiler), *targets)
