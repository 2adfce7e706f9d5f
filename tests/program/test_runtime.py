"""Finding the runtime, and using its providers."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime_ep_webgpu
import pytest

from tests.program import models
from tests.program.loops import decoders
from tests.program.runner import PROGRAM, ROOT

PINNED = json.loads((ROOT / "pins.json").read_text())["onnxruntime"]["version"]


def test_a_copied_folder_works_through_a_link(runner):
    shutil.copytree(PROGRAM.parent, "else where")
    Path("bin").mkdir()
    runner.program = runner.folder / "bin/bench"
    runner.program.symlink_to("../else where/ort_runner")
    library = runner.folder / "else where/libonnxruntime.so"
    runtime = runner(models.relu()).report["system"]["runtime"]
    assert (runtime["version"], runtime["path"]) == (PINNED, str(library))

    library.unlink()
    result = runner(models.relu(), code=1)
    assert f"'{library}' (looked for beside the program) does not exist" in result.err
    assert result.report["error"]["phase"] == "runtime"
    assert runner("--version").out.startswith("ort_runner ")
    assert "x: shape" in runner(models.relu(), "--list-io").out


def test_reports_go_beside_the_program_when_the_working_directory_is_read_only(runner):
    shutil.copytree(PROGRAM.parent, "copy")
    runner.program = runner.folder / "copy/ort_runner"
    (saved,) = runner(models.relu().resolve(), cwd="/proc").saved
    assert saved.parent == runner.folder / "copy/reports"


def test_versions(runner, oldest_runtime):
    assert f"ONNX Runtime {PINNED}" in runner("-V").out
    assert "ONNX Runtime 1.15.1" in runner("--version", "--ort-dylib", oldest_runtime).out
    layout = ("--graph-optimization-level", "layout")
    runner(models.relu(), *layout)
    assert (
        "needs ONNX Runtime 1.23"
        in runner("model.onnx", *layout, "--ort-dylib", oldest_runtime, code=1).err
    )


def test_an_unusable_library_says_which_kind(runner, built):
    def problem(library):
        result = runner(models.relu(), "--ort-dylib", library, code=1)
        assert Path(library).name in result.err
        return result.err

    assert "too old: version 1.14.1" in problem(built / "libold_runtime.so")
    assert "not ONNX Runtime" in problem(built / "libfault_ops.so")
    assert "not an ELF file" in problem("model.onnx")
    header = bytearray((built / "libold_runtime.so").read_bytes())
    header[18] = 183
    Path("arm.so").write_bytes(header)
    assert "built for aarch64, and this program for x86-64" in problem("arm.so")


def test_telemetry_is_off_whatever_the_caller_set(runner, fault_ops):
    runner.environment["ORT_DISABLE_TELEMETRY"] = "0"
    assert "telemetry off: 1" in runner(models.fault("environment", 0), *fault_ops).err


def statuses(runner, *flags):
    info = json.loads(runner("--info", "--output-format", "json", *flags).out)
    return {p["name"]: p["available"] or p["reason"] for p in info["providers"]}


def test_info(runner, each_runtime):
    found = statuses(runner, *each_runtime)
    assert found.pop("cpu") is True
    assert " ".join(found) == "xnnpack nnapi webgpu qnn cuda tensorrt openvino coreml"
    assert all("not in this build" in reason for reason in found.values())
    assert "  cpu          available\n" in runner("--info", *each_runtime).out


@pytest.mark.usefixtures("software_vulkan")
def test_info_tries_a_provider_rather_than_believe_the_list(runner, webgpu_runtime):
    found = statuses(runner, "--ort-dylib", webgpu_runtime)
    assert found["webgpu"] is True
    assert "libonnxruntime_providers" in found["cuda"]
    runner.environment["VK_ICD_FILENAMES"] = "none"
    assert "adapter" in statuses(runner, "--ort-dylib", webgpu_runtime)["webgpu"]


@pytest.mark.parametrize(
    ("flags", "units", "caveat"),
    [
        ((), "ALL", "may have run on the CPU"),
        (("--provider-option", "MLComputeUnits=CPUOnly"), "CPUOnly", "runs this on the CPU"),
    ],
)
def test_core_ml_gets_its_units_and_a_caveat(runner, spied_runtime, flags, units, caveat):
    runner.environment["CLAIM_PROVIDERS"] = "1"
    result = runner(models.relu(), "--provider", "coreml", *spied_runtime, *flags, code=1)
    assert f"CoreML MLComputeUnits={units}" in result.report["runtime_log"]
    assert caveat in result.warnings["coreml_units"]
    assert "took 0 of 1 nodes" in result.err


@pytest.mark.parametrize("provider", ["xnnpack", "nnapi", "qnn", "cuda", "coreml"])
def test_an_unavailable_provider_never_falls_back(runner, provider):
    result = runner(models.relu(), "--provider", provider, code=1)
    assert f"{provider} is unavailable: not in this build" in result.err
    assert result.report["latency"]["samples_ms"] == []


@pytest.fixture(params=["built in", "plugin"])
def webgpu(request, webgpu_runtime, software_vulkan):
    if request.param == "built in":
        return ("--provider", "webgpu", "--ort-dylib", webgpu_runtime)
    return ("--provider", "webgpu", "--provider-library", onnxruntime_ep_webgpu.get_library_path())


def chain(*operators):
    names = ["x", *(f"h{i}" for i in range(1, len(operators))), "y"]
    nodes = [models.node(op, [names[i]], [names[i + 1]]) for i, op in enumerate(operators)]
    return models.save(nodes, [models.value("x", [4, 4])], [models.value("y", None)])


def test_a_provider_that_takes_everything(runner, webgpu):
    result = runner(chain("Relu"), *webgpu, "--provider-option", "validationMode=basic")
    assert [(p["provider"], p["nodes"]) for p in result.report["placement"]] == [("webgpu", 1)]
    assert result.report["config"]["effective"]["provider_options"] == {"validationMode": "basic"}
    assert "figures are incomplete" in result.out


def test_a_provider_runs_a_model_of_several_files(runner, webgpu):
    np.save("prompt.npy", [[3, 41, 17]])
    given = ("--input", "input_ids=prompt.npy", "--new-tokens", 4, "--iterations", 1)
    result = runner(decoders.with_embedding("net"), "--generate", *given, *webgpu)
    assert len(result.report["stages"]) == 2
    assert result.report["generation"]["tokens"] == decoders.greedy([3, 41, 17], 4)


def test_a_provider_that_takes_part(runner, webgpu):
    result = runner(chain("Relu", "Det"), *webgpu)
    placement = {p["provider"]: (p["nodes"], p["operators"]) for p in result.report["placement"]}
    assert placement == {"webgpu": (1, {"Relu": 1}), "cpu": (1, {"Det": 1})}
    assert "1 node on webgpu" in result.out
    assert "Left on the CPU: Det" in result.out


def test_a_provider_that_takes_nothing(runner, webgpu):
    result = runner(chain("Det"), *webgpu, code=1)
    assert "took 0 of 1 nodes" in result.err
    assert result.report["latency"]["p50_ms"] is None


def test_a_provider_that_fails_to_start(runner, webgpu):
    assert (
        "nonsense"
        in runner(
            chain("Relu"), *webgpu, "--provider-option", "preferredLayout=nonsense", code=1
        ).err
    )
    runner.environment["VK_ICD_FILENAMES"] = "none"
    assert "webgpu" in runner(chain("Relu"), *webgpu, code=1).report["error"]["message"].lower()


@pytest.mark.usefixtures("software_vulkan")
def test_a_plugin_is_found_where_the_error_says_to_install_it(runner):
    shutil.copytree(PROGRAM.parent, "a bundle")
    runner.program = runner.folder / "a bundle/ort_runner"
    error = runner(chain("Relu"), "--provider", "webgpu", code=1).report["error"]["message"]
    command = shlex.split(error.splitlines()[1].partition(": ")[2])
    assert command[:3] == ["pip", "install", "onnxruntime-ep-webgpu"]
    package = Path(onnxruntime_ep_webgpu.__file__).parent
    Path(command[command.index("--target") + 1], package.name).symlink_to(package)
    assert (
        runner("model.onnx", "--provider", "webgpu").report["placement"][0]["provider"] == "webgpu"
    )


@pytest.mark.usefixtures("software_vulkan")
def test_the_python_engine_finds_its_own_interpreters_plugin(runner):
    flags = ("--provider", "webgpu", "--engine", "python", "--python", sys.executable)
    placement = runner(chain("Relu", "Det"), *flags).report["placement"]
    assert {part["provider"]: part["nodes"] for part in placement} == {"webgpu": 1, "cpu": 1}


def test_openvino_in_its_own_build(runner, openvino):
    cases = ("--case", "", "--case", shlex.join(map(str, openvino)))
    report = runner("compare", models.matmul(), *cases, "--repeat", 1).report
    assert report["cases"][1]["placement"] == [
        {"provider": "openvino", "nodes": 1, "operators": None}
    ]
    assert report["cases"][1]["outputs_match"] is True


@pytest.mark.usefixtures("software_vulkan", "pip_plugins")
@pytest.mark.parametrize("provider", ["cpu", "webgpu", "qnn"])
def test_nothing_is_logged_in_a_timed_inference(runner, spied_runtime, provider):
    flags = (*spied_runtime, "--provider", provider, "--allow-emulation", "--iterations", 2)
    model = models.quantised_convs() if provider == "qnn" else chain("Relu", "Abs")
    result = runner(model, *flags)
    assert result.report["placement"]
    assert "logged in an inference" not in result.err
    assert "logged in an inference" in runner(model, *flags, "--log-severity", "verbose").err


def test_nothing_is_logged_when_sizes_follow_the_data(runner, spied_runtime):
    steps = [("NonZero", "x", "a"), ("Abs", "a", "b"), ("Neg", "b", "y")]
    nodes = [models.node(operator, [source], [target]) for operator, source, target in steps]
    model = models.save(nodes, [models.value("x", [512])], [models.value("y", None, 7)])
    for count in (500, 10):
        np.savez(f"{count}.npz", x=(np.arange(512) < count).astype(np.float32))
    result = runner(model, *spied_runtime, "--inputs", "500.npz", "--inputs", "10.npz")
    assert "logged in an inference" not in result.err
    assert result.report["placement"] == [{"provider": "cpu", "nodes": 3, "operators": None}]
