"""Paths with spaces and in any script, wildcards, consoles, and the runtime's own file."""

import contextlib
import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from ort_device.targets import library_name
from tests.program import models
from tests.program.runner import BUNDLE, IS_WINDOWS, PROGRAM, TARGET, WINE

pytestmark = pytest.mark.platform

ODD = "модель 模型 🙂"
LIBRARY = library_name(TARGET)
ON_WINDOWS = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows has this difficulty")


def test_every_file_may_have_spaces_and_any_script(runner):
    folder = Path(ODD)
    model = models.matmul(path=f"{ODD}/{ODD}.onnx", save_as_external_data=True, location=f"{ODD}.w")
    np.savez(folder / "входы.npz", x=np.ones((1, 64), "float32"))
    shutil.copytree(BUNDLE, folder / "the программа")
    runner.program = runner.folder / folder / "the программа" / PROGRAM.name
    result = runner(
        *(model, "--inputs", folder / "входы.npz", "--output-dir", folder, "--profile"),
        *("--save-outputs", folder / "出力.npz", "--optimized-model-path", folder / "最適.onnx"),
    )
    report = result.report
    assert result.saved[0].name.startswith(ODD)
    assert f"{ODD}.onnx" in result.out
    assert report["model"]["content_hash"]
    assert "the программа" in report["system"]["runtime"]["path"]
    assert report["profile"]["nodes"]
    with np.load(folder / "出力.npz") as saved:
        assert saved["y"][0, 0] == 96
    runner(folder / "最適.onnx", "--iterations", 1)
    assert list(Path().glob("**/.ort_runner*")) == []


def test_a_report_replaces_an_earlier_one_whole(runner):
    for count in (3, 5):
        runner(models.relu(), "--iterations", count, "--report", f"{ODD}.json")
    assert json.loads(Path(f"{ODD}.json").read_bytes())["latency"]["sample_count"] == 5
    assert {file.name for file in Path().iterdir()} == {"model.onnx", f"{ODD}.json"}


@pytest.mark.parametrize(("name", "problem"), [(ODD, "Check the path."), (".", "no .onnx")])
def test_a_wrong_path_is_named(runner, name, problem):
    error = runner(name, code=2).err
    assert name in error
    assert problem in error


@pytest.mark.skipif(sys.platform == "win32", reason="Python cannot read a Windows console")
def test_a_console_shows_any_script(runner):
    screen, terminal = os.openpty()
    model = models.relu(path="модель.onnx")
    process = runner.start(model, stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # Linux ends a terminal with an error.
        while b"report:" not in shown and (piece := os.read(screen, 1 << 16)):
            shown += piece
    runner.finish(process, 0)
    os.close(screen)
    assert "модель.onnx".encode() in shown


@ON_WINDOWS
def test_wildcards_are_expanded_where_the_shell_leaves_them(runner):
    for name in ("b", "a"):
        models.relu(path=f"my models/{name}.onnx")
    Path("sets").mkdir()
    for number in (1, 2, 3):
        np.savez(f"sets/{number}.npz", x=np.full((1, 4), number, "float32"))
    short = ("--repeat", 1, "--iterations", 6)
    report = runner("compare", r"my models\*.onnx", "--inputs", r"sets\*.npz", *short).report
    assert [case["label"] for case in report["cases"]] == ["a.onnx", "b.onnx"]
    assert report["cases"][0]["input_plan"]["data_sets"] == 3
    assert "a.onnx" in runner("show", r"reports\*.json").out
    for name in ("Сетьа", "сетья", "сетьяя"):
        models.relu(path=f"{name}.onnx")
    cases = runner("compare", "сеть?.onnx", *short).report["cases"]
    assert [case["label"] for case in cases] == ["Сетьа.onnx", "сетья.onnx"]
    assert "matches nothing" in runner(r"my models\a.onnx", "--inputs", "*.npz", code=2).err


@ON_WINDOWS
def test_a_case_keeps_its_backslashes(runner):
    models.relu(path="new/model.onnx")
    cases = ("--case", "", "--case", r"--model new\model.onnx")
    report = runner("compare", models.relu(), *cases, "--repeat", 1).report
    assert report["cases"][1]["model"]["path"].endswith(r"\new\model.onnx")


def test_only_the_library_beside_the_program_is_loaded(runner):
    shutil.copytree(BUNDLE, "bundle")
    runner.program = runner.folder / "bundle" / PROGRAM.name
    assert f"bundle/{LIBRARY}" in runner("--version").out.replace("\\", "/")
    # Windows would find it here, as it would the one in System32.
    Path("bundle", LIBRARY).rename(LIBRARY)
    runner.environment["PATH"] += os.pathsep + str(runner.folder)
    error = runner(models.relu(), code=1).err
    assert "(looked for beside the program) does not exist" in error
    assert f"with --ort-dylib, a copy of {LIBRARY}" in error
    runner("model.onnx", "--ort-dylib", LIBRARY)
    assert "is not a" in runner("model.onnx", "--ort-dylib", "model.onnx", code=1).err


@pytest.mark.skipif(not WINE, reason="only Wine can hide a system's DLL")
def test_a_missing_vc_runtime_is_named(runner):
    runner.environment["WINEDLLOVERRIDES"] += ";msvcp140="
    error = runner(models.relu(), code=1).err
    assert "the VC++ runtime is missing (msvcp140.dll" in error
    assert "Visual C++ Redistributable" in error
