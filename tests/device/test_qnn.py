"""Which libraries a QNN run is given. The libraries are stand-ins that hold their origin."""

import hashlib
import json
import re
import zipfile
from types import SimpleNamespace

import pytest

from devtool.common import ROOT
from ort_device import qnn, targets
from ort_device.bundles import Bundle
from ort_device.errors import DeviceError
from tests.program.conftest import built, runner  # noqa: F401

SHOW = 'echo "$ADSP_LIBRARY_PATH"; cat "${ADSP_LIBRARY_PATH%%;*}"/libQnn* 2>/dev/null; true'
SNAPDRAGON = SimpleNamespace(target="android-arm64", properties={"ro.soc.manufacturer": "QTI"})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_libraries_go_only_with_a_qnn_run(phone, phone_host, tmp_path):
    phone.set_properties({"ro.product.cpu.abilist": "arm64-v8a"})
    phone_host.use_script_as_runner(SHOW)
    own = write(tmp_path / "own", {"libQnnHtp.so": "own"})
    sdk = {
        "lib/aarch64-android/libQnnSystem.so": "android",
        "lib/hexagon-v75/unsigned/libQnnHtpV75Skel.so": "skel ",
        "lib/hexagon-v75/unsigned/libQnnSystem.so": "dsp",
        "lib/x86_64-linux-clang/libQnnHtp.so": "x86",
    }
    phone_host.environment["QNN_SDK_ROOT"] = str(write(tmp_path / "sdk", sdk))

    assert phone_host.run("run", "android", "--info", "--provider", "cpu").stdout == "\n"
    assert not list(phone.work.rglob("libQnn*"))

    path, seen = phone_host.run("run", "android", "--info", "--provider=qnn").stdout.split("\n")
    assert path.startswith("/data/local/tmp/ort_runner/bundles/android-arm64-build-qnn;")
    assert seen == "skel android"

    overridden = phone_host.run("run", "android", "--info", "--provider", "qnn", "--qnn-libs", own)
    assert overridden.stdout.endswith("\nown")

    wrong = phone_host.run("run", "android", "--info", "--provider", "qnn", "--qnn-libs", ".")
    assert wrong.returncode == 2
    assert "holds no libQnn" in wrong.stderr


@pytest.fixture
def pinned(web, tmp_path, monkeypatch):
    """A bundle whose qnn.json names an archive in a mock Maven repository."""
    monkeypatch.setenv("ORT_DEVICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("QNN_SDK_ROOT", "ORT_DEVICE_MAVEN_URL"):
        monkeypatch.delenv(name, raising=False)
    aar = web.folder / "org/example/dsp-runtime/1.2/dsp-runtime-1.2.aar"
    aar.parent.mkdir(parents=True)
    with zipfile.ZipFile(aar, "w") as archive:
        archive.writestr("jni/arm64-v8a/libQnnHtp.so", "maven")
        archive.writestr("classes.jar", "")

    def bundle(**changes):
        pin = {
            "maven": "org.example:dsp-runtime:1.2",
            "sha256": hashlib.sha256(aar.read_bytes()).hexdigest(),
            "repository": web.url,
            **changes,
        }
        return Bundle(write(tmp_path / "bundle", {"qnn.json": json.dumps(pin)}), "build", "")

    return bundle


def test_first_use_downloads_once(pinned, web, monkeypatch):
    monkeypatch.setenv("ORT_DEVICE_MAVEN_URL", web.url)
    for _ in range(2):
        found = qnn.libraries(SNAPDRAGON, pinned(repository=f"{web.url}/overridden"), None)
        assert {name: file.read_text() for name, file in found.items()} == {"libQnnHtp.so": "maven"}
    assert len(web.requests) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sha256": "0" * 64}, "SHA-256"),
        ({"sha256": None}, 'needs "maven"'),
        ({"maven": "org.example:dsp-runtime:9"}, "404"),
        ({"repository": None}, "ORT_DEVICE_MAVEN_URL"),
    ],
)
def test_nothing_unverified_is_kept(pinned, tmp_path, changes, message):
    with pytest.raises(DeviceError, match=message):
        qnn.libraries(SNAPDRAGON, pinned(**changes), None)
    assert not list(tmp_path.rglob("libQnn*"))


def test_nothing_is_downloaded_for_another_makers_chip(pinned, web):
    tensor = SimpleNamespace(target="android-arm64", properties={"ro.soc.manufacturer": "Google"})
    assert qnn.libraries(tensor, pinned(), None) == {}
    assert web.requests == []


def phones():
    """Published phones, odd makers' names, and each chip name that either side knows."""
    source = (ROOT / "src/core/android.cpp").read_text()
    prefixes = set(re.findall(r'\{"([a-z0-9]+)", "[A-Z]\w+"\}', source))
    assert prefixes == set(targets.OTHER_SOCS)
    yield from json.loads((ROOT / "tests/program/phones.json").read_text()).values()
    yield from ({"ro.board.platform": f"{name}1"} for name in [*prefixes, "kona"])
    for maker in ("Qualcomm", "Qualcomm Technologies, Inc", "Rockchip", "unknown"):
        yield {"ro.soc.manufacturer": maker}
    yield {"ro.soc.manufacturer": "Acme", "ro.hardware": "qcom"}


def test_the_program_and_the_host_tool_know_the_same_snapdragons(runner, built):  # noqa: F811
    usual = {**runner.environment, "LD_PRELOAD": str(built / "libandroid_properties.so")}
    for properties in phones():
        runner.environment = {**usual, "ro.build.version.sdk": "34", **properties}
        refused = "not a Snapdragon" in runner("--info").out
        assert targets.may_be_snapdragon(properties) != refused, properties
