import os
import sys
import sysconfig
from pathlib import Path

import pytest

from ort_device.targets import library_name
from tests.program.runner import PROGRAM, TARGET, Runner


def setting(name):
    if name not in os.environ:
        pytest.fail(f"{name} is not set; run these tests with ./dev test", pytrace=False)
    return Path(os.environ[name]).absolute()


@pytest.fixture
def runner(tmp_path, monkeypatch):
    """Also makes tmp_path the working directory, so tests can use plain file names."""
    monkeypatch.chdir(tmp_path)
    runner = Runner(tmp_path)
    # This Python has the libraries that prepare data, and each test has a cache of its own.
    runner.environment["ORT_RUNNER_HELPER_PYTHON"] = sys.executable
    runner.environment["ORT_DATA_CACHE"] = str(tmp_path / "cache")
    yield runner
    runner.kill_leftovers()


@pytest.fixture
def built():
    """The folder with the libraries from tests/libraries/."""
    return setting("ORT_RUNNER_TEST_BUILD") / "tests"


@pytest.fixture
def fault_ops(built):
    return ("--custom-ops", built / f"libfault_ops{Path(library_name(TARGET)).suffix}")


@pytest.fixture
def oldest_runtime():
    return setting("ORT_RUNNER_TEST_OLDEST_RUNTIME")


@pytest.fixture(params=["pinned", "oldest"])
def each_runtime(request, oldest_runtime):
    return () if request.param == "pinned" else ("--ort-dylib", oldest_runtime)


@pytest.fixture
def oldest_tract():
    return setting("ORT_RUNNER_TEST_OLDEST_TRACT")


@pytest.fixture
def webgpu_runtime():
    return setting("ORT_RUNNER_TEST_WEBGPU_RUNTIME")


@pytest.fixture
def software_vulkan(runner):
    prefix = setting("ORT_RUNNER_TEST_VULKAN")
    runner.environment |= {
        "VK_ICD_FILENAMES": str(prefix / "share/vulkan/icd.d/lvp_icd.x86_64.json"),
        "LD_LIBRARY_PATH": str(prefix / "lib"),
        "XDG_RUNTIME_DIR": str(runner.folder),
        "MESA_SHADER_CACHE_DISABLE": "true",
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
    }


@pytest.fixture
def spied_runtime(runner, built):
    """The pinned runtime behind tests/libraries/spy_runtime.cpp."""
    runner.environment["SPIED_RUNTIME"] = str(PROGRAM.with_name("libonnxruntime.so"))
    return ("--ort-dylib", built / "libspy_runtime.so")


@pytest.fixture
def pip_plugins(runner):
    """As the `ort_runner` that pip installs starts the program."""
    runner.environment["ORT_RUNNER_PLUGIN_PATH"] = sysconfig.get_path("platlib")


@pytest.fixture
def openvino():
    return ("--provider", "openvino", "--ort-dylib", setting("ORT_RUNNER_TEST_OPENVINO_RUNTIME"))
