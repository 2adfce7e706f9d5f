"""Adds to the wheel a built bundle, and the address that releases come from."""

from __future__ import annotations

import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT / "python"), str(ROOT / "tools")]

from devtool.artifacts import WHEEL_TARGETS, wheel_tag  # noqa: E402
from ort_device import releases, settings  # noqa: E402

INSTALLED = f"ort_device/{settings.INSTALLED.name}"


def _bundle_folder() -> Path | None:
    if chosen := os.environ.get("ORT_RUNNER_WHEEL_BUNDLE"):
        return None if chosen == "none" else Path(chosen).absolute()
    if (platform.system(), platform.machine(), platform.libc_ver()[0]) != (
        "Linux",
        "x86_64",
        "glibc",
    ):
        return None
    # The PYTHON variables of a pip build hide pip itself, which ./dev needs.
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    subprocess.run([sys.executable, ROOT / "dev", "build"], env=clean, check=True)
    return ROOT / "dist/linux-x64"


def _release_address() -> str | None:
    remote = releases.remote_of(ROOT)
    # For git+file://, pip builds in a clone of the user's clone.
    if remote.startswith("file://"):
        remote = releases.remote_of(Path(url2pathname(urlparse(remote).path)))
    return releases.github_address(remote)


class BundleHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # The package then finds the clone, and its dist/.
            _bundle_folder()
            return
        included = build_data["force_include"]
        if address := _release_address():
            self._scratch = tempfile.TemporaryDirectory()
            origin = Path(self._scratch.name, settings.ORIGIN_FILE)
            origin.write_text(address, encoding="utf-8")
            included[str(origin)] = f"{INSTALLED}/{origin.name}"
        if folder := _bundle_folder():
            manifest = json.loads((folder / "bundle.json").read_bytes())
            target = manifest["target"]
            if target not in WHEEL_TARGETS:
                raise ValueError(f"a wheel takes a computer's bundle; {folder} is for {target}")
            for name in manifest["files"]:
                included[str(folder / name)] = f"{INSTALLED}/{target}/{name}"
            build_data["tag"] = wheel_tag(target)
            build_data["pure_python"] = False
