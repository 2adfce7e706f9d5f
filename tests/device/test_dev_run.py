"""`./dev run` and the installed commands, with a script in place of the compiler's work."""

import pytest

from devtool.common import ROOT
from tests.device.rigs.common import write_script

DEV = """
import os, pathlib, sys
from devtool import bundle, cli
from tests.device.rigs.host import write_script_bundle

cli.ROOT = dist = pathlib.Path(os.environ["ORT_DEVICE_DIST"])
def build_dist(target="linux-x64"):
    write_script_bundle(dist / target, f'echo {target}; echo "$ORT_RUNNER_PLUGIN_PATH"')
    return dist / target / "ort_runner"
bundle.build_dist = build_dist
sys.exit(cli.main(sys.argv[1:]))
"""
LAUNCHER = "from ort_device.launcher import main; main()"


def posing_as(host, program):
    host.program = ["-c", program]
    host.environment["PYTHONPATH"] += f":{ROOT / 'tools'}:{ROOT}"
    return host


def test_the_target_that_the_phone_needs_is_built(phone, phone_host):
    phone.set_properties({"ro.product.cpu.abilist": "armeabi-v7a,armeabi"})
    result = posing_as(phone_host, DEV).run("run", "android", "--serial", phone.serial, "--info")
    assert (result.stdout.split(), result.returncode) == (["android-armv7"], 0), result.stderr
    assert [folder.name for folder in phone_host.dist.iterdir()] == ["android-armv7"]


def test_adb_is_found_in_the_sdk_that_has_the_ndk(lone_host, tmp_path):
    write_script(tmp_path / "Android/Sdk/platform-tools/adb", "echo List of devices attached")
    assert "no Android device is attached" in lone_host.run("list").stderr


def test_the_target_that_the_board_needs_is_built(board, board_host):
    result = posing_as(board_host, DEV).run("run", board.address, "--info")
    assert (result.stdout.split()[:1], result.returncode) == (["linux-x64"], 0), result.stderr


@pytest.mark.parametrize(
    ("program", "words"),
    [(DEV, ["run"]), (DEV, ["run", "linux-x64"]), (LAUNCHER, [])],
    ids=["dev", "target", "pip"],
)
def test_plugins_are_looked_for_where_python_imports_from(lone_host, program, words):
    lone_host.use_script_as_runner('echo "$ORT_RUNNER_PLUGIN_PATH"')
    host = posing_as(lone_host, program)

    def folders(**environment):
        return host.run(*words, "--info", **environment).stdout.splitlines()[-1].split(":")

    assert str(ROOT / "python") in folders()
    assert "" not in folders()
    assert folders(ORT_RUNNER_PLUGIN_PATH="/chosen") == ["/chosen"]
