"""Fetches the ONNX Runtime libraries: the one that ships, and those that tests compare it with."""

from __future__ import annotations

import os
import tarfile
import zipfile
from pathlib import Path

from devtool.common import PINS, call
from devtool.toolchain import (
    environment,
    install_once,
    pinned_wheel,
    pip_package,
    pip_wheel,
    verify_checksum,
)
from devtool.tract import published_tract
from ort_device.bundles import TRACT_LIBRARY
from ort_device.targets import library_name

LIBRARY = "libonnxruntime.so"


def download_wheel(version: str, target: str, folder: Path) -> Path:
    pin = PINS["onnxruntime"]
    platform = pin["wheels"][target]["platform"]
    return pip_wheel(f"onnxruntime=={version}", platform, pin["wheel_python"], folder)


def official_runtime(target: str) -> Path:
    """Returns a folder with Microsoft's library for a computer's target, and its licence files."""
    pin = PINS["onnxruntime"]
    version, wheel_pin = pin["version"], pin["wheels"][target]
    library = library_name(target)
    in_wheel = library.replace(".so", f".so.{version}").replace(".dylib", f".{version}.dylib")
    members = {
        f"onnxruntime/capi/{in_wheel}": library,
        "onnxruntime/LICENSE": "onnxruntime-LICENSE.txt",
        "onnxruntime/ThirdPartyNotices.txt": "onnxruntime-ThirdPartyNotices.txt",
    }

    def install(folder: Path) -> None:
        wheel = download_wheel(version, target, folder)
        verify_checksum(wheel, wheel_pin["sha256"])
        with zipfile.ZipFile(wheel) as archive:
            for member, name in members.items():
                (folder / name).write_bytes(archive.read(member))
        wheel.unlink()

    return install_once(f"ort-{target}", [version, wheel_pin], install)


def webgpu_runtime() -> Path:
    """Returns Microsoft's Node.js build of the library, the only Linux one with WebGPU inside."""
    pin = PINS["webgpu_test_runtime"]

    def install(folder: Path) -> None:
        programs = environment("vulkan") / "bin"
        settings = {
            "PATH": f"{programs}{os.pathsep}{os.environ.get('PATH', '')}",
            "npm_config_cache": str(folder / "cache"),
        }
        # `npm pack` only downloads; the package's install script would fetch CUDA.
        call([programs / "npm", "pack", "--silent", pin["npm"]], settings, cwd=folder)
        (package,) = folder.glob("*.tgz")
        verify_checksum(package, pin["sha256"])
        with tarfile.open(package) as archive:
            library = archive.extractfile(f"package/bin/napi-v6/linux/x64/{LIBRARY}.1")
            assert library is not None
            (folder / LIBRARY).write_bytes(library.read())
        package.unlink()

    return install_once("ort-webgpu", pin, install) / LIBRARY


def openvino_runtime() -> Path:
    """Returns Intel's build of the library. The provider and OpenVINO lie beside it."""
    pin = PINS["openvino_test_runtime"]

    def install(folder: Path) -> None:
        with pinned_wheel("onnxruntime-openvino", pin) as archive:
            for member in archive.namelist():
                if member.startswith("onnxruntime/capi/lib"):
                    (folder / Path(member).name).write_bytes(archive.read(member))

    return install_once("ort-openvino", pin, install) / f"{LIBRARY}.{pin['version']}"


def test_settings() -> dict[str, str]:
    """The variables that tell tests/program/ where the other runtimes and readers are."""
    return {
        "ORT_RUNNER_TEST_OLDEST_RUNTIME": str(environment("ort-oldest") / "lib" / LIBRARY),
        "ORT_RUNNER_TEST_OLDEST_TRACT": str(published_tract("tract-oldest") / TRACT_LIBRARY),
        "ORT_RUNNER_TEST_OPENVINO_RUNTIME": str(openvino_runtime()),
        "ORT_RUNNER_TEST_WEBGPU_RUNTIME": str(webgpu_runtime()),
        "ORT_RUNNER_TEST_VULKAN": str(environment("vulkan")),
        "ORT_RUNNER_TEST_JUNIT_READER": str(pip_package("junit", PINS["junit_test_reader"])),
    }
