"""The user's computer: a working folder, a cache and a dist folder of its own."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from devtool.common import ROOT
from ort_device.targets import TARGETS
from tests.device.rigs.common import write_script

REAL_BUNDLE = ROOT / "dist/linux-x64"
# The real program plans for the script. `at PATH` prints where the device has the host's path.
BEFORE_A_SCRIPT = """
case $1 in --plan-for-host) exec "${0%/*}/planner" "$@";; esac
at() {
    while IFS= read -r question && IFS= read -r answer; do
        case $question in path*"\x1f$1") printf %s "${answer%\x1f*}"; return;; esac
    done < "$ORT_RUNNER_HOST_ANSWERS"
}
"""


def write_script_bundle(folder: Path, body: str) -> None:
    write_script(folder / "ort_runner", BEFORE_A_SCRIPT + body)
    (folder / "planner").unlink(missing_ok=True)
    (folder / "planner").symlink_to(REAL_BUNDLE / "ort_runner")


class Host:
    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str],
        confine: Callable[[], None] | None = None,
    ) -> None:
        self.cwd, self.dist, self.cache = (folder / name for name in ("work", "dist", "cache"))
        self.cwd.mkdir()
        self.dist.mkdir()
        self._confine = confine
        self.python = [sys.executable]
        self.program = ["-m", "ort_device"]
        self.environment = {
            **environment,
            "PYTHONPATH": str(ROOT / "python"),
            "ORT_DEVICE_CACHE": str(self.cache),
            "ORT_DEVICE_DIST": str(self.dist),
        }

    def use_real_runner(self) -> None:
        """The stand-in phone runs Linux programs, so one build plays every target."""
        if not (REAL_BUNDLE / "ort_runner").exists():
            raise FileNotFoundError(f"{REAL_BUNDLE} is empty; run ./dev build")
        for target in TARGETS:
            (self.dist / target).symlink_to(REAL_BUNDLE)

    def use_script_as_runner(self, body: str) -> None:
        """For seeing what a program on the device is given."""
        for target in TARGETS:
            write_script_bundle(self.dist / target, body)

    def start(self, *arguments: str | Path, **environment: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*self.python, "-S", *self.program, *arguments],  # -S: standard library only
            cwd=self.cwd,
            env={**self.environment, **environment},
            preexec_fn=self._confine,
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
        return finish(self.start(*arguments, **environment))

    def reports(self, folder: str = ".") -> list[Any]:
        files = sorted((self.cwd / folder).glob("reports/*.json"), key=lambda f: f.stat().st_mtime)
        return [json.loads(file.read_bytes()) for file in files]


def finish(process: subprocess.Popen[str]) -> subprocess.CompletedProcess[str]:
    try:
        stdout, stderr = process.communicate(timeout=60)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
