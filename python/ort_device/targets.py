"""Which build suits a device, and whether its CPU is real. Pure: facts go in as text."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ort_device.errors import DeviceError

ANDROID_ABIS = {
    "android-arm64": "arm64-v8a",
    "android-armv7": "armeabi-v7a",
    "android-x86_64": "x86_64",
}
LINUX_MACHINES = {"linux-x64": "x86_64", "linux-aarch64": "aarch64"}
WINDOWS_MACHINES = {"windows-x64": "x86_64", "windows-arm64": "aarch64"}
MACOS_MACHINES = {"macos-arm64": "aarch64"}
# The targets that can be this computer, under platform.system()'s names.
COMPUTERS = {"Linux": LINUX_MACHINES, "Windows": WINDOWS_MACHINES, "Darwin": MACOS_MACHINES}
TARGETS = (*LINUX_MACHINES, *ANDROID_ABIS, *WINDOWS_MACHINES, *MACOS_MACHINES)
OLDEST_ANDROID_API = 24
# How the names of other makers' chips begin.
OTHER_SOCS = (
    *("exynos", "samsungexynos", "s5e", "universal", "tensor", "gs1", "gs2"),
    *("mt", "kirin", "hi3", "unisoc", "ums"),
)

Properties = Mapping[str, str]


def program_name(target: str) -> str:
    return "ort_runner.exe" if target in WINDOWS_MACHINES else "ort_runner"


def library_name(target: str) -> str:
    """ONNX Runtime's file in a bundle."""
    if target in WINDOWS_MACHINES:
        return "onnxruntime.dll"
    return "libonnxruntime.dylib" if target in MACOS_MACHINES else "libonnxruntime.so"


def parse_properties(getprop_output: str) -> dict[str, str]:
    return dict(re.findall(r"^\[([^\]]+)\]: \[(.*)\]\r?$", getprop_output, re.MULTILINE))


def _joined(properties: Properties, *names: str) -> str:
    return " ".join(v for v in map(properties.get, names) if v and v != "unknown")


def abis(properties: Properties) -> list[str]:
    """The device's own ABI comes first."""
    return re.findall(r"[^,\s]+", properties.get("ro.product.cpu.abilist", ""))


def product(properties: Properties) -> str:
    return _joined(properties, "ro.product.manufacturer", "ro.product.model") or "unknown"


def soc(properties: Properties) -> str:
    return (
        _joined(properties, "ro.soc.manufacturer", "ro.soc.model")
        or _joined(properties, "ro.board.platform")
        or _joined(properties, "ro.hardware")
        or "unknown"
    )


def may_be_snapdragon(properties: Properties) -> bool:
    """As the program's non_qualcomm_family(), but needed before the program is on the phone."""
    maker, *names = (
        _joined(properties, f"ro.{name}").lower()
        for name in ("soc.manufacturer", "soc.model", "board.platform", "hardware")
    )
    if maker == "qti" or maker.startswith("qualcomm") or names[-1] == "qcom":
        return True
    return not maker and not any(name.startswith(OTHER_SOCS) for name in names)


def android_target(name: str, properties: Properties, requested: str) -> str:
    api = properties.get("ro.build.version.sdk", "")
    if api.isdigit() and int(api) < OLDEST_ANDROID_API:
        raise DeviceError(f"{name} has Android API {api}; use a device with Android 7 (API 24)")
    offered = abis(properties)
    suitable = [target for abi in offered for target, its in ANDROID_ABIS.items() if its == abi]
    has = f"{name} offers the ABIs {', '.join(offered) or '(none reported)'}"
    if not suitable:
        raise DeviceError(f"{has}; there are builds for {', '.join(ANDROID_ABIS.values())} only")
    if requested == "android":
        return suitable[0]
    if requested not in suitable:
        raise DeviceError(
            f"{has}, but {requested} needs {ANDROID_ABIS[requested]}. "
            f"Use the target {suitable[0]}, or `android` to let the device choose."
        )
    return requested


def android_emulation(properties: Properties, target: str) -> str | None:
    flagged = "1" in (properties.get("ro.kernel.qemu"), properties.get("ro.boot.qemu"))
    if flagged or properties.get("ro.hardware") in ("goldfish", "ranchu", "cutf_cvm"):
        return "it is an Android emulator"
    native = abis(properties)[0]
    if native.startswith("x86") != ANDROID_ABIS[target].startswith("x86"):
        return f"it translates {ANDROID_ABIS[target]} code for its {native} CPU"
    return None


def linux_target(name: str, system: str, machine: str, word_bits: str) -> str:
    target = next((t for t, its in LINUX_MACHINES.items() if its == machine), None)
    if system != "Linux" or not target:
        raise DeviceError(
            f"{name} runs {system} on {machine}; there are builds for Linux on x86_64 and aarch64"
        )
    if word_bits == "32":
        raise DeviceError(
            f"{name} runs a 32-bit system on a 64-bit kernel; install its 64-bit system image"
        )
    return target


def linux_emulation(machine: str, cpuinfo: str) -> str | None:
    if machine == "aarch64" and re.search(r"^vendor_id\s*:", cpuinfo, re.MULTILINE):
        return "it runs aarch64 programs on an x86 CPU"
    # Arm reserves implementer 0 for software. A virtual machine on a real CPU shows neither sign.
    if re.search(r"QEMU TCG|^CPU implementer\s*: 0x00$", cpuinfo, re.MULTILINE):
        return "its CPU is emulated by QEMU"
    return None
