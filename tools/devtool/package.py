"""Writes the release zips and their checksum file."""

from __future__ import annotations

import json
import zipfile
from pathlib import Path

from devtool import bundle
from devtool.common import PINS, ROOT, say
from devtool.toolchain import sha256_of
from ort_device import __version__
from ort_device.bundles import MANIFEST
from ort_device.targets import TARGETS

CHECKSUMS = "SHA256SUMS"


def zip_name(target: str) -> str:
    return f"ort_runner-v{__version__}-{target}-ort{PINS['onnxruntime']['version']}.zip"


def write_zip(folder: Path, destination: Path) -> Path:
    """Packs the bundle in `folder`, and nothing else that lies there."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    file = destination / zip_name(manifest["target"])
    partial = file.with_suffix(".partial")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in manifest["files"]:
            archive.write(folder / name, f"{file.stem}/{name}")
    partial.replace(file)
    zips = (destination / zip_name(target) for target in TARGETS)
    lines = (f"{sha256_of(each)}  {each.name}\n" for each in zips if each.exists())
    (destination / CHECKSUMS).write_text("".join(lines), encoding="utf-8")
    return file


def package(targets: list[str]) -> None:
    for target in targets:
        folder = bundle.build_dist(target, for_release=True).parent
        say(f"wrote {write_zip(folder, bundle.DIST).relative_to(ROOT)}")
