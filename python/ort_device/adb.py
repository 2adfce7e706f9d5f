"""Android devices, through the user's adb."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path

from ort_device import settings
from ort_device.errors import DeviceError
from ort_device.transport import Transport, call

NO_DEVICE = (
    "no Android device is attached. Plug one in with a data cable and turn on USB debugging "
    "(Settings > Developer options), or use `adb connect HOST:PORT`."
)
STUDIO_SDK = {"win32": r"%LOCALAPPDATA%\Android\Sdk", "darwin": "~/Library/Android/sdk"}
STATE_ADVICE = {
    "unauthorized": "Unlock it and accept the 'Allow USB debugging?' prompt.",
    "offline": "Replug the cable or run `adb reconnect offline`; over Wi-Fi, `adb connect` again.",
    "no permissions": "Install your system's Android udev rules, join their group, and replug it.",
}


def sdk_folders() -> list[Path]:
    chosen = filter(None, map(os.environ.get, ("ANDROID_HOME", "ANDROID_SDK_ROOT")))
    usual = os.path.expandvars(STUDIO_SDK.get(sys.platform, "~/Android/Sdk"))
    return [*map(Path, chosen), Path(os.path.expanduser(usual))]


def _adb() -> str:
    folders = [*os.get_exec_path(), *(str(sdk / "platform-tools") for sdk in sdk_folders())]
    if found := shutil.which("adb", path=os.pathsep.join(folders)):
        return found
    raise DeviceError(
        "adb was not found on PATH or under ANDROID_HOME. Install Android's platform-tools "
        "(Debian and Ubuntu: apt install adb; macOS: brew install android-platform-tools; "
        "Windows: winget install Google.PlatformTools)."
    )


def attached() -> dict[str, str]:
    """The state of each device that adb knows, by serial."""
    reply = call([_adb(), "devices"], settings.deadline())
    if reply.code != 0:
        raise DeviceError(f"`adb devices` failed: {reply.err}\nTry `adb kill-server`.")
    return dict(re.findall(r"^([^\t\n]+)\t(no permissions|\w+)", reply.out, re.MULTILINE))


def choose_serial(states: dict[str, str], wanted: str | None) -> str:
    if not states:
        raise DeviceError(NO_DEVICE)
    known = ", ".join(f"{serial} ({state})" for serial, state in states.items())
    if wanted:
        if wanted not in states:
            raise DeviceError(
                f"no device has the serial {wanted} (from --serial or ANDROID_SERIAL). "
                f"Attached: {known}"
            )
        return wanted
    if len(states) > 1:
        raise DeviceError(
            f"several devices are attached: {known}. "
            "Choose one with --serial or ANDROID_SERIAL, or use --all-devices."
        )
    return next(iter(states))


class Adb(Transport):
    adds_carriage_returns = sys.platform == "win32"

    def __init__(self, serial: str, state: str) -> None:
        if state != "device":
            advice = STATE_ADVICE.get(state, "Wait until Android has started, then retry.")
            raise DeviceError(f"{serial} is in the state '{state}'. {advice}")
        self.name = serial
        self._command = [_adb(), "-s", serial]

    def shell_command(self) -> list[str]:
        return [*self._command, "shell", "sh"]

    def push(self, local: Path, remote: str) -> None:
        self._transfer("push", str(local.resolve()), remote, local.stat().st_size)

    def pull(self, remote: str, local: Path, size: int) -> None:
        self._transfer("pull", remote, str(local.absolute()), size)

    def _transfer(self, verb: str, source: str, destination: str, size: int) -> None:
        reply = call([*self._command, verb, source, destination], settings.deadline(size))
        if reply.code != 0:
            # adb writes some of its errors to stdout.
            cause = f"{reply.out}{reply.err}".strip()
            raise DeviceError(f"could not {verb} {source} ({self.name}): {cause}")
