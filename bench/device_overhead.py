"""What a repeated `ort_device run` adds to the same measurement made directly."""

from __future__ import annotations

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from bench.harness import verdict
from ort_device.memo import SETTLED_NS
from tests.device.rigs.board import open_board
from tests.device.rigs.common import UnavailableError
from tests.device.rigs.host import REAL_BUNDLE, Host
from tests.device.rigs.models import save_matmul
from tests.device.rigs.phone import open_lab

PAIRS = 11
TARGET_SECONDS = 1.0
WIDTHS = {"16 KiB": 64, "256 MiB": 8192}


def _pair(host: Host, target: str, flags: list[str]) -> tuple[float, float]:
    start = time.perf_counter()
    direct = [str(REAL_BUNDLE / "ort_runner"), *flags]
    subprocess.run(direct, cwd=host.cwd, check=True, capture_output=True)
    middle = time.perf_counter()
    host.run("run", target, *flags).check_returncode()
    return middle - start, time.perf_counter() - middle


def _measure(name: str, host: Host, target: str) -> None:
    host.use_real_runner()
    for weights, width in WIDTHS.items():
        model = save_matmul(host.cwd / f"{width}.onnx", f"{width}.bin", width)
        time.sleep(SETTLED_NS / 1e9)  # The hash of a file just written is not remembered.
        flags = [model.name, "--iterations", "10"]
        _, *pairs = (_pair(host, target, flags) for _ in range(PAIRS + 1))  # The first one sends.
        direct = statistics.median(alone for alone, _ in pairs)
        added = statistics.median(through - alone for alone, through in pairs)
        what = f"{name}, {weights} of weights, under {TARGET_SECONDS:g} s"
        verdict(what, f"adds {added:.2f} s to {direct:.2f} s", added < TARGET_SECONDS)


def _over_ssh(folder: Path) -> None:
    with open_board(folder) as board:
        _measure("ssh", Host(folder, board.environment), board.address)


def _over_adb(folder: Path) -> None:
    with open_lab(folder) as lab:
        lab.add_phone()
        _measure("adb", Host(folder, lab.environment, lab.network.enter), "android")


def main() -> None:
    for name, measure in (("ssh", _over_ssh), ("adb", _over_adb)):
        with tempfile.TemporaryDirectory() as folder:
            try:
                measure(Path(folder))
            except UnavailableError as reason:
                print(f"  {name}: not measured: {reason}")
