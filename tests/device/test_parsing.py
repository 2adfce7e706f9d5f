import platform

import pytest

from ort_device import local, ssh, targets
from ort_device.errors import DeviceError
from ort_device.live import MarkFilter, without_carriage_returns

ARM = {"ro.product.cpu.abilist": "arm64-v8a,armeabi-v7a,armeabi"}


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
