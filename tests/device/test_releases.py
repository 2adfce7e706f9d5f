import hashlib
import zipfile

import pytest

from ort_device import releases

SHOW = """#!/bin/sh
[ "$1" != --plan-for-host ] || exec echo 'plan\x1f1'
echo "{name} $ORT_RUNNER_BUNDLE_SOURCE"
"""
NAME = "ort_runner-v{version}-{target}-ort1.30.0"


def publish(web, version="0.1.0", targets=("linux-x64", "android-x86_64"), member="ort_runner"):
    folder = web.folder / "releases/latest/download"
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for target in targets:
        name = NAME.format(version=version, target=target)
        with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
            archive.writestr(f"{name}/{member}", SHOW.format(name=version))
        digest = hashlib.sha256((folder / f"{name}.zip").read_bytes()).hexdigest()
        lines.append(f"{digest} *{name}.zip\r\n")  # as sha256sum writes it on Windows
    (folder / "SHA256SUMS").write_text("".join(lines))
    return folder


@pytest.fixture
def host(lone_host, web):
    lone_host.environment["ORT_DEVICE_RELEASE_URL"] = web.url
    return lone_host


def zips_requested(web):
    return sum(path.endswith(".zip") for path in web.requests)


def test_fetch_skips_what_it_has_and_takes_what_is_new(host, web):
    publish(web)
    assert host.run("fetch", "linux-x64").returncode == 0
    assert zips_requested(web) == 1
    assert "already have" in host.run("fetch").stderr
    assert zips_requested(web) == 2
    publish(web, "0.2.0")
    host.run("fetch", "linux-x64")
    assert host.run("run", "linux-x64", "--info").stdout == "0.2.0 prebuilt\n"
    assert len(list(host.cache.glob("prebuilt/linux-x64/*"))) == 1


def test_run_fetches_once_and_then_needs_no_network(board, board_host, web):
    publish(web)
    run = ("run", board.address, "--info", "--release-url", f"{web.url}/")
    assert board_host.run(*run).stdout == "0.1.0 prebuilt\n"
    web.requests.clear()
    again = board_host.run(*run)
    assert (again.stdout, web.requests) == ("0.1.0 prebuilt\n", [])
    assert "source prebuilt" in again.stderr


def test_the_source_is_never_guessed(host, web):
    publish(web)
    run = ("run", "linux-x64", "--info")
    assert "./dev build linux-x64" in host.run(*run, "--source", "build").stderr
    host.use_script_as_runner('echo "mine $ORT_RUNNER_BUNDLE_SOURCE"')
    assert host.run(*run).stdout == "mine build\n"
    assert host.run(*run, "--source=prebuilt").stdout == "0.1.0 prebuilt\n"
    undecided = host.run(*run)
    assert (undecided.returncode, undecided.stdout) == (2, "")
    assert "--source build" in undecided.stderr
    assert host.run(*run, "--source", "build").stdout == "mine build\n"


def test_a_damaged_download_leaves_the_earlier_release_in_use(host, web):
    publish(web)
    host.run("fetch")
    (archive,) = publish(web, "0.2.0").glob("*0.2.0-linux*")
    archive.write_bytes(archive.read_bytes()[:-1])
    result = host.run("fetch", "linux-x64")
    assert result.returncode == 1
    assert "SHA-256" in result.stderr
    assert host.run("run", "linux-x64", "--info").stdout == "0.1.0 prebuilt\n"
    assert not list(host.cache.glob(".partial*"))


def test_a_windows_release_has_its_own_programs_name(host, web):
    publish(web, targets=["windows-arm64"], member="ort_runner.exe")
    assert host.run("fetch").returncode == 0
    assert "already have" in host.run("fetch", "windows-arm64").stderr


def test_what_a_release_lacks_is_named(host, web):
    assert "404" in host.run("fetch").stderr
    folder = publish(web, member="README")
    assert "no android-arm64" in host.run("fetch", "android-arm64").stderr
    assert "holds no ort_runner" in host.run("fetch", "linux-x64").stderr
    (folder / "SHA256SUMS").write_text("<html>Sign in</html>")
    assert "lists no ort_runner zip" in host.run("fetch").stderr


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/acme/ort.runner",
        "https://token@github.com/acme/ort.runner.git/\n",
        "git@github.com:acme/ort.runner.git",
        "ssh://git@github.com:22/acme/ort.runner.git",
    ],
)
def test_a_github_origin_gives_the_release_address(remote):
    assert releases.github_address(remote) == "https://github.com/acme/ort.runner"


@pytest.mark.parametrize("remote", ["", "/srv/git/ort_runner", "https://notgithub.com/acme/x"])
def test_other_origins_give_none(remote):
    assert releases.github_address(remote) is None
