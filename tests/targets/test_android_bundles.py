"""Android bundles, from AARs made here in the documented layout."""

import json
import zipfile

import pytest

from devtool import bundle, package
from devtool.common import DevError
from ort_device.targets import ANDROID_ABIS
from tests.device.rigs.common import write_script

QNN_FILES = {"libonnxruntime_providers_qnn.so", "qnn.json"}


@pytest.fixture
def published(pins, publish_aar, make_ndk):
    make_ndk("28.0.1")
    for name, pin in pins["aars"].items():
        pin["sha256"] = publish_aar(name)


def lay_out(target, folder):
    (folder / "program").write_text("program")
    bundle.lay_out(bundle.bundle_files(target, folder / "program"), folder / target)
    return folder / target


@pytest.mark.usefixtures("published")
@pytest.mark.parametrize(("target", "abi"), ANDROID_ABIS.items())
def test_each_zip_gets_its_own_library_and_only_arm64_gets_qnn(tmp_path, target, abi):
    folder = lay_out(target, tmp_path)
    (folder / "stray-report.json").touch()
    file = package.write_zip(folder, tmp_path)
    with zipfile.ZipFile(file) as archive:
        names = {name.removeprefix(f"{file.stem}/") for name in archive.namelist()}
        library = archive.read(f"{file.stem}/libonnxruntime.so").decode()
        assert json.loads(archive.read(f"{file.stem}/bundle.json"))["target"] == target
    assert library == f"jni/{abi}/libonnxruntime.so"
    expected = {"ort_runner", "libonnxruntime.so", "bundle.json"}
    expected |= QNN_FILES if abi == "arm64-v8a" else set()
    assert {name for name in names if "/" not in name} == expected
    assert {"licenses/ndk-NOTICE.txt", "licenses/onnxruntime-LICENSE.txt"} <= names
    assert ("licenses/qnn-plugin-LICENSE" in names) == (abi == "arm64-v8a")


@pytest.mark.usefixtures("published")
def test_qualcomms_libraries_are_named_for_the_host_tool(tmp_path, pins):
    written = json.loads((lay_out("android-arm64", tmp_path) / "qnn.json").read_text())
    assert written == {**pins["aars"]["qnn-libraries"], "repository": "https://central.invalid/m2"}


def test_a_build_without_checksums_goes_on_and_prints_them(
    pins, publish_aar, make_ndk, tmp_path, monkeypatch, capsys
):
    make_ndk("28.0.1")
    checksums = {name: publish_aar(name) for name in pins["aars"]}
    monkeypatch.setattr(bundle, "DIST", tmp_path / "dist")
    monkeypatch.setattr(bundle, "compile_program", lambda _: write_script(tmp_path / "program", ""))
    folder = bundle.build_dist("android-arm64").parent
    assert json.loads((folder / "qnn.json").read_text())["sha256"] == checksums["qnn-libraries"]
    lines = capsys.readouterr().err.partition("in pins.json:\n")[2].splitlines()
    assert json.loads(f"{{{','.join(lines)}}}") == {
        name: {**pin, "sha256": checksums[name]} for name, pin in pins["aars"].items()
    }


def test_an_aar_that_fails_its_repositorys_checksum_is_not_used(publish_aar, tmp_path):
    publish_aar("onnxruntime")
    (tmp_path / "repository/damaged").touch()
    with pytest.raises(DevError, match="Checksum validation failed"):
        bundle.runtime_files("android-armv7")


def test_a_changed_aar_is_not_used(pins, publish_aar):
    pins["aars"]["onnxruntime"]["sha256"] = publish_aar("onnxruntime")
    publish_aar("onnxruntime", members=["jni/x86_64/libonnxruntime.so"])
    with pytest.raises(DevError, match="it was not used"):
        bundle.runtime_files("android-x86_64")


def test_an_aar_without_the_abi_is_named(pins, publish_aar):
    pins["aars"]["onnxruntime"]["sha256"] = publish_aar("onnxruntime", members=["classes.jar"])
    with pytest.raises(DevError, match=r"has no jni/armeabi-v7a/libonnxruntime\.so"):
        bundle.runtime_files("android-armv7")
