"""A device that is only a folder of this computer, for seeing quickly what would be sent."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path

from ort_device.bundles import BUILD, Bundle
from ort_device.device import Device
from ort_device.session import Session
from ort_device.transport import Transport
from tests.device.rigs.common import write_script
from tests.device.rigs.host import REAL_BUNDLE


class FolderDevice(Transport):
    name = "folder"

    def __init__(self, folder: Path) -> None:
        self.root = folder / "device"
        self.pushed: list[str] = []
        self.calls = 0
        program = shlex.quote(str(REAL_BUNDLE / "ort_runner"))
        self.program = write_script(folder / "bundle/ort_runner", f'exec {program} "$@"')

    def shell_command(self) -> list[str]:
        self.calls += 1
        return ["sh"]

    def push(self, local: Path, remote: str) -> None:
        self.pushed.append(local.name)
        shutil.copyfile(local, remote)

    def pull(self, remote: str, local: Path, size: int) -> None:
        shutil.copyfile(remote, local)

    def prepare(self, command: str) -> Session:
        device = Device(self, "linux-x64", "a folder", str(self.root), None)
        bundle = Bundle(self.program.parent, BUILD, "your build")
        return Session(device, bundle, shlex.split(command), None, is_one_of_several=False)

    def run(self, command: str) -> tuple[int, str, str]:
        out, err = bytearray(), bytearray()
        outcome = self.prepare(command).measure(out.extend, err.extend, [])
        return outcome.exit_code, out.decode(), err.decode()

    def files(self, below: str) -> set[str]:
        """Those that it holds, by their names after the folder `below`."""
        found = (file.as_posix() for file in self.root.glob("files/*/**/*") if file.is_file())
        return {name.rpartition(f"/{below}/")[2] for name in found if f"/{below}/" in name}
