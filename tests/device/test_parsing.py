import platform

import pytest

from ort_device import flags, local, ssh, targets
from ort_device.errors import DeviceError
from ort_device.live import MarkFilter, without_carriage_returns
from ort_device.plan import make_plan
from tests.device.rigs.host import command_line

ARM = {"ro.product.cpu.abilist": "arm64-v8a,armeabi-v7a,armeabi"}


@pytest.mark.parametrize(
    ("words", "models"),
    [
        ("--threads 2 m --profile", ["m"]),
        ("--profile m --seed -1", ["m"]),
        ("--dim=a=1 --model=m", ["m"]),
        ("--a-later-switch --model m", ["m"]),
        ("compare a b", ["a", "b"]),
        ("--fix-dims -- -m", ["-m"]),
        ("--info --model", []),
        ("compare --inputs 2.npz 1.NPZ a b", ["a", "b"]),
        ("--inputs d/test_data_set_0 d/test_data_set_1/ m", ["m"]),
        ("--dim a = 1, b=2 c=3 --threads = 2 m", ["m"]),
        ("--value text= m", ["m"]),
    ],
)
def test_models_are_told_from_values(words, models):
    arguments = command_line(*words.split()).arguments
    assert [a.value for a in arguments if a.role is flags.Role.MODEL] == models


def test_a_file_that_is_on_the_device_is_not_sent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = make_plan(command_line("--ort-dylib=device:/usr/lib/x.so"), "/r", "/r/run")
    assert (plan.words, plan.folders) == (["--ort-dylib=/usr/lib/x.so"], {})


@pytest.mark.parametrize(
    ("address", "arguments"),
    [
        ("ssh://pi.local/", "pi.local"),
        ("ssh://me@corp.example@pi:2222", "-l me@corp.example -p 2222 pi"),
        ("ssh://[fe80::1%eth0]:22", "-p 22 fe80::1%eth0"),
    ],
)
def test_ssh_addresses(address, arguments):
    assert ssh.destination_arguments(address) == arguments.split()


@pytest.mark.parametrize("address", ["ssh://", "ssh://pi:0", "ssh://pi:x", "ssh://a b"])
def test_bad_ssh_addresses(address):
    with pytest.raises(DeviceError, match="not of the form"):
        ssh.destination_arguments(address)


def test_a_phone_gets_its_own_abi_unless_another_that_it_has_is_named():
    assert targets.android_target("p", ARM, "android") == "android-arm64"
    assert targets.android_target("p", ARM, "android-armv7") == "android-armv7"
    assert targets.android_emulation(ARM, "android-armv7") is None
    with pytest.raises(DeviceError, match="API 23"):
        targets.android_target("p", {**ARM, "ro.build.version.sdk": "23"}, "android")


def test_translated_arm_code_counts_as_emulation():
    chromebook = {"ro.product.cpu.abilist": "x86_64,arm64-v8a"}
    assert "translates" in targets.android_emulation(chromebook, "android-arm64")


def test_older_phones_name_their_soc_by_platform():
    text = "[ro.board.platform]: [kona]\r\n[ro.soc.model]: [unknown]\r\n[ro.hardware]: [qcom]\r\n"
    assert targets.soc(targets.parse_properties(text)) == "kona"


@pytest.mark.parametrize(
    ("facts", "message"),
    [("Linux armv7l 32", "armv7l"), ("Linux aarch64 32", "32-bit"), ("Darwin x86_64 64", "Darwin")],
)
def test_boards_without_a_build(facts, message):
    with pytest.raises(DeviceError, match=message):
        targets.linux_target("b", *facts.split())


@pytest.mark.parametrize(
    ("machine", "cpuinfo", "emulated"),
    [
        ("aarch64", "processor\t: 0\nCPU implementer\t: 0x41\n", False),
        ("aarch64", "processor\t: 0\nCPU implementer\t: 0x00\n", True),
        ("x86_64", "vendor_id\t: GenuineIntel\nmodel name\t: QEMU Virtual CPU\n", False),
        ("x86_64", "vendor_id\t: AuthenticAMD\nmodel name\t: QEMU TCG CPU version 2.5+\n", True),
    ],
)
def test_a_virtual_machine_is_not_an_emulator(machine, cpuinfo, emulated):
    assert bool(targets.linux_emulation(machine, cpuinfo)) == emulated


def test_marks_are_taken_out_wherever_the_stream_is_cut():
    stream = b"\x1eid:start\nbar\r\x1eother\x1eid:alive\nend\x1eid:exit3\n"
    for size in range(1, len(stream) + 1):
        marks, output = [], bytearray()
        splitter = MarkFilter("\x1eid:", marks.append, output.extend)
        for at in range(0, len(stream), size):
            splitter.feed(stream[at : at + size])
        assert (marks, output) == (["start", "alive", "exit3"], b"bar\r\x1eotherend")


def test_adbs_carriage_returns_go_wherever_the_stream_is_cut():
    stream = b"a\r\nbar\rcsv\r\r\n\r"
    for size in range(1, len(stream) + 1):
        chunks = (stream[at : at + size] for at in range(0, len(stream), size))
        assert b"".join(without_carriage_returns(chunks)) == b"a\nbar\rcsv\r\n\r"


def test_wildcards_are_expanded_only_in_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("[1] 10.npz", "[1] 9.npz", "m.onnx"):
        (tmp_path / name).touch()
    command = command_line("?.onnx", "--inputs", "[1] *.npz", "--only", "m*", "none*")
    command.expand_wildcards()
    values = [argument.value for argument in command.arguments]
    assert values == ["m.onnx", "[1] 9.npz", "[1] 10.npz", "m*", "none*"]


@pytest.mark.parametrize(
    ("machine", "kernel", "target"),
    [
        ("arm64", "RELEASE_ARM64_T6000", "macos-arm64"),
        ("x86_64", "RELEASE_ARM64_T6000", "macos-arm64"),  # an Intel Python under Rosetta
        ("x86_64", "RELEASE_X86_64", None),
    ],
)
def test_the_target_of_a_mac(monkeypatch, machine, kernel, target):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "version", lambda: f"Darwin Kernel Version 24.1.0: xnu/{kernel}")
    assert local.own_target() == target


def test_windows_on_arm_emulates_x64_but_not_the_reverse(monkeypatch):
    monkeypatch.setattr(local, "system_and_machine", lambda: ("Windows", "aarch64"))
    assert local.emulation("windows-arm64") is None
    assert "emulated" in local.emulation("windows-x64")
    monkeypatch.setattr(local, "system_and_machine", lambda: ("Windows", "x86_64"))
    for target in ("windows-arm64", "linux-x64"):
        with pytest.raises(DeviceError, match="Its target is windows-x64"):
            local.emulation(target)
