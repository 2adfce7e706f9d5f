"""The real ort_runner, through the real adb and adbd and the real ssh and sshd."""

import json
import os
import shlex
import signal
import sys

import numpy as np
import onnx
import onnx.parser
import pytest

from tests.device.rigs.common import wait_until, write_script
from tests.device.rigs.host import finish
from tests.device.rigs.models import save_matmul
from tests.program.models import quantised_convs

HOSTILE = "a b'; touch x; $(id).onnx"
SCORES = """<ir_version: 8, opset_import: ["": 17]>
scores (float[1, 12] x) => (float[1, 12] y) { y = Softmax(x) }"""


@pytest.fixture
def real(remote):
    remote.host.use_real_runner()
    save_matmul(remote.host.cwd / "m.onnx")
    return remote


def start_measuring(real):
    """Returns once live progress shows that the timed runs have begun."""
    process = real.start("m.onnx", "--dim", "batch=512", "--duration", "4", "--progress", "lines")
    assert any("10%" in line for line in process.stderr)
    return process


def test_accuracy_sends_its_data_and_its_labels(real):
    cwd = real.host.cwd
    (cwd / "data").mkdir()
    for i in range(3):
        np.savez(cwd / f"data/{i}.npz", x=np.full((1, 64), i, np.float32), y=0)
    (cwd / "the labels.csv").write_text("label\n0\n0\n1\n")
    for labels, right in (("y", 3), ("the labels.csv", 2)):
        flags = ("--data", "data", "--labels", labels, "--output-format", "json")
        result = real.run("accuracy", "m.onnx", "--vary", "threads=1,2", *flags)
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout)["cases"][1]["score"]["value"] == right / 3


def test_the_files_of_a_pattern_keep_their_places_among_the_labels(real):
    """Each sample has another answer, so only the right order gets them all right."""
    cwd, count = real.host.cwd, 12
    onnx.save(onnx.parser.parse_model(SCORES), cwd / "scores.onnx")
    for number in range(count):
        np.savez(cwd / f"s{number}.npz", x=np.eye(count, dtype=np.float32)[number : number + 1])
    (cwd / "labels.txt").write_text("".join(f"{number}\n" for number in range(count)))
    as_a_shell_sorts = sorted(file.name for file in cwd.glob("*.npz"))
    flags = ("--data", *as_a_shell_sorts, "--labels", "labels.txt", "--output-format", "json")
    result = real.run("accuracy", "scores.onnx", "--vary", "threads=1,2", *flags)
    assert result.returncode == 0, result.stderr
    assert [case["score"]["value"] for case in json.loads(result.stdout)["cases"]] == [1, 1]


def test_a_full_run_leaves_what_a_local_one_would(real):
    cwd = real.host.cwd
    save_matmul(cwd / "models" / HOSTILE, external="weights/w 1.bin")
    np.savez(cwd / "größe.npz", x=np.ones((3, 64), np.float32))
    result = real.run(
        *("--profile", f"models/{HOSTILE}", "--inputs=größe.npz", "--iterations", "7"),
        *("--optimized-model-path", "opt.onnx", "--output-format", "json", "--output-dir", "out"),
    )
    assert result.returncode == 0, result.stderr
    (report,) = real.host.reports("out")
    assert json.loads(result.stdout) == report
    assert len(report["latency"]["samples_ms"]) == 7
    assert report["inputs"][0]["shape"] == [3, 64]
    assert report["model"]["path"].endswith(f"/{HOSTILE}")
    assert report["system"]["bundle_source"] == "build"
    (trace,) = cwd.glob("out/ort_profiler/*")
    assert report["profile_path"].endswith(f"/{trace.name}")
    assert f"saved {trace.relative_to(cwd)}" in result.stderr
    assert onnx.load(cwd / "opt.onnx", load_external_data=False).graph.node
    assert not [*cwd.rglob("x"), *real.device.work.parents[1].rglob("x")]


def test_a_comparison_sends_every_model_that_it_names(real):
    for name in ("other/m.onnx", HOSTILE, "c.onnx"):
        save_matmul(real.host.cwd / name, external="w.bin")
    once = ("--repeat", "1", "--iterations", "2", "--output-format", "json")
    for flags, names in (
        (("m.onnx", "other/m.onnx"), ["m.onnx", "m.onnx"]),
        (("--vary", "model=m.onnx,c.onnx"), ["m.onnx", "c.onnx"]),
        (("m.onnx", "--case", "", "--case", shlex.join(["--model", HOSTILE])), ["m.onnx", HOSTILE]),
    ):
        result = real.run("compare", *flags, *once)
        assert result.returncode == 0, result.stderr
        paths = [case["model"]["path"] for case in json.loads(result.stdout)["cases"]]
        assert [os.path.basename(path) for path in paths] == names
        assert len(set(paths)) == 2


def test_a_model_compiled_on_a_board_runs_there_with_its_side_file(board, board_host, monkeypatch):
    """The plugin is found where the board's own Python has it."""
    board_host.use_real_runner()
    monkeypatch.chdir(board_host.cwd)
    os.rename(quantised_convs(), "m.onnx")
    qnn = ("--provider", "qnn", "--allow-emulation", "--warmup", "0", "--iterations", "1")

    def run(*words):
        return board_host.run("run", board.address, *words)

    # A plugin put into the bundle's folder would be deleted by the next run.
    assert "pip install onnxruntime-qnn\n" in run("m.onnx", *qnn).stderr
    python = write_script(board.folder / "overrides/python3", f'exec {sys.executable} "$@"')
    try:
        saving = ("--compiled-model-path", "npu/c.onnx", "--save-outputs", "plain.npz")
        apart = ("--session-config", "ep.context_embed_mode=0")
        assert (result := run("m.onnx", *qnn, *saving, *apart)).returncode == 0, result.stderr
        result = run("npu/c.onnx", *qnn, "--save-outputs", "compiled.npz")
        assert result.returncode == 0, result.stderr
    finally:
        python.unlink()
    assert sorted(file.suffix for file in board_host.cwd.glob("npu/*")) == [".bin", ".onnx"]
    assert board_host.reports()[-1]["model"]["compiled_for"] == "qnn"
    plain, compiled = (np.load(board_host.cwd / f"{n}.npz")["y"] for n in ("plain", "compiled"))
    assert np.array_equal(plain, compiled)


def test_a_failed_run_brings_its_report_back(real):
    model = onnx.load(real.host.cwd / "m.onnx")
    model.graph.node[0].op_type = "NoSuchOperator"
    onnx.save(model, real.host.cwd / "m.onnx")
    result = real.run("m.onnx")
    assert result.returncode == 1
    assert "NoSuchOperator" in result.stderr
    assert [report["status"] for report in real.host.reports()] == ["failed"]


def test_ctrl_c_stops_the_run_and_keeps_its_samples(real):
    process = start_measuring(real)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert finish(process).returncode == 128 + signal.SIGINT
    (report,) = real.host.reports()
    assert report["status"] == "interrupted"
    assert report["latency"]["samples_ms"]


def test_after_a_lost_connection_the_next_run_collects_the_report(real):
    process = start_measuring(real)
    real.device.disconnect()
    lost = finish(process)
    assert lost.returncode == 1
    assert "lost the connection" in lost.stderr
    assert real.host.reports() == []

    (pid_file,) = real.device.work.glob("runs/*/pid")
    wait_until(lambda: not real.device.is_running(int(pid_file.read_text())), "the run to hang up")
    real.device.connect()
    result = real.run("m.onnx")
    assert result.returncode == 0, result.stderr
    assert "earlier run" in result.stderr
    assert [report["status"] for report in real.host.reports()] == ["interrupted", "ok"]


def test_all_devices_gives_one_table_and_goes_on_past_a_bad_phone(lab, phone, phone_host):
    phone_host.use_real_runner()
    save_matmul(phone_host.cwd / "m.onnx")
    second, unsuitable = lab.add_phone(), lab.add_phone()
    second.set_properties({"ro.product.model": "Slab 2"})
    unsuitable.set_properties({"ro.product.cpu.abilist": "riscv64"})
    words = ["run", "android", "m.onnx", "--all-devices", "--optimized-model-path", "opt.onnx"]

    result = phone_host.run(*words)
    assert result.returncode == 1
    assert "riscv64" in result.stderr
    heading, *rows = result.stdout.splitlines()[-4:]
    assert "p50 ms" in heading
    assert [row.split()[0] for row in rows] == [phone.serial, second.serial, unsuitable.serial]
    assert "Slab 2" in rows[1]
    assert rows[2].endswith("exit 1")
    shown = sorted(float(row.split("SM8650")[1].split()[0]) for row in rows[:2])
    measured = sorted(report["latency"]["p50_ms"] for report in phone_host.reports())
    assert shown == pytest.approx(measured, rel=0.01)
    assert len(list(phone_host.cwd.glob("127_0_0_1_*/opt.onnx"))) == 2

    assert "ort_runner show" in phone_host.run(*words, "--output-format=html").stderr
    cases = ["compare", "m.onnx", "--vary", "threads=1,2", "--repeat", "1", "--all-devices"]
    case_row = phone_host.run("run", "android", *cases).stdout.splitlines()[-2].split()
    assert (case_row[0], case_row[-2]) == ("threads=2", "ratio")

    entries = json.loads(phone_host.run(*words, "--output-format=json").stdout)
    assert [entry["exit_code"] for entry in entries] == [0, 0, 1]
    assert entries[1]["output"]["status"] == "ok"


def test_the_native_linux_target_runs_in_place(lone_host):
    lone_host.use_real_runner()
    save_matmul(lone_host.cwd / "m.onnx")
    result = lone_host.run("run", "linux-x64", "m.onnx")
    assert result.returncode == 0, result.stderr
    assert [report["system"]["bundle_source"] for report in lone_host.reports()] == ["build"]


def test_a_report_from_a_device_is_named_after_the_models_folder(board, board_host):
    board_host.use_real_runner()
    (board_host.cwd / "encoder/onnx").mkdir(parents=True)
    save_matmul(board_host.cwd / "encoder/onnx/model.onnx")
    result = board_host.run("run", board.address, "encoder/onnx/model.onnx", "--iterations", "1")
    assert result.returncode == 0, result.stderr
    (report,) = board_host.cwd.glob("reports/*.json")
    assert report.name.startswith("encoder-")
