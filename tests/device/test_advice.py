"""Each way in which a device or a command line can be unusable has its own message."""

import shutil
import subprocess
import sys

import pytest

from tests.device.rigs.common import stop, wait_until, write_script
from tests.device.rigs.host import finish, write_script_bundle
from tests.device.rigs.phone import TINY_DISK

TIMED = ("device:m.onnx", "--iterations", "1")


def refused(result, *phrases, code=1):
    assert (result.returncode, result.stdout) == (code, ""), result.stderr
    assert "Traceback" not in result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


@pytest.fixture
def host(phone, phone_host):
    phone_host.use_script_as_runner("getprop | grep product.model")
    return phone_host


def test_the_test_phones_are_cut_off_from_the_outside(lab):
    probe = "import socket; print(socket.if_nameindex()); socket.socket(socket.AF_VSOCK)"
    result = subprocess.run(
        [sys.executable, "-c", probe], preexec_fn=lab.network.enter, capture_output=True, text=True
    )
    assert result.stdout == "[(1, 'lo')]\n"
    assert "PermissionError" in result.stderr


def test_no_device(phone, host):
    phone.disconnect()
    refused(host.run("run", "android", *TIMED), "no Android device", "USB debugging")
    refused(host.run("list"), "no Android device", code=0)


def test_several_devices_and_an_offline_one(lab, phone, host):
    other = lab.add_phone()
    other.set_properties({"ro.product.model": "Slab 2"})
    run = ("run", "android", *TIMED)
    refused(host.run(*run), "several", phone.serial, other.serial, "--serial")
    refused(host.run(*run, "--serial", "typo"), "typo", phone.serial)
    assert "Slab 2" in host.run(*run, ANDROID_SERIAL=other.serial).stdout
    assert "Slab 1" in host.run(*run, "--serial", phone.serial, ANDROID_SERIAL=other.serial).stdout

    stop(other.process)
    wait_until(lambda: "offline" in lab.adb("devices"), "adb to notice")
    refused(host.run(*run, "--serial", other.serial), "offline", "Replug")
    _, working, offline = (" ".join(line.split()) for line in host.run("list").stdout.splitlines())
    assert working == f"{phone.serial} device Acme Slab 1 QTI SM8650 14 x86_64,x86"
    assert offline.startswith(f"{other.serial} offline")


def test_a_phone_that_is_attached_twice_runs_once(lab, phone, host):
    lab.adb("connect", phone.serial.replace("127.0.0.1", "127.0.0.2"))
    result = host.run("run", "android", *TIMED, "--all-devices")
    assert (result.returncode, result.stdout.count("ro.product.model")) == (0, 1)
    assert f"same phone as {phone.serial}" in result.stderr


@pytest.mark.parametrize(
    ("state", "advice"),
    [("unauthorized", "Allow USB debugging"), ("no permissions (user in plugdev group)", "udev")],
)
def test_states_that_only_a_usb_phone_can_show(lone_host, tmp_path, state, advice):
    write_script(tmp_path / "bin/adb", f"printf 'List of devices attached\\nR58M\\t{state}\\n\\n'")
    refused(lone_host.run("run", "android", *TIMED), "R58M", advice)


def test_wrong_abi(host):
    refused(host.run("run", "android-arm64", *TIMED), "needs arm64-v8a", "android-x86_64")


def test_a_full_device_is_found_before_sending(host):
    (host.cwd / "big.onnx").write_bytes(bytes(3 << 20))
    # The small disk has no room for the real program, so it borrows the one of another run.
    host.run("run", "android", "--info")
    (host.dist / "android-x86_64/planner").unlink()
    borrowed = "/data/local/tmp/ort_runner/bundles/android-x86_64-build/planner"
    write_script(host.dist / "android-x86_64/planner", f'exec {borrowed} "$@"')
    host.run("run", "android", "--info", "--remote-dir", TINY_DISK)
    result = host.run("run", "android", "big.onnx", "--remote-dir", TINY_DISK)
    refused(result, "is full", "needs 4.0 MiB", "--remote-dir")
    assert "sending" not in result.stderr


def test_an_unwritable_device_folder(host):
    refused(host.run("run", "android", *TIMED, "--remote-dir", "/etc"), "must be writable")


def test_a_phone_that_freezes_meets_the_deadline(lab, host):
    frozen = lab.add_phone()
    write_script_bundle(host.dist / "android-x86_64", "echo started; exec sleep 60")
    run = ("run", "android", *TIMED, "--serial", frozen.serial)
    process = host.start(*run, ORT_DEVICE_TIMEOUT="1.5")
    assert process.stdout.readline() == "started\n"
    frozen.freeze()
    refused(finish(process), "lost the connection", "next run")
    refused(host.run(*run, ORT_DEVICE_TIMEOUT="0.5"), "no answer within")
    stop(frozen.process)


def test_an_android_emulator_is_timed_only_on_request(phone, host):
    phone.set_properties({"ro.kernel.qemu": "1"})
    refused(host.run("run", "android", *TIMED), "Android emulator", "--allow-emulation")
    for flag in ("--allow-emulation", "--info"):
        allowed = host.run("run", "android", *TIMED, flag)
        assert allowed.returncode == 0
        assert "EMULATED" in allowed.stderr


def test_a_foreign_linux_target_is_timed_only_on_request(lone_host, tmp_path):
    lone_host.use_script_as_runner("exit 9")
    write_script(
        tmp_path / "bin/qemu-aarch64",
        '[ "$2" != --plan-for-host ] || exec "$@"; shift; echo "qemu $*"',
    )
    refused(lone_host.run("run", "linux-aarch64", "m.onnx"), "emulated", "--allow-emulation")
    allowed = lone_host.run("run", "linux-aarch64", "m.onnx", "--allow-emulation")
    assert allowed.stdout == "qemu m.onnx --allow-emulation\n"
    assert "EMULATED" in allowed.stderr


def test_a_board_that_is_qemu_in_disguise(board, board_host):
    board_host.use_script_as_runner("exit 9")
    write_script(board.folder / "overrides/uname", '[ "$1" = -m ] && echo aarch64 || echo Linux')
    try:
        refused(board_host.run("run", board.address, *TIMED), "aarch64 programs on an x86 CPU")
    finally:
        shutil.rmtree(board.folder / "overrides")


def test_a_refused_login(board, board_host):
    result = board_host.run("run", f"ssh://no-such-user@board:{board.port}", *TIMED)
    refused(result, "Permission denied", f"ssh -l no-such-user -p {board.port} board")


def test_a_program_that_the_device_cannot_start(host):
    (host.dist / "android-x86_64/ort_runner").write_text("#!/lib/no-such-loader\n")
    result = host.run("run", "android", *TIMED)
    assert result.returncode != 0
    assert "could not start" in result.stderr


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["nowhere.onnx"], "nowhere.onnx does not exist"),
        (["."], "holds no .onnx"),
        (["m.onnx", "--input", "x.npy"], "="),
        (["--model", ""], "expected a path"),
        (["m.onnx", "--output-dir", "/dev/null/out"], "could not be saved"),
        (["m.onnx", "--thread", "2"], "Did you mean --threads"),
        (["--info", "--remote-dir", "relative"], "absolute"),
    ],
)
def test_bad_files_are_found_before_anything_but_the_program_is_sent(host, words, phrase):
    host.run("run", "android", "--info")
    if "m.onnx" in words:
        (host.cwd / "m.onnx").write_text("a model")
    result = host.run("run", "android", *words)
    refused(result, phrase, code=2)
    assert "sending" not in result.stderr


@pytest.mark.parametrize(
    ("words", "phrase", "code"),
    [
        (["run", "android", "m.onnx"], "platform-tools", 1),
        (["run", "ssh://board", "m.onnx"], "OpenSSH", 1),
        (["run", "ssh://-oProxyCommand=x", "m.onnx"], "ssh://[user@]host[:port]", 2),
        (["run", "m.onnx", "--info"], "not a target", 2),
        (["run", "android"], "then a MODEL", 2),
        (["run", "linux-x64", "m.onnx", "--all-devices"], "Android", 2),
        (["fetch", "ios"], "android-arm64", 2),
    ],
)
def test_bad_commands_and_missing_programs(lone_host, words, phrase, code):
    refused(lone_host.run(*words), phrase, code=code)
