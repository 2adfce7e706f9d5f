"""Moves pins.json to a version of ONNX Runtime, and records the checksums of its files."""

from __future__ import annotations

import copy
import json
import re
import tempfile
from pathlib import Path
from typing import Any

from devtool import maven
from devtool.common import PINS, ROOT, DevError, output_of, say
from devtool.elf import numbers
from devtool.runtimes import download_wheel
from devtool.toolchain import pip_command, sha256_of

PINS_FILE = ROOT / "pins.json"
VERSION = re.compile(r"\d+\.\d+\.\d+")


def _published_versions() -> list[str]:
    pin = PINS["onnxruntime"]
    with pip_command() as pip:
        query = ["index", "versions", "--python-version", pin["wheel_python"], "onnxruntime"]
        listing = output_of([*pip, *query]).partition("Available versions:")[2].splitlines()
    if not listing:
        raise DevError("`pip index versions` listed nothing; it needs pip 21.2 or later")
    return [word for word in listing[0].replace(",", " ").split() if VERSION.fullmatch(word)]


def _pins_for(version: str, scratch: Path) -> dict[str, Any]:
    pins = copy.deepcopy(PINS)
    runtime, aars = pins["onnxruntime"], pins["aars"]
    if version != runtime["version"]:
        # The tests compare the program with Python's package of the same version.
        packages = pins["environments"]["python"]["pip"]
        packages[packages.index(f"onnxruntime=={runtime['version']}")] = f"onnxruntime=={version}"
        runtime["version"] = version
        artifact = aars["onnxruntime"]["maven"].rpartition(":")[0]
        aars["onnxruntime"] = {"maven": f"{artifact}:{version}"}
        for wheel in runtime["wheels"].values():
            del wheel["sha256"]
    # A published file never changes, so a recorded checksum is never replaced.
    for aar in aars.values():
        if "sha256" not in aar:
            aar["sha256"] = sha256_of(maven.download(aar["maven"], scratch))
    for target, wheel in runtime["wheels"].items():
        if "sha256" not in wheel:
            wheel["sha256"] = sha256_of(download_wheel(version, target, scratch / target))
    return pins


def _latest_pins(scratch: Path) -> dict[str, Any]:
    current = PINS["onnxruntime"]["version"]
    newer = [version for version in _published_versions() if numbers(version) > numbers(current)]
    for version in sorted(newer, key=numbers, reverse=True):
        try:
            return _pins_for(version, scratch)
        except maven.NotPublishedError as error:
            say(f"passing over {version}: {error}")
    return _pins_for(current, scratch)


def pin(version: str | None) -> bool:
    """Returns whether pins.json changed. It changes only once every file has been had."""
    if version not in (None, "latest") and not VERSION.fullmatch(str(version)):
        raise DevError(f"'{version}' is not a version such as 1.30.0, or 'latest'")
    with tempfile.TemporaryDirectory() as scratch:
        if version == "latest":
            pins = _latest_pins(Path(scratch))
        else:
            pins = _pins_for(version or PINS["onnxruntime"]["version"], Path(scratch))
    if pins == PINS:
        say("pins.json is up to date")
        return False
    PINS_FILE.write_text(json.dumps(pins, indent=2) + "\n", encoding="utf-8")
    PINS.update(pins)
    say(f"pins.json now has ONNX Runtime {pins['onnxruntime']['version']} and every checksum")
    return True
