"""Zips, pip and just, each used from outside the checkout. All reuse the checkout's build."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from devtool import bundle, package
from devtool.common import PINS, ROOT
from devtool.portability import EMULATED_DIST
from devtool.toolchain import environment
from tests.device.conftest import web  # noqa: F401
from tests.program import models

BUILD = bundle.DIST / "linux-x64"
MODEL = "a model's $name.onnx"
AS_JSON = (MODEL, "--output-format", "json")
FROM_PYTHON = """
import importlib.resources, sys, ort_runner
print((importlib.resources.files("ort_runner") / "py.typed").is_file())
for target in (None, "linux-x64"):
    result = ort_runner.measure(sys.argv[1], target=target, max_p50="1s")
    print(result.system.runtime.path.startswith(sys.prefix) and "<iframe" in result._repr_html_())
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models.matmul(path=MODEL)
    usual = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "ORT_DEVICE"))}
    usual["ORT_DEVICE_CACHE"] = str(tmp_path / "cache")

    def run_(*command, code=0, **settings):
        done = subprocess.run(command, env=usual | settings, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout if code == 0 else done.stderr

    return run_


@pytest.fixture
def install(run, tmp_path):
    """Installs into a fresh environment, and returns its folder of commands."""

    def install_(what, **settings):
        run(sys.executable, "-m", "venv", "--without-pip", "venv")
        run(sys.executable, "-m", "pip", "--python", "venv", "install", what, **settings)
        return tmp_path / "venv/bin"

    return install_


@pytest.fixture
def released(web):  # noqa: F811
    folder = web.folder / "releases/latest/download"
    folder.mkdir(parents=True)
    return package.write_zip(BUILD, folder), web.url


@pytest.fixture
def clone(run, tmp_path):
    """The working tree, committed in a repository that seems to come from GitHub."""
    git = ("git", "-C", tmp_path / "clone", "-c", "user.name=t", "-c", "user.email=t@t.invalid")
    run("git", "init", "clone")
    run(*git, "--work-tree", ROOT, "add", "--all")
    run(*git, "commit", "-m", "Copy")
    run(*git, "checkout", "--", ".")
    run(*git, "remote", "add", "origin", "git@github.com:owner/fork.git")
    return tmp_path / "clone"


def system_of(output):
    report = json.loads(output)
    assert report["status"] == "ok"
    return report["system"]


def assert_both_commands_work(run, commands):
    for command in (("ort_runner",), ("ort_device", "run", "linux-x64")):
        system = system_of(run(*command, *AS_JSON, PATH=str(commands)))
        assert system["runtime"]["path"].startswith(str(commands.parent))
    assert "no flag --bogus" in run(commands / "ort_runner", "--bogus", code=2)
    assert run(commands / "python", "-c", FROM_PYTHON, MODEL) == "True\nTrue\nTrue\n"


def test_unzip_and_run(run, released):
    file, _ = released
    subprocess.run(["sha256sum", "--check", "SHA256SUMS"], cwd=file.parent, check=True)
    run(environment("build") / "bin/cmake", "-E", "tar", "xf", file)
    assert system_of(run(f"{file.stem}/ort_runner", *AS_JSON))["bundle_source"] is None
    for library in ("ort_runner", "onnxruntime", *bundle.LINKED):
        assert os.path.getsize(f"{file.stem}/licenses/{library}-LICENSE.txt") > 500


@pytest.mark.parametrize("folder", [BUILD, EMULATED_DIST])
def test_the_manual_has_the_floors_that_the_files_have(folder):
    manifest = json.loads((folder / bundle.MANIFEST).read_text())
    row = "| `{target}` | {program_glibc} | {library_glibc} | {library_glibcxx} |"
    manual = (ROOT / "docs/reference/install.md").read_text()
    assert row.format(target=manifest["target"], **manifest["requires"]) in manual


def test_pip_install_from_the_checkout(run, install):
    assert_both_commands_work(run, install(ROOT))


def test_a_plugin_from_pip_is_found_by_the_providers_name(run, install):
    qnn = (*AS_JSON, "--provider", "qnn", "--allow-emulation", "--iterations", "1")
    commands = install(ROOT, ORT_RUNNER_WHEEL_BUNDLE=str(BUILD))
    assert "pip install onnxruntime-qnn" in run(commands / "ort_runner", *qnn, code=1)
    (plugin,) = (
        p for p in PINS["environments"]["python"]["pip"] if p.startswith("onnxruntime-qnn")
    )
    pip = (sys.executable, "-m", "pip", "--python", "venv", "install", "--no-deps", plugin)
    # First where only the interpreter knows of it, as with `pip install --user`.
    run(*pip, "--target", "elsewhere")
    assert system_of(run(commands / "ort_runner", *qnn, PYTHONPATH="elsewhere"))["emulated"]
    run(*pip)
    assert system_of(run(commands / "ort_runner", *qnn))["emulated"]


def test_pip_install_from_git(run, install, clone):
    commands = install(f"git+file://{clone}", ORT_RUNNER_WHEEL_BUNDLE=str(BUILD))
    assert_both_commands_work(run, commands)
    ask = "from ort_device import releases; print(releases._origin_address())"
    assert run(commands / "python", "-c", ask) == "https://github.com/owner/fork\n"


def test_pip_install_from_a_wheel(run, install, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", ROOT)
    (wheel,) = tmp_path.glob("ort_runner-*-py3-none-manylinux_*_x86_64.whl")
    assert_both_commands_work(run, install(wheel))


def test_another_host_gets_ort_device_alone(run, install, clone, released, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", clone, ORT_RUNNER_WHEEL_BUNDLE="none")
    (wheel,) = tmp_path.glob("ort_runner-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not any(name.endswith(".so") for name in archive.namelist())
    commands, address = install(wheel), {"ORT_DEVICE_RELEASE_URL": released[1]}
    output = run(commands / "ort_device", "run", "linux-x64", *AS_JSON, **address)
    assert system_of(output)["bundle_source"] == "prebuilt"
    on_an_intel_mac = (
        "import platform, sys; platform.system = lambda: 'Darwin'\n"
        "from ort_device.launcher import main; sys.exit(main())"
    )
    assert "no ort_runner for Darwin" in run(commands / "python", "-c", on_an_intel_mac, code=1)


def test_just_keeps_arguments_whole(run, released):
    just = (environment("workflow-tools") / "bin/just", "--justfile", ROOT / "Justfile")
    assert "linux-x64" in run(*just, "download-prebuilt", ORT_DEVICE_RELEASE_URL=released[1])
    for recipe, source in ((["run"], "prebuilt"), (["dev", "run"], "build")):
        assert system_of(run(*just, *recipe, "linux-x64", *AS_JSON))["bundle_source"] == source
    assert "'no such' is not one of" in run(*just, "dev", "build", "no such", code=2)
