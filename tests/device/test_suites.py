"""A suite on a device."""

import json
import re

import numpy as np

from tests.device.rigs.models import save_matmul

SUITE = """\
[defaults]
iterations = 8
repeat = 1
threads = 1
dim.batch = 2

[[benchmark]]
name = "small"
model = "models/a.onnx"

[[benchmark]]
name = "again"
model = './models/a.onnx'
inputs = "../data/x.npz"
dim = "default"
save_outputs = "y.npz"

[[benchmark]]
name = "pair"
case = ["--model models/a.onnx", { model = "other/a.onnx" }]
"""


def lay_out(host, text=SUITE):
    host.use_real_runner()
    save_matmul(host.cwd / "team/models/a.onnx", "a.bin")
    save_matmul(host.cwd / "team/other/a.onnx")
    (host.cwd / "data").mkdir()
    np.savez(host.cwd / "data/x.npz", x=np.ones((3, 64), np.float32))
    (host.cwd / "team/suite.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))


def files_sent(result):
    return [int(count) for count in re.findall(r"sending (\d+) file", result.stderr)]


def test_each_file_is_sent_once_and_the_results_come_back(remote):
    lay_out(remote.host)
    first = remote.run("suite", "team/suite.toml", "--report", "main.json")
    assert first.returncode == 0, first.stderr
    assert files_sent(first)[-2:] == [3, 1]  # two models and the data, and then one's weights
    assert np.load(remote.host.cwd / "team/y.npz")["y"].shape == (3, 64)
    earlier = json.loads((remote.host.cwd / "main.json").read_bytes())
    assert [one["name"] for one in earlier["benchmarks"]] == ["small", "again", "pair"]

    again = remote.run("suite", "team/suite.toml", "--baseline", "main.json", "--only", "*a*")
    assert again.returncode == 0, again.stderr
    assert files_sent(again) == [1]  # the baseline
    (report,) = remote.host.reports()
    assert [one["change"]["differences"] for one in report["benchmarks"]] == [[], [], []]
    assert len(report["benchmarks"][2]["case_changes"]) == 2


def test_only_the_chosen_benchmarks_files_travel_and_a_missing_one_fails_alone(board, board_host):
    lost = '[[benchmark]]\nname = "lost"\nmodel = "lost.onnx"\n'
    lay_out(board_host, SUITE + lost + '[[benchmark]]\nname = "bare"\nmodel = "bare"\n')
    (board_host.cwd / "team/bare").mkdir()
    words = ("suite", "team/suite.toml", "--only", "small", "--only=lost", "--only=bare")
    result = board_host.run("run", board.address, *words)
    assert result.returncode == 1
    assert "team/lost.onnx does not exist on this computer" in result.stderr
    assert files_sent(result)[-2:] == [1, 1]  # the model, and then its weights
    statuses = [one["status"] for one in board_host.reports()[0]["benchmarks"]]
    assert statuses == ["ok", "failed", "failed"]


def test_a_mistake_in_the_file_stops_it_before_any_model_is_sent(board, board_host):
    lay_out(board_host, SUITE + "thread = 2\n")
    result = board_host.run("run", board.address, "suite", "team/suite.toml")
    assert result.returncode == 2
    assert "error: team/suite.toml, line 21: there is no key 'thread'" in result.stderr
    assert files_sent(result)[-1] == 1  # the suite's file
    assert not list(board.work.glob(f"files/**/{board_host.cwd.parent.name}/**/*.onnx"))


def test_a_benchmark_may_not_overwrite_a_file_of_another(board, board_host):
    lay_out(board_host, SUITE.replace('"y.npz"', '"other/a.onnx"'))
    result = board_host.run("run", board.address, "suite", "team/suite.toml")
    assert result.returncode == 2
    assert "would overwrite 'other/a.onnx'" in result.stderr


def test_all_devices_gives_benchmarks_by_devices_and_each_its_own_baseline(lab, phone, phone_host):
    lay_out(phone_host, SUITE + 'max_p50 = "1ns"\n')
    second, unsuitable = lab.add_phone(), lab.add_phone()
    second.set_properties({"ro.product.model": "Slab 2"})
    unsuitable.set_properties({"ro.product.cpu.abilist": "riscv64"})
    words = ("run", "android", "suite", "team/suite.toml", "--all-devices")
    result = phone_host.run(*words, "--report", "main.json")
    assert result.returncode == 3
    lines = result.stdout[result.stdout.rindex("\np50 ") :].strip().splitlines()
    serials, devices, small, again, pair, *cases, status = (re.split(" {2,}", x) for x in lines)
    assert serials[1:] == [phone.serial, second.serial, unsuitable.serial]
    assert "Slab 2" in devices[2]
    assert (again[0], len(cases), status[3]) == ("again", 2, "exit 1")
    assert pair == ["pair", "GATE NOT MET", "GATE NOT MET", "-"]
    saved = [
        phone_host.cwd / re.sub(r"\W", "_", one.serial) / "main.json" for one in (phone, second)
    ]
    p50s = [json.loads(file.read_bytes())["benchmarks"][0]["latency"]["p50_ms"] for file in saved]
    assert small == ["small", *(f"{p50:#.3g} ms" for p50 in p50s), "-"]

    later = phone_host.run(
        *words, "--baseline", "main.json", "--only=small", "--output-format=json"
    )
    outputs = [entry["output"] for entry in json.loads(later.stdout)[:2]]
    assert [output["benchmarks"][0]["change"]["baseline_p50_ms"] for output in outputs] == p50s
    flags = ("--serial", second.serial, "--baseline", "main.json", "--output-format=json")
    alone = json.loads(phone_host.run(*words[:-1], "--only=small", *flags).stdout)
    assert alone["benchmarks"][0]["change"]["baseline_p50_ms"] == p50s[1]
