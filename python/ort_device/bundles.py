"""Chooses between the user's own build and a release."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path

from ort_device import releases, settings
from ort_device.errors import UsageError
from ort_device.targets import TARGETS, program_name

BUILD, PREBUILT = "build", "prebuilt"
MANIFEST = "bundle.json"
HELPER_FOLDER = "helper"  # a copy of ort_data, for a program that pip did not install
TRACT_LIBRARY = "libtract.so"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    source: str
    label: str

    def environment(self) -> dict[str, str]:
        return {"ORT_RUNNER_BUNDLE_SOURCE": self.source, "ORT_DISABLE_TELEMETRY": "1"}


def named() -> Bundle | None:
    if not (chosen := os.environ.get("ORT_RUNNER_BUNDLE")):
        return None
    folder = Path(chosen).expanduser().absolute()
    if not any((folder / program_name(target)).is_file() for target in TARGETS):
        raise UsageError(
            f"ORT_RUNNER_BUNDLE is {folder}, which is no folder with ort_runner in it. "
            "Name one such as dist/linux-x64 or an unzipped release, or unset it."
        )
    return Bundle(folder, BUILD, f"your build in {folder}")


def target_of(folder: Path) -> object:
    try:
        return json.loads((folder / MANIFEST).read_bytes())["target"]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def own_build(target: str) -> Bundle | None:
    """The one place that says where built bundles are looked for."""
    clone, dist = settings.checkout(), os.environ.get("ORT_DEVICE_DIST")
    if not dist and (bundle := named()) and target_of(bundle.folder) == target:
        return bundle
    for parent in filter(None, (dist or (clone and clone / "dist"), settings.INSTALLED)):
        if (folder := Path(parent, target).absolute()).joinpath(program_name(target)).is_file():
            return Bundle(folder, BUILD, f"your build in {folder}")
    return None


def choose(target: str, source: str | None, release_url: str | None) -> Bundle:
    build, release = own_build(target), releases.cached(target)
    if build and release and not source:
        raise UsageError(
            f"there are two bundles for {target}. Choose --source build ({build.folder}) "
            f"or --source prebuilt ({release.name})."
        )
    if build and source != PREBUILT:
        return build
    if source == BUILD:
        raise UsageError(
            f"there is no build of {target}. Run `./dev build {target}` in a clone (outside it, "
            "set ORT_DEVICE_DIST to its dist folder), or use --source prebuilt."
        )
    address = releases.chosen_address(release_url)
    if not release or address not in (None, release.address):
        (release,) = releases.fetch([target], address)
    return Bundle(release.folder, PREBUILT, f"the release {release.name}")
