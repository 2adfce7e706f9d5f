"""Writes the release's zips and wheels, and their checksum file."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from devtool import bundle
from devtool.artifacts import CHECKSUMS, WHEEL_TARGETS, released_names, wheel_name, zip_name
from devtool.common import ROOT, call, say
from devtool.toolchain import pip_command, sha256_of
from ort_device.bundles import MANIFEST, target_of
from ort_device.targets import TARGETS


def write_checksums(folder: Path, targets: Sequence[str] = TARGETS) -> None:
    files = (folder / name for target in targets for name in released_names(target))
    lines = (f"{sha256_of(file)}  {file.name}\n" for file in files if file.exists())
    (folder / CHECKSUMS).write_text("".join(lines), encoding="utf-8")


def write_zip(folder: Path, destination: Path) -> Path:
    """Packs the bundle in `folder`, and nothing else that lies there."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    file = destination / zip_name(manifest["target"])
    partial = file.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in manifest["files"]:
            archive.write(folder / name, f"{file.stem}/{name}")
    partial.replace(file)
    write_checksums(destination)
    return file


def write_wheel(folder: Path, destination: Path) -> Path:
    with pip_command() as pip:
        command = [*pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", destination, ROOT]
        call(command, {"ORT_RUNNER_WHEEL_BUNDLE": str(folder), "PIP_REQUIRE_VIRTUALENV": "0"})
    write_checksums(destination)
    return destination / wheel_name(str(target_of(folder)))


def package(targets: list[str]) -> None:
    for target in targets:
        folder = bundle.build_dist(target, for_release=True).parent
        say(f"wrote {write_zip(folder, bundle.DIST).relative_to(ROOT)}")
        if target in WHEEL_TARGETS:
            say(f"wrote {write_wheel(folder, bundle.DIST).relative_to(ROOT)}")
