"""Stand-in phones: the real adbd in a chroot, with Android's shell (mksh) and tools (toybox)."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from shlex import quote

from devtool.device_tests import android_tools
from tests.device.rigs import common
from tests.device.rigs.network import PrivateNetwork

PROPERTIES = {
    "ro.product.cpu.abilist": "x86_64,x86",
    "ro.product.manufacturer": "Acme",
    "ro.product.model": "Slab 1",
    "ro.soc.manufacturer": "QTI",
    "ro.soc.model": "SM8650",
    "ro.build.version.release": "14",
    "ro.build.version.sdk": "34",
}
LIBRARY_FOLDERS = ("usr/lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu/android")
PROGRAMS = "usr/lib/android-sdk/platform-tools"
TINY_DISK = "/data/tiny"
BOOT = f"""
set -e
cd "$1"
mount --bind -o ro /usr usr; mount --bind -o ro "$2" tools; mount --rbind /sys sys
mount -t proc proc proc
for node in null zero urandom; do : > dev/$node; mount --bind /dev/$node dev/$node; done
mount -t tmpfs -o size=2m,mode=777 tmpfs .{TINY_DISK}
chroot --userspec=2000:2000 --groups=2000 . /bin/env -i PATH=/bin ADBD_PORT="$3" \\
    LD_LIBRARY_PATH={":".join(f"/tools/{folder}" for folder in LIBRARY_FOLDERS)} \\
    /tools/{PROGRAMS}/adbd
exit
"""


def _lay_out(root: Path, tools: Path) -> None:
    for folder in ("bin", "dev", "etc", "proc", "sys", "tools", "usr", "data/local/tmp"):
        (root / folder).mkdir(parents=True)
    (root / TINY_DISK[1:]).mkdir()
    for link in ("lib", "lib64"):
        (root / link).symlink_to(f"usr/{link}")
    os.chown(root / "data/local/tmp", 2000, 2000)
    (root / "etc/passwd").write_text("shell:x:2000:2000::/:/bin/sh\n", encoding="utf-8")
    toybox = tools / "bin/toybox"
    shutil.copy(tools / "bin/mksh", root / "bin/sh")
    shutil.copy(toybox, root / "bin/toybox")
    for command in set(subprocess.check_output([toybox], text=True).split()) - {"sh"}:
        (root / "bin" / command).symlink_to("toybox")
    common.write_script(root / "bin/getprop", "cat /etc/properties")


class Phone:
    def __init__(self, lab: Lab, root: Path, port: int) -> None:
        self.serial = f"127.0.0.1:{port}"
        self.root = root
        self.work = root / "data/local/tmp/ort_runner"
        self._lab = lab
        _lay_out(root, lab.tools)
        self.set_properties({})
        # Everything on the phone ends with its first process, and that with this one. The first
        # is a root shell, not adbd, because a change of user would cancel the death signal.
        isolated = ["unshare", "--mount", "--pid", "--fork", "--kill-child"]
        shell = ["setpriv", "--pdeathsig", "KILL", *isolated, "sh", "-c"]
        boot = [*shell, BOOT, "boot", str(root), str(lab.tools), str(port)]
        self.process = common.start(boot, root.with_suffix(".log"), confine=lab.network.enter)

    def set_properties(self, changes: Mapping[str, str]) -> None:
        properties = {**PROPERTIES, "ro.serialno": self.root.name, **changes}
        lines = (f"[{name}]: [{value}]\n" for name, value in properties.items())
        (self.root / "etc/properties").write_text("".join(lines), encoding="utf-8")

    def connect(self) -> None:
        def ready() -> bool:
            self._lab.adb("connect", self.serial)
            return f"{self.serial}\tdevice" in self._lab.adb("devices")

        common.wait_until(ready, f"adbd (see {self.root.with_suffix('.log')})")

    def is_running(self, pid: int) -> bool:
        return os.path.exists(f"/proc/{self._adbd()}/root/proc/{pid}/cwd")

    def freeze(self) -> None:
        os.kill(self._adbd(), signal.SIGSTOP)

    def _adbd(self) -> int:
        (first,) = common.children(self.process.pid)
        started = common.children(first)
        return next(p for p in started if Path(f"/proc/{p}/comm").read_bytes() == b"adbd\n")

    def disconnect(self) -> None:
        self._lab.adb("disconnect", self.serial)


class Lab:
    """An adb server and its phones. Start adb's users with `network.enter` and `environment`."""

    def __init__(self, folder: Path, tools: Path, cleanup: contextlib.ExitStack) -> None:
        self.tools = tools
        self.network = PrivateNetwork()
        cleanup.callback(self.network.close)
        self._folder, self._cleanup, self._port = folder, cleanup, 6000
        libraries = ":".join(str(tools / name) for name in LIBRARY_FOLDERS)
        self._adb = common.write_script(
            folder / "bin/adb",
            f'LD_LIBRARY_PATH={quote(libraries)} exec {quote(str(tools / PROGRAMS))}/adb "$@"',
        )
        self.environment = {
            "PATH": f"{folder / 'bin'}:/usr/bin:/bin",
            "HOME": str(folder),
            "TMPDIR": str(folder),
            **dict.fromkeys(("ADB_MDNS", "ADB_EMU", "ADB_USB"), "0"),
        }
        cleanup.callback(self.adb, "kill-server")
        self.adb("start-server")

    def adb(self, *arguments: str) -> str:
        return subprocess.run(
            [self._adb, *arguments],
            env=self.environment,
            preexec_fn=self.network.enter,
            capture_output=True,
            text=True,
            timeout=30,
        ).stdout

    def add_phone(self) -> Phone:
        self._port += 1
        phone = Phone(self, self._folder / f"phone{self._port}", self._port)
        self._cleanup.callback(common.stop, phone.process)
        phone.connect()
        return phone


@contextlib.contextmanager
def open_lab(folder: Path) -> Iterator[Lab]:
    common.require_namespaces("--net", "--mount", "--pid", "--fork")
    tools = android_tools()
    if not tools:
        raise common.UnavailableError("needs Debian 12, whose backports have adbd")
    with contextlib.ExitStack() as cleanup:
        yield Lab(folder, tools, cleanup)
