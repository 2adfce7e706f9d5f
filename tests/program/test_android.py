"""The Linux build, shown the system properties that have been published for some phones."""

import json
import shutil
from pathlib import Path

import onnxruntime_ep_webgpu
import pytest

from tests.program import models
from tests.program.runner import PROGRAM

PHONES = json.loads(Path(__file__).with_name("phones.json").read_text())
HTP = ["libQnnHtp.so", "libQnnHtpPrepare.so", "libQnnSystem.so"]


@pytest.fixture
def pose_as(runner, built):
    def pose(phone, **changes):
        preload = {"LD_PRELOAD": str(built / "libandroid_properties.so")}
        runner.environment |= {**preload, **PHONES[phone], **changes}

    return pose


@pytest.fixture
def qnn_error(runner):
    """From a bundle with a plugin in QNN's place, which loads but offers no QNN device."""
    Path("bundle").mkdir()
    runner.program = shutil.copy(PROGRAM, runner.folder / "bundle")
    Path("bundle/libonnxruntime.so").symlink_to(PROGRAM.with_name("libonnxruntime.so"))
    plugin = onnxruntime_ep_webgpu.get_library_path()
    Path("bundle/libonnxruntime_providers_qnn.so").symlink_to(plugin)
    return lambda: runner(models.relu(), "--provider", "qnn", code=1).report["error"]["message"]


def test_the_report_describes_the_phone(runner, pose_as):
    on_linux = runner(models.relu())
    assert on_linux.report["system"]["android_properties"] == {}
    assert "android_shell" not in on_linux.warnings
    pose_as("Galaxy S23 Ultra", **{"ro.serialno": "private"})
    result = runner(models.relu())
    system = result.report["system"]
    assert (system["device"], system["os"]) == ("samsung SM-S918U", "Android 16, API 36")
    assert system["cpu"].startswith("QTI SM8550")
    assert system["android_properties"] == PHONES["Galaxy S23 Ultra"]
    assert system["emulated"] is False
    assert "android_shell" in result.warnings


def test_an_emulator_is_timed_only_on_request_and_then_marked(runner, pose_as):
    pose_as("Emulator")
    refused = runner(models.relu(), code=1)
    assert "Android emulator" in refused.err
    assert "--allow-emulation" in refused.err
    assert (refused.out, refused.saved) == ("", [])
    assert "EMULATED" in runner("--info").out

    allowed = runner(models.relu(), "--allow-emulation")
    assert allowed.out.index("EMULATED") < allowed.out.index("p50")
    assert allowed.report["system"]["emulated"] is True
    assert "Android emulator" in allowed.warnings["emulated"]


def test_qnn_is_not_in_this_build(runner, pose_as):
    pose_as("Galaxy S23 Ultra")
    error = runner(models.relu(), "--provider", "qnn", code=1).err
    assert "not in this build" in error
    assert "android-arm64" in error


@pytest.mark.parametrize(
    ("phone", "soc", "advice"),
    [
        ("Pixel 8 Pro", "Google Tensor G3", "On Tensor, try --provider nnapi"),
        ("Galaxy A15", "Mediatek MT6835", "On MediaTek, try --provider nnapi"),
        ("Galaxy S24", "exynos2400", "--provider xnnpack"),
    ],
)
def test_qnn_needs_a_snapdragon(pose_as, qnn_error, phone, soc, advice):
    pose_as(phone)
    error = qnn_error()
    assert f"not a Snapdragon: this device reports the SoC {soc}\n" in error
    assert advice in error


def test_qnn_names_each_missing_library(runner, pose_as, qnn_error):
    pose_as("Galaxy A36", LD_LIBRARY_PATH=str(runner.folder))
    assert f"is missing: {', '.join(HTP)}\n" in qnn_error()
    for name in (*HTP, "libQnnHtpV73Stub.so", "libQnnHtpV73Skel.so"):
        Path(name).touch()
    pose_as("Galaxy S23 Ultra")
    assert "is missing: libQnnHtpV73Skel.so\n" in qnn_error()
    runner.environment["ADSP_LIBRARY_PATH"] = f"/dsp;{runner.folder}"
    assert "libonnxruntime_providers_qnn.so' was loaded" in qnn_error()


@pytest.mark.parametrize(
    ("provider", "fixed"), [("qnn", {"n": 3}), ("nnapi", {"n": 3}), ("xnnpack", {})]
)
def test_axes_are_fixed_for_providers_that_need_it(runner, provider, fixed):
    model = models.identity(models.value("x", ["n", 2]))
    report = runner(model, "--provider", provider, "--dim", "n=3", code=1).report
    assert report["config"]["effective"]["fixed_dims"] == fixed


@pytest.mark.parametrize(
    ("api", "flags", "warns"),
    [("29", (), False), ("28", (), True), ("34", ("--provider-option", "cpu_disabled=0"), True)],
)
def test_nnapi_reference_is_never_silent(runner, pose_as, api, flags, warns):
    pose_as("Pixel 8 Pro", **{"ro.build.version.sdk": api})
    result = runner(models.relu(), "--provider", "nnapi", *flags, code=1)
    assert ("nnapi_reference" in result.warnings) == warns
