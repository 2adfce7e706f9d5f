"""Compiles the program for each target."""

from __future__ import annotations

from pathlib import Path

from devtool import elf
from devtool.build import HOST_TARGET, compile_preset, compile_with, gcc
from devtool.ndk import TOOLCHAIN_FILE, find_ndk
from devtool.toolchain import environment
from devtool.zig import ZIG_TARGETS, zig_settings
from ort_device.releases import PROGRAM
from ort_device.targets import ANDROID_ABIS, program_name

AARCH64 = "aarch64-conda-linux-gnu"


def shared_headers() -> dict[str, str | Path]:
    """The header-only libraries, which serve every target."""
    return {"CMAKE_INCLUDE_PATH": environment("build") / "include"}


def aarch64_settings() -> dict[str, str | Path]:
    return {
        **shared_headers(),
        "CMAKE_CXX_COMPILER": environment("aarch64-compiler") / f"bin/{AARCH64}-g++",
        "CMAKE_FIND_ROOT_PATH": environment("aarch64-libraries"),
        "CMAKE_PREFIX_PATH": environment("aarch64-libraries"),
    }


def compile_program(target: str) -> Path:
    """Returns the program, having checked that it asks no more of a device than is promised."""
    if target in ANDROID_ABIS:
        settings = {
            **shared_headers(),
            "CMAKE_TOOLCHAIN_FILE": find_ndk() / TOOLCHAIN_FILE,
            "ANDROID_ABI": ANDROID_ABIS[target],
        }
        program = compile_with("android", target, settings, PROGRAM) / PROGRAM
        elf.verify_android(program)
        return program
    if target in ZIG_TARGETS:
        settings = {**shared_headers(), **zig_settings(target), "ORT_RUNNER_TESTS": "OFF"}
        return compile_with("zig", target, settings, "ort_runner") / program_name(target)
    if target == HOST_TARGET:
        program = compile_preset("release", gcc(), PROGRAM) / PROGRAM
    else:
        program = compile_with(target, target, aarch64_settings(), PROGRAM) / PROGRAM
    elf.verify_linux(program)
    return program
