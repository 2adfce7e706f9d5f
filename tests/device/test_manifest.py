"""ort_device knows ort_runner's flags from the bundle that it runs."""

import json
import re
import subprocess

import pytest

from devtool.common import ROOT
from ort_device.bundles import FIRST_RELEASE_FLAGS
from tests.device.rigs.host import REAL_BUNDLE

FLAGS = json.loads((REAL_BUNDLE / "bundle.json").read_bytes()).get("flags", {})


def manifest_with(**roles):
    later = {f"--{n}": {"takes_value": True, "untimed": False, "role": r} for n, r in roles.items()}
    later["--dry"] = {"takes_value": False, "untimed": True, "a_later_key": 1}
    return {"flags": FLAGS | later}


@pytest.mark.parametrize("command", [[], ["compare"], ["tune"], ["show"], ["accuracy"], ["suite"]])
def test_the_manifest_has_every_flag_and_a_role_for_every_path(command):
    usage = subprocess.check_output([REAL_BUNDLE / "ort_runner", *command, "--help"], text=True)
    declared = re.findall(r"^  (-\S+) ?(\S*)", usage, re.MULTILINE)
    assert declared
    for names, value in declared:
        for flag in names.split(","):
            assert FLAGS[flag]["takes_value"] == bool(value)
            # --python names a program on the device.
            if re.search("PATH|FILE|DIR|LIB", value) and flag != "--python":
                assert "role" in FLAGS[flag]


def test_flags_that_only_the_manifest_knows(board, board_host):
    script = 'cat "$2" "$4"; eval "cat ${6#* }"; cat "${8#*,}"; echo notes > "${10}"'
    board_host.use_script_as_runner(script, manifest_with(labels="read", notes="written"))
    for name in "abcd":
        (board_host.cwd / name).write_text(name)
    result = board_host.run(
        *("run", board.address, "--dry", "a", "--labels", "b", "--case", "--labels c"),
        *("--vary", "labels=a,d", "--notes", "n.txt"),
    )
    assert (result.stdout, result.returncode) == ("abcd", 0), result.stderr
    assert (board_host.cwd / "n.txt").read_text() == "notes\n"


def test_a_flag_that_measures_nothing_may_run_emulated(phone, phone_host):
    phone.set_properties({"ro.kernel.qemu": "1"})
    phone_host.use_script_as_runner("echo ran", manifest_with(notes="written"))
    assert phone_host.run("run", "android", "--dry").stdout == "ran\n"
    assert "refusing" in phone_host.run("run", "android", "--notes=n").stderr


def test_a_later_role_stops_only_the_runs_that_need_it(lone_host):
    lone_host.use_script_as_runner("echo ran", manifest_with(suite="list_of_models"))
    assert lone_host.run("run", "linux-x64", "--info").stdout == "ran\n"
    refused = lone_host.run("run", "linux-x64", "--suite", "s.toml")
    assert refused.returncode == 2
    assert "newer than this ort_device" in refused.stderr


def test_a_bundle_of_the_first_release_has_no_flags_and_works(board, board_host):
    board_host.use_script_as_runner('cat "$2" "$4"; echo y > "$6"', {"version": "0.1.0"})
    for name in "ab":
        (board_host.cwd / name).write_text(name)
    words = ("--profile", "a", "--inputs", "b", "--save-outputs", "y.npz")
    assert board_host.run("run", board.address, *words).stdout == "ab"
    assert (board_host.cwd / "y.npz").read_text() == "y\n"


def test_the_first_releases_flags_are_all_there_and_mean_the_same_today():
    first = json.loads(FIRST_RELEASE_FLAGS.read_bytes())
    lines = (ROOT / "tests/program/released/schema-1/flags.txt").read_text().splitlines()
    assert set(first) == {flag for line in lines for flag in line.split()[1].split(",")}
    assert first == {flag: FLAGS[flag] for flag in first}


@pytest.mark.parametrize("text", ["{", "[]", '{"flags": {"--x": {}}}', '{"flags": [1]}'])
def test_a_damaged_manifest_is_named(lone_host, text):
    lone_host.use_script_as_runner("echo ran")
    (lone_host.dist / "linux-x64/bundle.json").write_text(text)
    result = lone_host.run("run", "linux-x64", "--info")
    assert (result.stdout, result.returncode) == ("", 1)
    assert "bundle.json is damaged" in result.stderr
