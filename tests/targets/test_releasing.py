"""What the workflows do, against a local git remote and scripted mvn and gh commands."""

import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from devtool import bundle, common, package, pinning, release
from devtool.common import DevError
from ort_device import __version__
from ort_device.targets import LINUX_MACHINES, TARGETS
from tests.device.rigs.common import write_script

DEV = """
import os, pathlib, sys
with open(pathlib.Path(__file__).parents[1] / "log", "a") as log:
    print(*sys.argv[1:], "aars:" + os.environ["ORT_RUNNER_TEST_REQUIRE_AARS"], file=log)
sys.exit(sys.argv[1] == os.environ.get("FAILING_STEP"))
"""
NEEDS = {"program_glibc": "2.17", "library_glibc": "2.28", "library_glibcxx": "3.4.22"}


@pytest.fixture
def project(tmp_path, monkeypatch, programs, pins, publish_aar):
    clone, remote, log = tmp_path / "clone", tmp_path / "remote", tmp_path / "log"

    def git(*words, cwd=clone):
        return subprocess.check_output(["git", *words], cwd=cwd, text=True).strip()

    def download_wheel(version, target, _):
        (tmp_path / "wheel").write_text(version + target)
        return tmp_path / "wheel"

    for name, pin in pins["aars"].items():
        pin["sha256"] = publish_aar(name)
    git("init", "-q", "--bare", remote, cwd=tmp_path)
    git("clone", "-q", remote, clone, cwd=tmp_path)
    git("config", "user.name", "test")
    git("config", "user.email", "test@example.invalid")
    (clone / "dev").write_text(DEV)
    (clone / "pins.json").write_text(json.dumps(pins))
    git("add", ".")
    git("commit", "-qm", "Start")
    git("push", "-q", "origin", "HEAD")
    for target in LINUX_MACHINES:
        bundle.lay_out({bundle.MANIFEST: {"requires": NEEDS}}, tmp_path / "dist" / target)
    log.touch()
    write_script(programs / "gh", f'echo gh "$@" >> "{log}"')
    monkeypatch.setattr(release, "ROOT", clone)
    monkeypatch.setattr(bundle, "DIST", tmp_path / "dist")
    monkeypatch.setattr(pinning, "PINS_FILE", clone / "pins.json")
    monkeypatch.setattr(pinning, "download_wheel", download_wheel)
    listing = "onnxruntime (1.100.0)\nAvailable versions: 1.100.0, 1.99.1, 1.99.0rc1, 1.98.0, 1.9.0"
    monkeypatch.setattr(pinning, "output_of", lambda _: listing)
    return SimpleNamespace(
        git=git,
        clone=clone,
        log=log.read_text,
        pushed_pins=lambda: json.loads(git("show", "HEAD:pins.json", cwd=remote)),
    )


def test_a_release_is_checked_on_the_real_aars_and_then_published(project):
    release.release(publish=True)
    *steps, publishing = project.log().split(" aars:1\n")
    assert steps == ["check", "test", "check-targets", f"package {' '.join(TARGETS)}"]
    for part in (*map(package.zip_name, TARGETS), "SHA256SUMS", "ONNX Runtime glibc 2.28"):
        assert part in publishing
    project.git("push", "-q", "origin", f"HEAD:refs/tags/{publishing.split()[3]}")
    with pytest.raises(DevError, match="already released"):
        release.release(publish=True)


def test_uncommitted_work_is_packaged_but_never_published(project):
    (project.clone / "new.txt").touch()
    with pytest.raises(DevError, match="commit them"):
        release.release(publish=True)
    release.release(publish=False)
    assert "package" in project.log()
    assert "gh " not in project.log()


def test_the_update_takes_the_newest_version_that_has_an_aar(project, publish_aar):
    release.update(publish=True)
    assert project.log() == ""
    publish_aar("onnxruntime", "1.98.0")
    checksum = publish_aar("onnxruntime", "1.99.1", ["other"])
    before = project.pushed_pins()
    release.update(publish=True)
    pushed = project.pushed_pins()
    assert pushed["onnxruntime"]["version"] == "1.99.1"
    assert pushed["aars"]["onnxruntime"]["sha256"] == checksum
    assert "onnxruntime==1.99.1" in pushed["environments"]["python"]["pip"]
    for target, wheel in pushed["onnxruntime"]["wheels"].items():
        assert wheel["sha256"] != before["onnxruntime"]["wheels"][target]["sha256"]
    assert f"gh release create v{__version__}-ort1.99.1" in project.log()


def test_an_update_that_fails_its_tests_goes_nowhere(project, publish_aar, monkeypatch):
    publish_aar("onnxruntime", "1.100.0")
    monkeypatch.setenv("FAILING_STEP", "test")
    with pytest.raises(DevError, match="exit code 1"):
        release.update(publish=True)
    assert project.pushed_pins()["onnxruntime"]["version"] != "1.100.0"
    assert "gh " not in project.log()


def test_pin_records_missing_checksums_or_changes_nothing(project, pins, tmp_path):
    checksum = pins["aars"]["qnn-plugin"].pop("sha256")
    with pytest.raises(DevError, match=r"\./dev pin"):
        release.release(publish=False)
    assert pinning.pin(None)
    recorded = (project.clone / "pins.json").read_text()
    assert json.loads(recorded)["aars"]["qnn-plugin"]["sha256"] == checksum

    with pytest.raises(DevError, match=r"has no com\.microsoft.*1\.98\.0"):
        pinning.pin("1.98.0")
    shutil.rmtree(tmp_path / "repository")  # An outage must not pass for "nothing new".
    with pytest.raises(DevError, match="Could not transfer"):
        pinning.pin("latest")
    assert (project.clone / "pins.json").read_text() == recorded


def test_the_versions_agree():
    assert f"project(ort_runner VERSION {__version__} " in (
        common.ROOT / "CMakeLists.txt"
    ).read_text(encoding="utf-8")
    runtime = common.PINS["aars"]["onnxruntime"]["maven"]
    assert runtime.endswith(f":{common.PINS['onnxruntime']['version']}")
