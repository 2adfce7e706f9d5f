"""Drives CMake with the pinned compilers."""

from __future__ import annotations

import os
import platform
from collections.abc import Mapping
from pathlib import Path

from devtool.common import ROOT, DevError, call
from devtool.toolchain import environment

HOST_TARGET = "linux-x64"
TRIPLE = "x86_64-conda-linux-gnu"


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


def compile_with(preset: str, name: str, settings: Mapping[str, str | Path], *targets: str) -> Path:
    """Builds the targets (all, if none is named) and returns the build folder."""
    tools = environment("build")
    # ./dev has folders of its own, so that it never disturbs a plain `cmake --preset`.
    folder = ROOT / "build" / f"dev-{name}"
    configure = [
        *(str(tools / "bin/cmake"), "--preset", preset, "-B", str(folder), "--log-level=WARNING"),
        *(f"-D{variable}={value}" for variable, value in settings.items()),
        f"-DCMAKE_MAKE_PROGRAM={tools / 'bin/ninja'}",
        f"-DONNXRUNTIME_INCLUDE_DIR={runtime_headers()}",
    ]
    stamp = folder / "configured-with"
    wanted = "\n".join([*configure, (ROOT / "CMakePresets.json").read_text(encoding="utf-8")])
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        # Flags that the user's shell sets for another toolchain must not reach this one.
        call([*configure, "--fresh"], {"CXXFLAGS": "", "LDFLAGS": ""})
        stamp.write_text(wanted, encoding="utf-8")
    call([tools / "bin/ninja", "-C", folder, "-j", str(len(os.sched_getaffinity(0))), *targets])
    return folder


def compile_preset(preset: str, compiler: Path, *targets: str) -> Path:
    """As compile_with(), for this computer."""
    settings = {"CMAKE_CXX_COMPILER": compiler, "CMAKE_PREFIX_PATH": environment("build")}
    return compile_with(preset, preset, settings, *targets)
