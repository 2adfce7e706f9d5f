"""A Windows Python under Wine installs the wheel, and measures on the stand-in phone and board."""

import contextlib
import json
import os
import signal
import subprocess
import zipfile

import numpy as np
import pytest

from devtool import package
from devtool.common import PINS
from devtool.portability import WINE_DIST, windows_python
from devtool.toolchain import pip_wheel
from devtool.wine import running_wine
from tests.device.conftest import board, lab, phone, shared_phone  # noqa: F401
from tests.device.rigs.host import Host, finish
from tests.device.rigs.relay import in_wine, relay, write_client
from tests.program import models

FROM_PYTHON = """
import ort_runner, sys
result = ort_runner.measure("model.onnx", target=sys.argv[1], output_dir="выход", iterations=3)
print(ascii([result.path.parent.parent.name, result.status]))
"""


@pytest.fixture(scope="module")
def wine():
    with running_wine() as settings:
        yield settings


@pytest.fixture
def windows_host(wine, tmp_path, monkeypatch):
    """Makes one whose adb.exe and ssh.exe are those of a Linux host with that environment."""
    with contextlib.ExitStack() as cleanup:

        def make(environment, confine=None):
            for name in ("adb.exe", "ssh.exe"):
                write_client(tmp_path / "bin" / name, windows_python())
            port = cleanup.enter_context(relay(environment, confine))
            clients = {"WINEPATH": in_wine(tmp_path / "bin"), "RELAY_PORT": str(port)}
            host = Host(tmp_path, {**wine, **clients})
            host.python = [wine["WINE"], windows_python()]
            host.use_real_runner()
            monkeypatch.chdir(host.cwd)
            return host

        yield make


def test_a_phone_gets_windows_paths_and_wildcards(phone, lab, windows_host):  # noqa: F811
    host = windows_host(lab.environment, lab.network.enter)
    models.matmul(path="my models/一.onnx", save_as_external_data=True, location="weights.bin")
    other = models.matmul(path="new/b.onnx")
    os.mkdir("sets")
    for number in (2, 10):
        np.savez(f"sets/{number}.npz", x=np.full((1, 64), number, "float32"))
    process = host.start(
        *("run", "android", "compare", r"my models\*.onnx", "--inputs", r"sets\*.npz"),
        *("--case", "", "--case", f"--model {in_wine(other.absolute())}", "--repeat", "1"),
        *("--iterations", "4", "--output-dir", r"out\выход", "--output-format", "json"),
    )
    printed, said = process.stdout.buffer.read(), process.stderr.read()
    assert process.wait() == 0, said
    (saved,) = host.cwd.glob("out/выход/reports/*.json")
    assert printed == saved.read_bytes()
    assert r"saved out\выход\reports" in said
    cases = json.loads(printed)["cases"]
    assert [os.path.basename(case["model"]["path"]) for case in cases] == ["一.onnx", "b.onnx"]
    assert cases[0]["input_plan"]["data_sets"] == 2


def test_ctrl_c_brings_the_phones_samples_back(phone, lab, windows_host):  # noqa: F811
    host = windows_host(lab.environment, lab.network.enter)
    paced = ("--rate", "200", "--duration", "8", "--progress", "lines")
    process = host.start("run", "android", models.relu(), *paced)
    next(line for line in process.stderr if " 10%" in line)
    os.killpg(process.pid, signal.SIGINT)  # Wine makes it a Ctrl-C.
    assert finish(process).returncode == 130
    (report,) = host.reports()
    assert report["status"] == "interrupted"
    assert report["latency"]["sample_count"] > 0


def test_the_api_reaches_a_board(board, windows_host):  # noqa: F811
    host = windows_host(board.environment)
    host.program = ["-c", FROM_PYTHON]
    models.relu()
    result = host.run(board.address, ORT_RUNNER_BUNDLE=str(WINE_DIST))
    assert result.stdout.strip() == ascii(["выход", "ok"]), result.stderr


def test_pip_installs_the_wheel(wine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wheel = package.write_wheel(WINE_DIST, tmp_path)
    (pip,) = windows_python().parent.glob("Lib/ensurepip/_bundled/pip-*.whl")
    install = [pip / "pip", "install", "--no-index", "--no-compile", "--prefix", "made", wheel.name]
    # Pipes throughout: under Wine, Python does not start with a Linux file as a stream.
    piped = {"input": b"", "capture_output": True, "check": True}
    subprocess.run([wine["WINE"], windows_python(), *install], env=wine, **piped)
    command = [wine["WINE"], "made/Scripts/ort_runner.exe", models.relu(), "--allow-emulation"]
    settings = {**wine, "PYTHONPATH": "made/Lib/site-packages"}
    done = subprocess.run([*command, "--output-format=json"], env=settings, **piped)
    report = json.loads(done.stdout)
    assert report["system"]["runtime"]["path"].endswith(r"installed\windows-x64\onnxruntime.dll")


def test_qualcomms_wheel_is_found_and_its_simulator_runs(wine, tmp_path):
    pins = PINS["environments"]["python"]["pip"]
    (plugin,) = (pin for pin in pins if pin.startswith("onnxruntime-qnn"))
    with zipfile.ZipFile(pip_wheel(plugin, "win_amd64", "3.12", tmp_path)) as wheel:
        wheel.extractall(tmp_path / "packages")
    model = models.quantised_convs(path=tmp_path / "model.onnx")
    command = [wine["WINE"], WINE_DIST / "ort_runner.exe", model.name, "--provider", "qnn"]
    command += ["--allow-emulation", "--iterations", "2", "--output-format", "json"]
    settings = wine | {"ORT_RUNNER_PLUGIN_PATH": in_wine(tmp_path / "packages")}
    report = json.loads(subprocess.check_output(command, cwd=tmp_path, env=settings))
    assert "qnn" in [part["provider"] for part in report["placement"]]
