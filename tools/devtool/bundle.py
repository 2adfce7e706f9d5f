"""The files of a bundle, and dist/<target>/, which holds them."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from typing import Union

from devtool import elf, maven, tract, zig
from devtool.build import HOST_TARGET
from devtool.common import PINS, ROOT, DevError
from devtool.cross import compile_program
from devtool.ndk import find_ndk
from devtool.runtimes import LIBRARY, official_runtime
from devtool.toolchain import environment
from ort_device import __version__, qnn
from ort_device.bundles import HELPER_FOLDER, MANIFEST
from ort_device.targets import (
    ANDROID_ABIS,
    MACOS_MACHINES,
    WINDOWS_MACHINES,
    library_name,
    program_name,
)

DIST = ROOT / "dist"
QNN_PLUGIN = "libonnxruntime_providers_qnn.so"
# The conda-forge packages whose code is in the program.
LINKED = ("cli11", "fmt", "nlohmann_json", "tomlplusplus", "xxhash", "zlib")

# By their names in the bundle: a file to copy, or data to write as JSON.
Files = dict[str, Union[Path, dict[str, object]]]


def _member(aar: str, name: str) -> Path:
    file = maven.unpacked_aar(aar) / name
    if not file.is_file():
        raise DevError(f"{PINS['aars'][aar]['maven']} has no {name}; pin another version")
    return file


def _qnn_files() -> Files:
    """Qualcomm's own libraries are only named: ort_device fetches them for a QNN run."""
    libraries = maven.complete_pin("qnn-libraries")
    files: Files = {
        QNN_PLUGIN: _member("qnn-plugin", f"{qnn.IN_AAR}/{QNN_PLUGIN}"),
        qnn.PIN: {**libraries, "repository": maven.central_address()},
    }
    for file in sorted(maven.unpacked_aar("qnn-plugin").rglob("*")):
        if file.is_file() and any(word in file.name.upper() for word in ("LICENSE", "NOTICE")):
            files[f"licenses/qnn-plugin-{file.name}"] = file
    return files


def runtime_files(target: str) -> Files:
    if target not in ANDROID_ABIS:
        return {library_name(target): official_runtime(target) / library_name(target)}
    files: Files = {LIBRARY: _member("onnxruntime", f"jni/{ANDROID_ABIS[target]}/{LIBRARY}")}
    return {**files, **_qnn_files()} if target == qnn.TARGET else files


def _conda_licence(prefix: Path, package: str) -> Path:
    """conda leaves a package's licence in its cache, and installs only the rest."""
    (record,) = prefix.glob(f"conda-meta/{package}-[0-9]*.json")
    unpacked = Path(json.loads(record.read_bytes())["extracted_package_dir"])
    if not unpacked.is_dir():
        raise DevError(f"{unpacked}, which has a licence to ship, is gone; delete {prefix}")
    (licence,) = unpacked.glob("info/licenses/*")
    return licence


def licence_files(target: str) -> Files:
    tools = environment("build")
    found = {"ort_runner-LICENSE.txt": ROOT / "LICENSE"}
    # Every wheel has the notices of the whole release, so they serve for Android too.
    found |= {file.name: file for file in official_runtime(HOST_TARGET).glob("*.txt")}
    for package in LINKED:
        found[f"{package}-LICENSE.txt"] = _conda_licence(tools, package)
    if target in ANDROID_ABIS:
        found["ndk-NOTICE.txt"] = find_ndk() / "NOTICE.toolchain"
    elif target in zig.ZIG_TARGETS:
        found |= zig.licences(target)
    else:
        found["gcc-runtime-EXCEPTION.txt"] = tools / "share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION"
    return {f"licenses/{name}": file for name, file in found.items()}


def tract_files(target: str, for_release: bool) -> Files:
    """Compiling tract takes far longer than all the rest, so only a release does that."""
    files: Files = {}
    if target == HOST_TARGET:
        folder = tract.published_tract()
        # The wheel offers Apache-2.0 without its text, which OpenSSL's package has word for word.
        files["licenses/tract-LICENSE.txt"] = _conda_licence(environment("build"), "openssl")
    elif target == "linux-aarch64" and for_release:
        folder = tract.built_tract()
    else:
        return files
    found = sorted(file for file in folder.rglob("*") if file.is_file())
    return {**files, **{file.relative_to(folder).as_posix(): file for file in found}}


def helper_files(target: str) -> Files:
    """A phone's data is prepared on its host."""
    packages = ROOT / "python"
    found = [] if target in ANDROID_ABIS else sorted(packages.glob("ort_data/**/*.py"))
    return {f"{HELPER_FOLDER}/{file.relative_to(packages).as_posix()}": file for file in found}


def _requirements(target: str, program: Path) -> dict[str, object]:
    if target in ANDROID_ABIS:
        return {"android_api": 24}
    if target in WINDOWS_MACHINES:
        return {"windows": zig.OLDEST_WINDOWS}
    if target in MACOS_MACHINES:
        return {"macos": zig.OLDEST_MACOS}
    library = official_runtime(target) / LIBRARY
    return {
        "program_glibc": elf.floor(program, "GLIBC"),
        "library_glibc": elf.floor(library, "GLIBC"),
        "library_glibcxx": elf.floor(library, "GLIBCXX"),
    }


def bundle_files(target: str, program: Path, for_release: bool = False) -> Files:
    """The one list of what ships. dist/, the zips and the wheel all follow its manifest."""
    files: Files = {program_name(target): program, **runtime_files(target), **licence_files(target)}
    files |= tract_files(target, for_release) | helper_files(target)
    files[MANIFEST] = {
        "target": target,
        "version": __version__,
        "onnxruntime": PINS["onnxruntime"]["version"],
        "requires": _requirements(target, program),
        "files": sorted([*files, MANIFEST]),
    }
    return files


def lay_out(files: Files, folder: Path) -> None:
    """Replaces what has changed, by renaming, which leaves a running copy intact."""
    for name, source in files.items():
        destination = folder / name
        destination.parent.mkdir(parents=True, exist_ok=True)
        partial = destination.with_name(f".{destination.name}.{os.getpid()}")
        if isinstance(source, Path):
            if destination.exists() and destination.stat().st_mtime_ns == source.stat().st_mtime_ns:
                continue
            shutil.copy2(source, partial)
        else:
            text = json.dumps(source, indent=2) + "\n"
            if destination.exists() and destination.read_text(encoding="utf-8") == text:
                continue
            partial.write_text(text, encoding="utf-8")
        partial.replace(destination)


def build_dist(target: str = HOST_TARGET, for_release: bool = False) -> Path:
    """Fills dist/<target>/ and returns the program in it."""
    runtime_files(target)  # A failed download should stop the build before it starts.
    if target in ANDROID_ABIS:
        maven.suggest_pins(list(PINS["aars"]) if target == qnn.TARGET else ["onnxruntime"])
    lay_out(bundle_files(target, compile_program(target), for_release), DIST / target)
    return DIST / target / program_name(target)
