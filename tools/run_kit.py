"""Tests a kit from `./dev kit TARGET` on the target's own system, and records a pass in it."""

from __future__ import annotations

import argparse
import json
import platform
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

from devtool.artifacts import (
    KIT_RECORD,
    KITS,
    PASS_RECORD,
    WHEEL_TARGETS,
    released_names,
    wheel_name,
    zip_name,
)
from devtool.common import PINS, ROOT, DevError, call, say
from ort_device import local
from ort_device.memo import sha256
from ort_device.targets import program_name

TEST_PACKAGES = ("numpy", "onnx", "onnxruntime", "pytest", "pytest-timeout")
STEP_SECONDS = 900


def _unzipped(kit: Path, target: str, scratch: Path) -> Path:
    with zipfile.ZipFile(kit / zip_name(target)) as archive:
        archive.extractall(scratch)
    folder = scratch / Path(zip_name(target)).stem
    (folder / program_name(target)).chmod(0o755)
    return folder


def _run_tests(kit: Path, target: str, scratch: Path) -> None:
    call([sys.executable, "-m", "venv", scratch / "venv"])
    commands = scratch / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    python = commands / "python"
    pinned = PINS["environments"]["python"]["pip"]
    packages = [pin for pin in pinned if pin.partition("==")[0] in TEST_PACKAGES]
    call([python, "-m", "pip", "install", "--quiet", *packages, kit / wheel_name(target)])

    say("the wheel's program, which refuses an emulator")
    example = ROOT / "examples/lstm/lstm.onnx"
    call([commands / "ort_runner", example], cwd=scratch, seconds=STEP_SECONDS)
    say("unit tests")
    (unit_tests,) = kit.glob("tests/unit_tests*")
    unit_tests.chmod(0o755)  # A workflow's artifact keeps no modes.
    call([unit_tests, "--gtest_brief=1"], seconds=STEP_SECONDS)
    say("platform tests, on the zip's program")
    settings = {
        "ORT_RUNNER_TEST_BUNDLE": str(_unzipped(kit, target, scratch)),
        "ORT_RUNNER_TEST_BUILD": str(kit),
        "PYTHONUTF8": "1",
    }
    call([python, "-m", "pytest", "-m", "platform", "tests/program", "tests/hosts"], settings)


def run(kit: Path, target: str) -> None:
    if target != local.own_target():
        system, machine = local.system_and_machine()
        raise DevError(f"{target} must be tested on that system; this is {system} on {machine}")
    (kit / PASS_RECORD).unlink(missing_ok=True)
    if not all((kit / name).is_file() for name in (KIT_RECORD, *released_names(target))):
        raise DevError(f"{kit} has no kit of this version; copy it from `./dev kit {target}`")
    record = json.loads((kit / KIT_RECORD).read_bytes())
    record["files"] = {name: sha256(kit / name) for name in released_names(target)}
    record["system"] = platform.platform()
    scratch = Path(tempfile.mkdtemp())
    try:
        _run_tests(kit, target, scratch)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    (kit / PASS_RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")
    say(f"{target} passed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=WHEEL_TARGETS)
    target = parser.parse_args().target
    try:
        run(ROOT / "dist" / KITS / target, target)
    except DevError as error:
        say(f"error: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
