"""Finds Qualcomm's libraries for a QNN run."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from ort_device import settings
from ort_device.bundles import Bundle
from ort_device.console import say
from ort_device.device import Device
from ort_device.download import install_zip
from ort_device.errors import DeviceError, UsageError
from ort_device.plan import Files
from ort_device.targets import may_be_snapdragon

TARGET = "android-arm64"
PIN = "qnn.json"
IN_AAR = "jni/arm64-v8a"
LIBRARIES = "libQnn*.so"
# A flat folder, an unpacked AAR, and the SDK. Of the SDK's DSP files only the Skels are wanted:
# others there have the same names as the Android libraries.
LAYOUTS = (
    LIBRARIES,
    f"{IN_AAR}/{LIBRARIES}",
    f"lib/aarch64-android/{LIBRARIES}",
    "lib/hexagon-v*/unsigned/libQnn*Skel.so",
)
SYSTEM_DSP_FOLDERS = ("/vendor/lib/rfsa/adsp", "/vendor/dsp/cdsp", "/system/lib/rfsa/adsp", "/dsp")
COORDINATES = re.compile(r"(\w[\w.-]*):(\w[\w.-]*):(\w[\w.-]*)")


def is_library(name: str) -> bool:
    return Path(name).match(LIBRARIES)


def environment(folder: str) -> dict[str, str]:
    # The DSP's loader has a path of its own, with semicolons.
    return {"LD_LIBRARY_PATH": folder, "ADSP_LIBRARY_PATH": ";".join([folder, *SYSTEM_DSP_FOLDERS])}


def _libraries_in(folder: Path) -> Files:
    return {file.name: file for layout in LAYOUTS for file in sorted(folder.glob(layout))}


def _required_in(folder: Path, origin: str) -> Files:
    if not (found := _libraries_in(folder)):
        raise UsageError(
            f"{origin} names {folder}, which holds no {LIBRARIES}. "
            "Give the folder with the libraries, or the root of the QNN SDK."
        )
    say(f"QNN libraries: {folder} (from {origin})")
    return found


def _from_maven(pin_file: Path) -> Files:
    try:
        pin = json.loads(pin_file.read_bytes())
        coordinates = COORDINATES.fullmatch(pin["maven"])
        checksum = re.fullmatch(r"[0-9A-Fa-f]{64}", pin["sha256"])
    except (ValueError, KeyError, TypeError):
        coordinates = checksum = None
    if not coordinates or not checksum:
        raise DeviceError(
            f'{pin_file} needs "maven" (GROUP:ARTIFACT:VERSION) and "sha256". '
            "Fetch or build the bundle again, or give --qnn-libs."
        )
    folder = settings.cache_folder() / "qnn" / checksum[0][:16]
    if not _libraries_in(folder):
        repository = os.environ.get("ORT_DEVICE_MAVEN_URL") or pin.get("repository")
        if not repository:
            raise DeviceError(
                f"{pin_file} names no repository for {coordinates[0]}. "
                "Set ORT_DEVICE_MAVEN_URL to one, or give --qnn-libs."
            )
        group, artifact, version = coordinates.groups()
        path = f"{group.replace('.', '/')}/{artifact}/{version}/{artifact}-{version}.aar"
        url = f"{repository.rstrip('/')}/{path}"
        say(f"downloading {url} (once); Qualcomm's licence for that package applies")
        try:
            install_zip(url, checksum[0], IN_AAR, folder)
        except DeviceError as error:
            raise DeviceError(f"{error}\n--qnn-libs DIR uses your own copy instead.") from None
    return _required_in(folder, coordinates[0])


def libraries(device: Device, bundle: Bundle, chosen: Path | None) -> Files:
    """Empty where QNN cannot work or the bundle has none; ort_runner then says which it is."""
    if chosen:
        return _required_in(chosen, "--qnn-libs")
    if device.target != TARGET or not may_be_snapdragon(device.properties):
        return {}
    if sdk := os.environ.get("QNN_SDK_ROOT"):
        return _required_in(Path(sdk), "QNN_SDK_ROOT")
    pin_file = bundle.folder / PIN
    return _libraries_in(bundle.folder) or (_from_maven(pin_file) if pin_file.exists() else {})
