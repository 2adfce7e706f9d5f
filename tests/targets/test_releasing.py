"""What the workflows do, against a local git remote and scripted mvn and gh commands."""

import copy
import json
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import run_kit
from devtool import artifacts, bundle, common, kits, package, pinning, portability, release
from devtool.common import DevError
from ort_device import __version__, local
from ort_device.targets import LINUX_MACHINES, TARGETS
from tests.device.rigs.common import write_script

DEV = """
import os, pathlib, sys
with open(pathlib.Path(__file__).parents[1] / "log", "a") as log:
    print(*sys.argv[1:], "aars:" + os.environ["ORT_RUNNER_TEST_REQUIRE_AARS"], file=log)
sys.exit(sys.argv[1] == os.environ.get("FAILING_STEP"))
"""
BUILT_HERE = [target for target in TARGETS if target not in artifacts.NATIVELY_TESTED]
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
    monkeypatch.setattr(kits, "ROOT", clone)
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


@pytest.fixture
def tested_kit(project, tmp_path, monkeypatch):
    """Writes a kit of made-up files, and runs it as if on its own system."""

    def write_packages(targets):
        for name in artifacts.released_names(*targets):
            (bundle.DIST / name).write_text(f"tested {name}")

    def make(target, passes=True):
        def run_tests(*_):
            if not passes:
                raise DevError("pytest failed")

        monkeypatch.setattr(local, "own_target", lambda: target)
        monkeypatch.setattr(run_kit, "_run_tests", run_tests)
        kits.write(target)
        for name in artifacts.released_names(target):
            (bundle.DIST / name).write_text("a later build")
        run_kit.run(kits.folder_of(target), target)

    monkeypatch.setattr(package, "package", write_packages)
    monkeypatch.setattr(portability, "compile_unoptimised", lambda *_: tmp_path)
    return make


def published_names(project):
    return {Path(word).name for word in project.log().partition("gh release create")[2].split()}


def test_a_release_is_checked_on_the_real_aars_and_then_published(project):
    release.release(publish=True)
    *steps, publishing = project.log().split(" aars:1\n")
    assert steps == ["check", "test", "check-targets", f"package {' '.join(BUILT_HERE)}"]
    for part in (*map(artifacts.zip_name, BUILT_HERE), "SHA256SUMS", "ONNX Runtime glibc 2.28"):
        assert part in publishing
    project.git("push", "-q", "origin", f"HEAD:refs/tags/{publishing.split()[3]}")
    with pytest.raises(DevError, match="already released"):
        release.release(publish=True)


def test_only_the_files_that_passed_on_their_own_system_are_released(project, tested_kit):
    tested_kit("macos-arm64")
    tested_kit("windows-arm64")
    (kits.folder_of("windows-arm64") / artifacts.zip_name("windows-arm64")).write_text("another")
    with pytest.raises(DevError, match="pytest failed"):
        tested_kit("windows-x64", passes=False)
    release.release(publish=True)
    listed = (bundle.DIST / artifacts.CHECKSUMS).read_text().split()
    for name in artifacts.released_names("macos-arm64"):
        assert name in published_names(project)
        assert name in listed
        assert (bundle.DIST / name).read_text() == f"tested {name}"
    for target in ("windows-x64", "windows-arm64"):
        assert f"{target} is left out" in project.log()
        assert {*listed, *published_names(project)}.isdisjoint(artifacts.released_names(target))


def test_a_pass_counts_only_for_its_own_commit_and_pins(project, tested_kit, publish_aar):
    tested_kit("windows-x64")
    assert kits.objection_to("windows-x64") is None
    project.git("commit", "--allow-empty", "-qm", "Later")
    assert "other sources" in kits.objection_to("windows-x64")

    # As in the daily workflow: the kits are made with a pin that only the last job commits.
    tested_kit("windows-x64")
    publish_aar("onnxruntime", "1.100.0")
    before = copy.deepcopy(common.PINS)
    pinning.pin("1.100.0")
    assert "other sources" in kits.objection_to("windows-x64")
    tested_kit("macos-arm64")
    project.git("checkout", "pins.json")
    common.PINS.update(before)
    release.update(publish=True)
    assert artifacts.zip_name("macos-arm64") in published_names(project)
    assert artifacts.zip_name("windows-x64") not in published_names(project)


def test_a_kit_is_tested_on_no_other_system(tmp_path):
    with pytest.raises(DevError, match="must be tested on that system; this is Linux"):
        run_kit.run(tmp_path, "windows-x64")


def test_the_workflow_builds_and_tests_each_such_target():
    text = (common.ROOT / ".github/workflows/native.yml").read_text(encoding="utf-8")
    assert f"target: [{', '.join(artifacts.NATIVELY_TESTED)}]" in text
    assert tuple(re.findall(r"\{target: ([\w-]+), runner:", text)) == artifacts.NATIVELY_TESTED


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
