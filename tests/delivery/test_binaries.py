"""The checks on built files must be able to fail."""

import subprocess

import pytest

from devtool import elf
from devtool.build import gcc
from devtool.common import DevError
from devtool.portability import missing_from_api_24


@pytest.fixture
def compiled(tmp_path):
    def compile_(source, *flags):
        command = [gcc(), "-x", "c++", "-", "-o", tmp_path / "out", *flags]
        subprocess.run(command, input=source, text=True, check=True)
        return tmp_path / "out"

    return compile_


def test_imports_that_api_24_lacks_are_found(compiled):
    lacking = ["getrandom", "malloc_trim", "mallopt", "posix_spawn"]
    names = [*lacking, "fork", "inflate"]
    declarations = "".join(f'extern "C" void {name}();' for name in names)
    calls = "".join(f"{name}();" for name in names)
    assert missing_from_api_24(compiled(f"{declarations} void f() {{{calls}}}", "-c")) == lacking


def test_a_linux_program_may_need_neither_libstdcxx_nor_a_new_glibc(compiled, monkeypatch):
    source = "int main() { throw 1; }"
    with pytest.raises(DevError, match=r"needs libstdc\+\+"):
        elf.verify_linux(compiled(source))
    program = compiled(source, "-static-libstdc++", "-static-libgcc")
    elf.verify_linux(program)
    monkeypatch.setattr(elf, "NEWEST_GLIBC", "2.2")
    with pytest.raises(DevError, match="needs glibc"):
        elf.verify_linux(program)


def test_an_android_program_needs_16_kib_pages(compiled):
    flags = ("-shared", "-nostdlib")
    elf.verify_android(compiled("void f() {}", *flags, "-Wl,-z,max-page-size=16384"))
    with pytest.raises(DevError, match="16 KiB"):
        elf.verify_android(compiled("void f() {}", *flags, "-Wl,-z,max-page-size=4096"))
