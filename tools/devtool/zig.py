"""What cmake/zig.cmake needs to cross-compile for Windows and macOS."""

from __future__ import annotations

import struct
from pathlib import Path

from devtool.apt import require_apt, unpack_source
from devtool.common import PINS, ROOT, TOOLCHAIN
from devtool.toolchain import install_once, pip_package
from ort_device.targets import WINDOWS_MACHINES

# Microsoft's library needs this macOS, and the manifest's code page this build of Windows 10.
OLDEST_MACOS = "14.0"
OLDEST_WINDOWS = "10.0.18362"
ZIG_TARGETS = {
    "windows-x64": "x86_64-windows-gnu",
    "windows-arm64": "aarch64-windows-gnu",
    "macos-arm64": f"aarch64-macos.{OLDEST_MACOS}",
}
MANIFEST = ROOT / "src/platform/windows/program.manifest"


def zig_folder() -> Path:
    return pip_package("zig", PINS["zig"]) / "ziglang"


def zlib_source() -> Path:
    """conda-forge's builds for Windows link only with Microsoft's compiler."""
    require_apt("a build for Windows or macOS takes zlib's source")
    return install_once("zlib-source", "apt", lambda to: unpack_source(to, "zlib"))


def _resource(kind: int, number: int, data: bytes) -> bytes:
    header = struct.pack("<IIHHHH16x", len(data), 32, 0xFFFF, kind, 0xFFFF, number)
    return header + data + bytes(-len(data) % 4)


def _resources() -> Path:
    """program.rc as a .res file. Zig would first spend a minute building its own compiler."""
    manifest_kind, data = 24, MANIFEST.read_bytes()

    def write(folder: Path) -> None:
        entries = _resource(0, 0, b"") + _resource(manifest_kind, 1, data)
        (folder / "program.res").write_bytes(entries)

    return install_once("windows-resources", data.decode(), write) / "program.res"


def zig_settings(target: str) -> dict[str, str | Path]:
    settings: dict[str, str | Path] = {
        "ZIG_DIR": zig_folder(),
        "ZIG_TARGET": ZIG_TARGETS[target],
        "ZIG_CACHE": TOOLCHAIN / "zig-cache",
        "ZLIB_SOURCE_DIR": zlib_source(),
    }
    if target in WINDOWS_MACHINES:
        settings["ORT_RUNNER_RESOURCES"] = _resources()
    return settings


def licences(target: str) -> dict[str, Path]:
    """Of what Zig links into the program."""
    zig = zig_folder()
    found = {"zig": zig / "LICENSE", "libcxx": zig / "lib/libcxx/LICENSE.TXT"}
    if target in WINDOWS_MACHINES:
        found["mingw-w64"] = zig / "lib/libc/mingw/COPYING"
    return {f"{name}-LICENSE.txt": file for name, file in found.items()}
