"""Asks a connected device what it is."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field

from ort_device import targets
from ort_device.console import say
from ort_device.errors import DeviceError, UsageError
from ort_device.transport import Transport

ANDROID_ROOT = "/data/local/tmp"
FOLDER = "ort_runner"
BOARD_FACTS = """
uname -s; uname -m; getconf LONG_BIT 2>/dev/null || echo
printf '%s\\n' "${XDG_CACHE_HOME:-$HOME/.cache}"
plugins=${ORT_RUNNER_PLUGIN_PATH-$(python3 -c '
import sys; print(":".join(p for p in sys.path if p.startswith("/")))' 2>/dev/null || true)}
printf '%s\\n' "$plugins"
head -n 40 /proc/cpuinfo 2>/dev/null || true
"""


@dataclass(frozen=True)
class Device:
    link: Transport
    target: str
    description: str
    root: str  # Everything that this tool writes on the device lies below it.
    emulation: str | None
    properties: targets.Properties = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)  # for ort_runner


def _root(chosen: str | None, default: str) -> str:
    if chosen and not chosen.startswith("/"):
        raise UsageError(f"--remote-dir needs an absolute path on the device, not '{chosen}'")
    return posixpath.normpath(posixpath.join(chosen or default, FOLDER))


def read_properties(link: Transport) -> dict[str, str]:
    return targets.parse_properties(link.shell("getprop"))


def probe_phone(link: Transport, requested: str, remote_dir: str | None) -> Device:
    properties = read_properties(link)
    target = targets.android_target(link.name, properties, requested)
    description = f"{targets.product(properties)}, {targets.soc(properties)}"
    emulation = targets.android_emulation(properties, target)
    return Device(link, target, description, _root(remote_dir, ANDROID_ROOT), emulation, properties)


def phone_identity(phone: Device) -> tuple[str | None, str]:
    """Equal for one phone on USB and on Wi-Fi. Cheap phones share serials, hence the boot id."""
    boot_id = phone.link.shell("cat /proc/sys/kernel/random/boot_id || true")
    return phone.properties.get("ro.serialno"), boot_id


def probe_board(link: Transport, remote_dir: str | None) -> Device:
    system, machine, word_bits, cache, plugins, cpuinfo = link.shell(BOARD_FACTS).split("\n", 5)
    target = targets.linux_target(link.name, system, machine, word_bits)
    emulation = targets.linux_emulation(machine, cpuinfo)
    # Set it even if it is empty. Otherwise ort_runner advises installing a plugin into the bundle's
    # folder, from which the next run would delete it.
    environment = {"ORT_RUNNER_PLUGIN_PATH": plugins}
    root = _root(remote_dir, cache)
    return Device(link, target, f"{system} {machine}", root, emulation, environment=environment)


def guard_against_emulation(name: str, emulation: str | None, allowed: bool) -> None:
    if emulation and not allowed:
        raise DeviceError(
            f"refusing to time on {name}: {emulation}, so the figures would be the emulator's. "
            "Use real hardware, or --allow-emulation for a functional test."
        )
    if emulation:
        say(f"warning: EMULATED: timings from {name} say nothing of real hardware: {emulation}")
