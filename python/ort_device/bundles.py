"""Chooses between the user's own build and a release."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ort_device import releases, settings
from ort_device.errors import DeviceError, UsageError
from ort_device.flags import Flag, FlagTable
from ort_device.targets import TARGETS, program_name

BUILD, PREBUILT = "build", "prebuilt"
MANIFEST = "bundle.json"
# That release's manifest has no "flags". This is what it would have said, so it never changes.
FIRST_RELEASE_FLAGS = Path(__file__).with_name("first_release_flags.json")


def _table(rows: dict[str, Any]) -> FlagTable:
    return {name: Flag(r["takes_value"], r["untimed"], r.get("role")) for name, r in rows.items()}


def first_release_flags() -> FlagTable:
    return _table(json.loads(FIRST_RELEASE_FLAGS.read_bytes()))


@dataclass(frozen=True)
class Bundle:
    folder: Path
    source: str
    label: str

    def environment(self) -> dict[str, str]:
        return {"ORT_RUNNER_BUNDLE_SOURCE": self.source, "ORT_DISABLE_TELEMETRY": "1"}

    def flags(self) -> FlagTable:
        file = self.folder / MANIFEST
        try:
            manifest = json.loads(file.read_bytes()) if file.exists() else {}
            return _table(manifest["flags"]) if manifest.get("flags") else first_release_flags()
        except (ValueError, KeyError, TypeError, AttributeError):
            raise DeviceError(
                f"{file} is damaged. Delete {self.folder}, then fetch or build the bundle again."
            ) from None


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
