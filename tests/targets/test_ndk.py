import io
import shutil

import pytest

from devtool import build, cross, ndk
from devtool.common import PINS, ROOT, DevError

PINNED = PINS["ndk"]["version"]
SDKMANAGER = """
import os, shutil, sys
place = os.path.join(os.environ["ANDROID_HOME"], *sys.argv[1].split(";"))
shutil.move(os.environ["ON_OFFER"], place)
"""


def test_a_named_ndk_comes_first_then_the_pinned_then_the_newest(make_ndk, tmp_path, monkeypatch):
    make_ndk("28.0.1")
    assert make_ndk("100.0.1") == ndk.find_ndk()
    assert make_ndk(PINNED) == ndk.find_ndk()
    monkeypatch.setenv("ANDROID_NDK_HOME", str(make_ndk("29.0.1", tmp_path / "my ndk")))
    assert ndk.find_ndk() == tmp_path / "my ndk"


@pytest.mark.parametrize("answer", [None, "\n", "y\n"])
def test_the_download_needs_a_yes(make_ndk, tmp_path, monkeypatch, answer):
    make_ndk("26.1.1")
    (tmp_path / "sdkmanager.py").write_text(SDKMANAGER)
    monkeypatch.setenv("ON_OFFER", str(make_ndk(PINNED, tmp_path / "on offer")))
    monkeypatch.setattr(ndk, "pip_package", lambda *_: tmp_path)
    keyboard = io.StringIO(answer or "y\n")
    keyboard.isatty = lambda: answer is not None
    monkeypatch.setattr("sys.stdin", keyboard)
    if answer == "y\n":
        assert (ndk.find_ndk() / ndk.TOOLCHAIN_FILE).is_file()
    else:
        with pytest.raises(DevError, match=r"26\.1\.1 is r26\. Set ANDROID_NDK_HOME"):
            ndk.find_ndk()


def test_what_the_ndks_toolchain_file_is_told(make_ndk, tmp_path, monkeypatch):
    told = "${ANDROID_ABI} ${ANDROID_PLATFORM} ${ANDROID_STL} ${CMAKE_EXE_LINKER_FLAGS_RELEASE}"
    make_ndk(PINNED, None, f'file(WRITE "{tmp_path}/told" "{told}")\nmessage(FATAL_ERROR stop)')
    shutil.copy(ROOT / "CMakePresets.json", tmp_path)
    monkeypatch.setattr(build, "ROOT", tmp_path)
    with pytest.raises(DevError, match="cmake failed"):
        cross.compile_program("android-armv7")
    expected = "armeabi-v7a android-24 c++_static -Wl,-z,max-page-size=16384"
    assert (tmp_path / "told").read_text() == expected
