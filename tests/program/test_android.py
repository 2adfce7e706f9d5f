"""The Linux build, shown the system properties that have been published for some phones."""

import json
import os
import shutil
import subprocess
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
    assert (allowed.out + allowed.err).count("EMULATED") == 1


@pytest.mark.parametrize("command", [("compare", "--vary", "threads=1,2"), ("tune",)])
def test_emulation_stands_above_a_comparisons_table(runner, pose_as, command):
    pose_as("Emulator")
    flags = (*command, models.relu(), "--allow-emulation", "--time-budget", 1)
    apart = runner(*flags)
    assert apart.out.index("EMULATED") < apart.out.index("verdict")
    assert apart.warnings["emulated"] in apart.err
    assert runner(*flags, stderr=subprocess.STDOUT).out.count("EMULATED") == 1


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
    runner.environment["ro.soc.manufacturer"] = ""
    assert "Android sets from version 12 on" in qnn_error()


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


@pytest.mark.parametrize("drivers", ["2", ""])
def test_nnapi_is_refused_where_only_the_cpu_could_run_it(
    runner, pose_as, built, spied_runtime, drivers
):
    Path("libneuralnetworks.so").symlink_to(built / "libspy_runtime.so")
    pose_as("Pixel 8 Pro", LD_LIBRARY_PATH=str(runner.folder), NNAPI_DEVICE_TYPES=drivers)
    nnapi = (models.relu(), "--provider", "nnapi", *spied_runtime)
    refused = runner(*nnapi, code=1).err
    assert "no NNAPI driver for an accelerator" in refused
    assert "nnapi flags" not in refused
    assert "nnapi flags 0" in runner(*nnapi, "--provider-option", "cpu_disabled=0", code=1).err
    runner.environment["NNAPI_DEVICE_TYPES"] = f"{drivers}4"
    assert "nnapi flags 4" in runner(*nnapi, code=1).err


def test_a_partial_nnapi_driver_gets_its_cure(runner, pose_as, spied_runtime):
    failure = "The model cannot run using the current set of target devices, [Name: [vendor]]"
    pose_as("Pixel 8 Pro", LOAD_FAILURE=failure)
    error = runner(models.relu(), "--provider", "nnapi", *spied_runtime, code=1).err
    assert "--provider-option cpu_disabled=0" in error


@pytest.mark.parametrize(("flags", "spins"), [((), 0), (("--intra-op-spinning", "on"), 1)])
def test_the_runtimes_threads_leave_the_cores_to_xnnpacks(
    runner, pose_as, spied_runtime, flags, spins
):
    pose_as("Pixel 8 Pro")
    result = runner(models.relu(), "--provider", "xnnpack", *spied_runtime, *flags, code=1)
    given = [line for line in result.report["runtime_log"] if "intra_op.allow_spinning" in line]
    assert given[1:] == [f"session.intra_op.allow_spinning={spins}"]  # after the one-node model's
    assert result.report["config"]["intra_op_spinning"] is bool(spins)


@pytest.mark.parametrize(
    ("api", "trim"), [("34", ["-101 0"]), ("28", ["-101 0", "-100 0", "-100 1"])]
)
def test_the_allocator_is_set_as_in_an_app(runner, pose_as, api, trim):
    pose_as("Pixel 8 Pro", SHOW_MALLOPT="1", **{"ro.build.version.sdk": api})
    result = runner(models.relu(), "--log-severity", "warning")
    calls = [line.partition("mallopt ")[2] for line in result.err.splitlines() if "mallopt" in line]
    assert calls[0] == "-100 1"
    assert calls[1:] == trim * 11  # twice for each of five readings, and before the extra call
    assert "heap_not_returned" not in result.warnings


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one of two CPUs has to be parked")
def test_a_parked_core_can_be_chosen(runner, pose_as):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    pose_as("Galaxy S23 Ultra", PARKED_CPU=str(cpus[1]))
    report = runner(models.relu(), "--cpus", ",".join(map(str, cpus))).report
    assert report["conditions"]["affinity"] == cpus


def test_tract_opens_no_descriptor_by_name(runner, pose_as, oldest_tract):
    pose_as("Pixel 8 Pro", TMPDIR=str(runner.folder))
    for library in ((), ("--tract-dylib", oldest_tract)):
        assert runner(models.relu(), "--engine", "tract", *library).report["status"] == "ok"
    assert {path.name for path in Path().iterdir()} == {"model.onnx", "reports"}
