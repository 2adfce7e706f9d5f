"""The published AARs. A release sets ORT_RUNNER_TEST_REQUIRE_AARS, and then nothing is skipped."""

import os

import pytest

from devtool import bundle, elf, maven, runtimes
from devtool.build import HOST_TARGET
from devtool.common import PINS, DevError
from ort_device import qnn
from ort_device.targets import ANDROID_ABIS

OUT_OF_REACH = ("your Maven repository has no", "Could not transfer")
ELF_MACHINES = {"android-arm64": 183, "android-armv7": 40, "android-x86_64": 62}

pytestmark = pytest.mark.timeout(1200)  # The first of them downloads Maven and the AARs.


def has_provider(library, name):
    """Every build holds every provider's name, but the source paths only of those compiled in."""
    return f"core/providers/{name}/".encode() in library.read_bytes()


def test_source_paths_tell_which_providers_a_build_has():
    assert has_provider(runtimes.webgpu_runtime(), "webgpu")
    assert not has_provider(runtimes.official_runtime(HOST_TARGET) / runtimes.LIBRARY, "webgpu")


@pytest.fixture(scope="module")
def aars():
    try:
        return {name: maven.unpacked_aar(name) for name in PINS["aars"]}
    except DevError as error:
        out_of_reach = any(sign in str(error) for sign in OUT_OF_REACH)
        if os.environ.get("ORT_RUNNER_TEST_REQUIRE_AARS") or not out_of_reach:
            raise
        pytest.skip(str(error))


@pytest.mark.usefixtures("aars")
@pytest.mark.parametrize("target", ANDROID_ABIS)
def test_each_bundle_gets_libraries_for_its_processor(target):
    files = bundle.runtime_files(target)
    for name in (name for name in files if name.endswith(".so")):
        assert files[name].read_bytes()[18] == ELF_MACHINES[target], name
    exported, _ = elf.symbols(files[runtimes.LIBRARY])
    assert {"OrtGetApiBase", "OrtSessionOptionsAppendExecutionProvider_Nnapi"} <= exported
    assert has_provider(files[runtimes.LIBRARY], "xnnpack")


def test_arm64_also_offers_webgpu_and_qnn(aars):
    files = bundle.runtime_files(qnn.TARGET)
    assert has_provider(files[runtimes.LIBRARY], "webgpu")
    assert "CreateEpFactories" in elf.symbols(files[bundle.QNN_PLUGIN])[0]
    fetched = {file.name for file in (aars["qnn-libraries"] / qnn.IN_AAR).iterdir()}
    for name in ("Htp", "HtpPrepare", "System", "HtpV73Stub", "HtpV73Skel"):
        assert f"libQnn{name}.so" in fetched
