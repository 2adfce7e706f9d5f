"""Runs the built program as a user would."""

import json
import os
import platform
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ort_device.targets import MACOS_MACHINES, WINDOWS_MACHINES, program_name
from tests.program.field_guide import undocumented

ROOT = Path(__file__).parents[2]
WINE = os.environ.get("WINE") if "ORT_RUNNER_TEST_BUNDLE" in os.environ else None


def _tested_target():
    if "ORT_RUNNER_TEST_BUNDLE" in os.environ:
        manifest = Path(os.environ["ORT_RUNNER_TEST_BUNDLE"], "bundle.json")
        return json.loads(manifest.read_bytes())["target"]
    if platform.system() == "Windows":
        return "windows-arm64" if platform.machine() == "ARM64" else "windows-x64"
    return "macos-arm64" if platform.system() == "Darwin" else "linux-x64"


TARGET = _tested_target()
IS_WINDOWS, IS_MACOS = TARGET in WINDOWS_MACHINES, TARGET in MACOS_MACHINES
BUNDLE = Path(os.environ.get("ORT_RUNNER_TEST_BUNDLE", ROOT / "dist" / TARGET)).absolute()
PROGRAM = BUNDLE / program_name(TARGET)
LARGE_REDUCE = ROOT / "examples/large_reduce/large_reduce.onnx"
MIB = 1 << 20
# These can come up in any run on a shared machine.
NOISE_CODES = {"throttled", "busy_machine", "short_warmup", "drift", "two_peaks", "slow_new_shape"}


def as_if_quiet(path):
    """Makes a baseline of a report that the tests beside this one may have disturbed."""

    def drop_load(part):
        if isinstance(part.get("warnings"), list):
            part["warnings"] = [one for one in part["warnings"] if one["code"] != "busy_machine"]
        return part

    report = json.loads(Path(path).read_bytes(), object_hook=drop_load)
    Path(path).write_text(json.dumps(report), encoding="utf-8")
    return path


@dataclass
class Result:
    code: int
    out: str
    err: str
    saved: list

    @property
    def report(self):
        (path,) = self.saved
        return json.loads(path.read_bytes())

    @property
    def warnings(self):
        return {warning["code"]: warning["message"] for warning in self.report["warnings"]}

    @property
    def steady_warnings(self):
        return set(self.warnings) - NOISE_CODES


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.program = PROGRAM
        self.environment = dict(os.environ)
        self._started = {}

    def _reports(self):
        return set(self.folder.glob("**/reports/*.json"))

    def start(self, *arguments, may_emulate=True, **options):
        before = self._reports()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder}
        command = [os.fspath(self.program), *map(str, arguments)]
        if WINE:
            is_timed = may_emulate and arguments[0] not in ("show", "history")
            command = [WINE, *command, *(["--allow-emulation"] if is_timed else [])]
        process = subprocess.Popen(
            command, env=self.environment, encoding="utf-8", errors="replace", **(pipes | options)
        )
        self._started[process] = before
        return process

    def finish(self, process, code):
        """Also holds every report that any test makes against its own field guide."""
        out, err = process.communicate(timeout=120)
        assert process.returncode == code, err
        saved = sorted(self._reports() - self._started[process])
        for path in saved:
            assert undocumented(json.loads(path.read_bytes())) == []
        return Result(process.returncode, out, err, saved)

    def __call__(self, *arguments, code=0, **options):
        return self.finish(self.start(*arguments, **options), code)

    def kill_leftovers(self):
        for process in self._started:
            process.kill()
            process.wait()
