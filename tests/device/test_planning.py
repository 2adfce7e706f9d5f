"""The program on the device says what a command needs, and ort_device answers and sends it."""

import json
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ort_device import needs, wildcards
from ort_device.errors import DeviceError, UsageError
from tests.device.rigs.common import write_script
from tests.device.rigs.host import REAL_BUNDLE
from tests.device.rigs.models import save_matmul

QUICK = "--iterations 2 --repeat 1 --output-format json"
INTEL_MAC = """
import platform, sys
platform.system, platform.machine = (lambda: "Darwin"), (lambda: "x86_64")
from ort_device import cli, local
assert local.own_target() is None
sys.exit(cli.main())
"""


def plan_of(*words):
    command = [REAL_BUNDLE / "ort_runner", needs.PLAN_FLAG, *words]
    return needs.Needs(
        needs.lines_of(subprocess.run(command, capture_output=True, text=True).stdout)
    )


@pytest.mark.parametrize(
    ("words", "models"),
    [
        ("--threads 2 m --profile", ["m"]),
        ("--dim=a=1 --model=m", ["m"]),
        ("compare a b", ["a", "b"]),
        ("--fix-dims -- -m", ["-m"]),
        ("compare --inputs 2.npz 1.NPZ a b", ["a", "b"]),
        ("accuracy --data 2.npz 1.npz a b", ["a", "b"]),
        ("--inputs d/test_data_set_0 d/test_data_set_1/ m", ["m"]),
        ("--dim a = 1, b=2 c=3 --threads = 2 m", ["m"]),
        ("--value text= m", ["m"]),
    ],
)
def test_models_are_told_from_values(words, models):
    asked = [line[-1] for line in plan_of(*words.split()).lines if line[:2] == ("path", "model")]
    assert list(dict.fromkeys(asked)) == models


@pytest.mark.parametrize("command", ["", "compare", "tune", "show", "accuracy", "suite", "history"])
def test_every_flag_that_takes_a_path_asks_for_it(command):
    words = command.split()
    usage = subprocess.check_output([REAL_BUNDLE / "ort_runner", *words, "--help"], text=True)
    declared = re.findall(r"^  (--\S+) (\S*(?:PATH|FILE|DIR|LIB|REPORT)\S*)", usage, re.MULTILINE)
    assert declared
    for flag, value in declared:
        lines = plan_of(*words, flag, "x=p" if "=" in value else "p").lines
        asked = [(line[2], line[4]) for line in lines if line[0] == "path"]
        # --python names a program on the device, and the helper reads its files on the host.
        stays = flag in ("--python", "--data", "--preprocess")
        assert asked[:1] == ([] if stays else [(flag, "p")])


def test_a_file_that_is_on_the_device_is_not_sent(folder_device):
    model = save_matmul(Path("there/m.onnx").absolute())
    code, out, _ = folder_device.run(f"compare device:{model} device:{model} {QUICK}")
    assert (code, folder_device.pushed) == (0, ["ort_runner"])
    assert [case["model"]["path"] for case in json.loads(out)["cases"]] == [str(model)] * 2


def test_the_first_model_is_the_baseline_and_labels_are_as_typed(folder_device):
    for name in ("m.onnx", "other/m.onnx"):
        save_matmul(Path(name))
    for words, labels in (
        ("other/m.onnx --model m.onnx", ["other/m.onnx", "m.onnx"]),
        ("--case m.onnx --case '--model other/m.onnx'", ["m.onnx", "--model other/m.onnx"]),
    ):
        _, out, _ = folder_device.run(f"compare {words} {QUICK}")
        assert [case["label"] for case in json.loads(out)["cases"]] == labels


def test_a_repeated_command_plans_once_and_sends_nothing(folder_device):
    save_matmul(Path("net/onnx/model.onnx"), external="w.bin")
    folder_device.prepare("net --save-outputs y.npz")
    assert folder_device.pushed == ["ort_runner", "model.onnx", "w.bin"]
    folder_device.calls, folder_device.pushed = 0, []
    folder_device.prepare("net --save-outputs y.npz")
    # One looks for earlier runs, one plans, and one compares the files.
    assert (folder_device.calls, folder_device.pushed) == (3, [])
    folder_device.prepare("net --threads 1")
    assert folder_device.pushed == []


def test_what_an_edited_suite_no_longer_names_is_not_sent(folder_device):
    for name in "ab":
        save_matmul(Path("a.onnx"), width=8 + ord(name))
        save_matmul(Path("b.onnx"))
        Path("s.toml").write_text(f'[[benchmark]]\nmodel = "{name}.onnx"\n')
        folder_device.prepare("suite s.toml")
    assert folder_device.pushed == ["ort_runner", "s.toml", "a.onnx", "s.toml", "b.onnx"]


def test_a_corrected_suite_is_not_refused_for_its_old_copy(folder_device, monkeypatch):
    monkeypatch.setattr("ort_device.plan.MOST_FILES_IN_A_FOLDER", 20)
    save_matmul(Path("m.onnx"))
    Path("big").mkdir()
    for name in ("x", *(f"big/{number}" for number in range(21))):
        np.savez(name, x=np.ones((3, 64), np.float32))
    suite = '[[benchmark]]\nname = "a"\nmodel = "m.onnx"\ninputs = "{}"\n'
    Path("s.toml").write_text(suite.format("big"))
    with pytest.raises(UsageError, match=r"^in 'a', .*big holds over 20 files"):
        folder_device.prepare(f"suite s.toml {QUICK}")
    assert folder_device.pushed == ["ort_runner", "s.toml"]
    Path("s.toml").write_text(suite.format("x.npz"))
    _, out, _ = folder_device.run(f"suite s.toml {QUICK}")
    assert json.loads(out)["benchmarks"][0]["inputs"][0]["shape"] == [3, 64]


@pytest.mark.parametrize("model", ["net", "net/model.onnx"])
def test_a_model_that_was_moved_since_the_last_run_fails_alone(folder_device, model):
    for name in ("net/model.onnx", "b.onnx"):
        save_matmul(Path(name))
    Path("s.toml").write_text("".join(f'[[benchmark]]\nmodel = "{m}"\n' for m in (model, "b.onnx")))
    folder_device.prepare(f"suite s.toml {QUICK}")
    Path("net").rename("moved")
    _, out, _ = folder_device.run(f"suite s.toml {QUICK}")
    assert [one["status"] for one in json.loads(out)["benchmarks"]] == ["failed", "ok"]


def test_a_file_that_only_the_old_copy_of_a_model_names_may_be_written(folder_device):
    save_matmul(Path("m.onnx"), external="w.npz")
    with pytest.raises(UsageError, match="would overwrite a file of the model"):
        folder_device.prepare("m.onnx --save-outputs w.npz")
    save_matmul(Path("m.onnx"))
    assert folder_device.run(f"m.onnx --save-outputs w.npz {QUICK}")[0] == 0
    assert np.load("w.npz").files == ["y"]


def test_a_path_beside_a_suite_starts_at_the_working_directory(folder_device):
    save_matmul(Path("team/m.onnx"))
    for name, rows in (("x.npz", 3), ("team/x.npz", 5)):
        np.savez(name, x=np.ones((rows, 64), np.float32))
    Path("team/s.toml").write_text('[[benchmark]]\nmodel = "m.onnx"\ninputs = "x.npz"\n')
    for flags, rows in (("", 5), ("--inputs x.npz", 3)):
        _, out, _ = folder_device.run(f"suite team/s.toml {flags} {QUICK}")
        assert json.loads(out)["benchmarks"][0]["inputs"][0]["shape"] == [rows, 64]


@pytest.mark.parametrize(
    ("data", "labels"),
    [
        ("data", "data/labels.npy"),
        ("link", "link/labels.npy"),
        ("link", "data/labels.npy"),
        ("data", "link.npy"),
    ],
)
def test_labels_in_the_folder_of_samples_are_no_sample(folder_device, data, labels):
    save_matmul(Path("m.onnx"))
    Path("data").mkdir()
    for name in "ab":
        np.save(f"data/{name}.npy", np.ones((1, 64), np.float32))
    np.save("data/labels.npy", np.array([0, 1]))
    Path("link").symlink_to("data")
    Path("link.npy").symlink_to("data/labels.npy")
    flags = f"--labels {labels} --data {data} --output-format json"
    code, out, err = folder_device.run(f"accuracy m.onnx --vary threads=1,2 {flags}")
    assert code == 0, err
    assert json.loads(out)["cases"][0]["score"]["value"] == 0.5


def test_a_name_that_is_not_utf_8_travels(folder_device):
    name = os.fsdecode(b"gr\xf6\xdfe.onnx")
    save_matmul(Path("m.onnx")).rename(name)
    assert folder_device.run(f"{name} {QUICK}")[0] == 0


def test_a_name_with_a_line_break_is_refused(folder_device):
    with pytest.raises(UsageError, match="line break"):
        folder_device.prepare("'two\nlines.onnx'")


def test_thousands_of_files_fit_the_answers(folder_device):
    question = [("path", "read", "--inputs", "", f"größe {number}.npz") for number in range(5000)]
    answers = needs.answers_text(dict.fromkeys(question, ("a place", "file")))
    device = folder_device.prepare("--info").device
    assert needs.ask(device, "true", [], f"{device.root}/a", answers).answers == answers


@pytest.mark.parametrize("start", ["", "suite"])
@pytest.mark.parametrize("path", ["private", ".", "/"])
def test_a_device_gets_no_file_that_the_command_does_not_name(folder_device, start, path):
    Path("private").touch()
    plan = f"plan\x1f1\npath\x1fread\x1f--inputs\x1f{start}\x1f{path}"
    write_script(folder_device.program, f"echo '{plan}'")
    with pytest.raises(DeviceError, match="which the command does not name"):
        folder_device.prepare("./private/m.onnx")
    assert folder_device.pushed == ["ort_runner"]


@pytest.mark.parametrize(
    "body", ["echo 'error: there is no flag --plan-for-host.' >&2; exit 2", "echo 'plan\x1f2'"]
)
def test_a_bundle_of_another_age_is_named_with_the_way_out(folder_device, body):
    usual = folder_device.program.read_text()
    write_script(folder_device.program, body)
    with pytest.raises(DeviceError, match=r"your build is too old or too new.*ort_device fetch"):
        folder_device.prepare("--info")
    folder_device.program.write_text(usual)
    assert folder_device.run("--info")[0] == 0


def test_a_host_with_no_program_of_its_own_measures_on_phones(lab, phone, phone_host):
    (phone_host.dist / "android-x86_64").symlink_to(REAL_BUNDLE)
    phone_host.program = ["-c", INTEL_MAC]
    for name in ("model", "model_q4", "model_fp16"):
        save_matmul(phone_host.cwd / f"intel/{name}.onnx", external=f"{name}.bin")
    cases = ("compare", "intel", "--vary", "variant=fp32,q4", "--repeat", "1", "--iterations", "2")
    result = phone_host.run("run", "android", *cases, "--all-devices")
    assert result.returncode == 0, result.stderr
    assert re.search(r"^ +variant=q4 +\d", result.stdout[result.stdout.rindex("serial") :], re.M)
    sent = {file.name for file in phone.work.glob("files/**/intel/*")}
    assert sent == {"model.onnx", "model.bin", "model_q4.onnx", "model_q4.bin"}


def test_wildcards_are_expanded_only_in_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("[1] 10.npz", "[1] 9.npz", "m.onnx"):
        (tmp_path / name).touch()
    words = ["compare", "?.onnx", "--inputs", "[1] *.npz", "--tag", "a=m*", "none*"]
    sets = ["--inputs=[1] 9.npz", "--inputs=[1] 10.npz"]
    expected = ["compare", "m.onnx", *sets, "--tag", "a=m*", "none*"]
    assert wildcards.expanded(words, plan_of(*words)) == expected


def test_a_windows_host_has_its_wildcards_and_backslashes(folder_device, monkeypatch):
    save_matmul(Path("a\\m.onnx"))  # Here that is one name.
    np.savez("set1.npz", x=np.ones((3, 64), np.float32))
    for module in ("needs", "session"):
        monkeypatch.setattr(f"ort_device.{module}.sys", SimpleNamespace(platform="win32"))
    case = "--case 'a\\m.onnx'"
    code, out, err = folder_device.run(f"compare {case} {case} --inputs set*.npz {QUICK}")
    assert code == 0, err
    assert json.loads(out)["cases"][0]["inputs"][0]["shape"] == [3, 64]
