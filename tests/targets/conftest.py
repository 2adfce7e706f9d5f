import copy
import os
import zipfile

import pytest

from devtool import maven, ndk, toolchain
from devtool.common import PINS
from tests.device.rigs.common import write_script

ABIS = ("arm64-v8a", "armeabi-v7a", "x86", "x86_64")
AAR_MEMBERS = {
    "onnxruntime": [
        "headers/onnxruntime_c_api.h",
        *(f"jni/{abi}/libonnxruntime{kind}.so" for abi in ABIS for kind in ("", "4j_jni")),
    ],
    "qnn-plugin": ["jni/arm64-v8a/libonnxruntime_providers_qnn.so", "META-INF/LICENSE"],
    "qnn-libraries": ["jni/arm64-v8a/libQnnHtp.so", "LICENSE.pdf"],
}
# Answers as Maven 3.8 was seen to.
MVN = """
for word; do case $word in
  -Dartifact=*) IFS=: read -r group artifact version _ <<END
${word#*=}
END
    ;;
  --strict-checksums) strict=1 ;;
  -DoutputDirectory=*) folder=${word#*=} ;;
  -Doutput=*) echo '<repositories><repository><id>central</id><url>https://central.invalid/m2</url>
    </repository></repositories>' > "${word#*=}"; exit ;;
esac; done
[ -d "$REPOSITORY" ] || { echo "Could not transfer artifact $group:$artifact"; exit 1; }
if [ "$strict" ] && [ -e "$REPOSITORY/damaged" ]; then
  echo "Could not transfer artifact $group:$artifact: Checksum validation failed"; exit 1
fi
cp "$REPOSITORY/$artifact-$version.aar" "$folder" 2> /dev/null && exit
echo "Could not find artifact $group:$artifact:aar:$version in central"; exit 1
"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A folder at the front of PATH."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "bin"


@pytest.fixture
def pins():
    """The loaded pins, without AAR checksums, for the test to change."""
    original = copy.deepcopy(PINS)
    for pin in PINS["aars"].values():
        pin.pop("sha256", None)
    yield PINS
    PINS.update(original)


@pytest.fixture
def private_toolchain(tmp_path, monkeypatch):
    """Keeps stand-in AARs and NDKs out of the real .toolchain/."""

    def install_once(name, _, install):
        folder = tmp_path / "toolchain" / name
        if not folder.exists():
            folder.mkdir(parents=True)
            install(folder)
        return folder

    monkeypatch.setattr(maven, "install_once", install_once)
    monkeypatch.setattr(ndk, "install_once", install_once)
    monkeypatch.setattr(ndk, "TOOLCHAIN", tmp_path / "toolchain")


@pytest.fixture
def publish_aar(tmp_path, programs, monkeypatch, pins, private_toolchain):
    """Puts an AAR where a scripted mvn finds it. Each member holds its own name."""
    repository = tmp_path / "repository"
    repository.mkdir()
    monkeypatch.setenv("REPOSITORY", str(repository))
    write_script(programs / "mvn", MVN)

    def publish(name, version=None, members=None):
        _, artifact, pinned = pins["aars"][name]["maven"].split(":")
        file = repository / f"{artifact}-{version or pinned}.aar"
        with zipfile.ZipFile(file, "w") as archive:
            for member in members or AAR_MEMBERS[name]:
                archive.writestr(member, member)
        return toolchain.sha256_of(file)

    return publish


@pytest.fixture
def make_ndk(tmp_path, monkeypatch, private_toolchain):
    """Hides this machine's NDKs. The SDK's usual place is then tmp_path/Android/Sdk."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(("ANDROID_", "ORT_RUNNER_ACCEPT")):
            monkeypatch.delenv(name)

    def make(version, folder=None, toolchain_text=""):
        folder = folder or tmp_path / "Android/Sdk/ndk" / version
        (folder / ndk.TOOLCHAIN_FILE).parent.mkdir(parents=True)
        (folder / ndk.TOOLCHAIN_FILE).write_text(toolchain_text)
        (folder / "source.properties").write_text(f"Pkg.Desc = NDK\nPkg.Revision = {version}\n")
        (folder / "NOTICE.toolchain").write_text("libc++")
        return folder

    return make
