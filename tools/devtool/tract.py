"""Gets tract's C library: from its makers' wheel for x86-64, and from their crate for aarch64."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from devtool.build import TRIPLE
from devtool.common import PINS, call
from devtool.cross import AARCH64
from devtool.toolchain import environment, install_once, pinned_wheel, verify_checksum
from ort_device.bundles import TRACT_LIBRARY

RUST_TARGET = "aarch64-unknown-linux-gnu"


def published_tract(name: str = "tract") -> Path:
    """Returns a folder with the x86-64 library, and with licenses/."""
    pin = PINS[name]

    def install(folder: Path) -> None:
        (folder / "licenses").mkdir()
        with pinned_wheel("tract", pin) as archive:
            (library,) = (member for member in archive.namelist() if member.endswith(".so"))
            (folder / TRACT_LIBRARY).write_bytes(archive.read(library))
            metadata = archive.read(f"tract-{pin['version']}.dist-info/METADATA")
        (folder / "licenses/tract-METADATA.txt").write_bytes(metadata)

    return install_once(f"{name}-linux-x64", pin, install)


def _cargo_settings(work: Path) -> dict[str, str]:
    rust, cross = environment("rust") / "bin", environment("aarch64-compiler") / "bin"
    target = RUST_TARGET.replace("-", "_")
    return {
        "PATH": f"{rust}{os.pathsep}{os.environ.get('PATH', '')}",
        "CARGO_HOME": str(work / "cargo"),
        "CARGO_TARGET_DIR": str(work / "target"),
        "CARGO_PROFILE_RELEASE_STRIP": "true",
        "CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER": str(rust / f"{TRIPLE}-gcc"),
        f"CARGO_TARGET_{target.upper()}_LINKER": str(cross / f"{AARCH64}-gcc"),
        f"CC_{target}": str(cross / f"{AARCH64}-gcc"),
        f"AR_{target}": str(cross / f"{AARCH64}-ar"),
        "RUSTFLAGS": f"--remap-path-prefix={work}=",
    }


def built_tract() -> Path:
    """As published_tract(), for aarch64. The first call compiles about 150 crates."""
    pin = PINS["tract"]
    crate = f"tract-ffi-{pin['version']}"

    def install(folder: Path) -> None:
        work = folder / "work"
        work.mkdir()
        settings = _cargo_settings(work)
        cargo = environment("rust") / "bin/cargo"
        # `cargo info` is the one command that unpacks a library without building on it.
        call([cargo, "info", "--quiet", f"tract-ffi@{pin['version']}"], settings, cwd=work)
        (archive,) = work.glob(f"cargo/registry/cache/*/{crate}.crate")
        verify_checksum(archive, pin["crate_sha256"])
        (source,) = work.glob(f"cargo/registry/src/*/{crate}")
        # The default features are CUDA and Metal.
        flags = ["--release", "--locked", "--no-default-features", "--target", RUST_TARGET]
        call([cargo, "build", *flags], settings, cwd=source)
        shutil.copy(work / "target" / RUST_TARGET / "release" / TRACT_LIBRARY, folder)
        notices = sorted(source.parent.glob("*/LICEN[CS]E*"))
        (folder / "licenses").mkdir()
        (folder / "licenses/tract-LICENSES.txt").write_bytes(
            b"".join(
                f"\n==== {file.parent.name}: {file.name}\n\n".encode() + file.read_bytes()
                for file in notices
                if file.is_file()
            )
        )
        shutil.rmtree(work)

    return install_once("tract-linux-aarch64", [pin, PINS["environments"]["rust"]], install)
