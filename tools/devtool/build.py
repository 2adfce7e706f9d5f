"""Drives CMake with the pinned compilers, and lays out dist/<target>/."""

from __future__ import annotations

import os
import platform
import shutil
from pathlib import Path

from devtool.common import ROOT, DevError, call
from devtool.runtimes import LIBRARY, official_runtime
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


def compile_preset(preset: str, compiler: Path, *targets: str) -> Path:
    """Builds the targets (all, if none is named) and returns the build folder."""
    tools = environment("build")
    # ./dev has folders of its own, so that it never disturbs a plain `cmake --preset`.
    folder = ROOT / "build" / f"dev-{preset}"
    configure = [
        *(str(tools / "bin/cmake"), "--preset", preset, "-B", str(folder), "--log-level=WARNING"),
        f"-DCMAKE_CXX_COMPILER={compiler}",
        f"-DCMAKE_MAKE_PROGRAM={tools / 'bin/ninja'}",
        f"-DCMAKE_PREFIX_PATH={tools}",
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


def _update(source: Path, destination: Path) -> None:
    """Copies a changed file by renaming, which leaves a running copy intact."""
    if destination.exists() and destination.stat().st_mtime_ns == source.stat().st_mtime_ns:
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    partial = destination.with_name(f".{destination.name}.{os.getpid()}")
    shutil.copy2(source, partial)
    partial.replace(destination)


def build_dist() -> Path:
    """Fills dist/linux-x64/ and returns the program in it."""
    runtime = official_runtime(HOST_TARGET)
    built = compile_preset("release", gcc(), "ort_runner")
    dist = ROOT / "dist" / HOST_TARGET
    _update(built / "ort_runner", dist / "ort_runner")
    _update(runtime / LIBRARY, dist / LIBRARY)
    _update(ROOT / "LICENSE", dist / "licenses/ort_runner-LICENSE.txt")
    for notice in runtime.glob("*.txt"):
        _update(notice, dist / "licenses" / notice.name)
    return dist / "ort_runner"
