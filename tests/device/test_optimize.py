"""optimize on a device: this computer converts, and the device searches."""

import json
import sys
from pathlib import Path

from tests.program.loops import decoders
from tests.program.optimize import scenes

QUICK = tuple(map(str, scenes.QUICK))


def test_the_host_converts_on_the_device_s_calibration_samples(phone, phone_host, monkeypatch):
    phone_host.use_real_runner()
    monkeypatch.chdir(phone_host.cwd)
    words = ("optimize", scenes.classifier(), *scenes.data(120), *QUICK, "--output", "fast.onnx")
    done = phone_host.run("run", "android", *words, ORT_RUNNER_HELPER_PYTHON=sys.executable)
    assert done.returncode == 0, done.stderr
    (report,) = phone_host.reports()
    assert not report["best"]["kept_original"]
    assert report["best"]["path"] == str(phone_host.cwd / "fast.onnx")
    smoothed = next(one for one in report["frontier"] if "smoothed" in one["recipe"])
    assert smoothed["samples"] > 0, smoothed["reason"]
    assert scenes.accuracy_of("fast.onnx") > 0.9
    assert scenes.hidden_in(".") == []


def test_a_folder_comes_back_whole_and_replaces_no_other_file(board, board_host, monkeypatch):
    board_host.use_real_runner()
    monkeypatch.chdir(board_host.cwd)
    decoders.encoder_decoder("float")
    Path("float/vocab.txt").write_text("a\nb\n")
    words = ("run", board.address, "optimize", "float", *QUICK, "--output-format", "json")
    done = board_host.run(*words, "--output", "fast", ORT_RUNNER_HELPER_PYTHON=sys.executable)
    assert done.returncode == 0, done.stderr
    assert "was not written" not in done.stderr
    assert {one["outcome"] for one in json.loads(done.stdout)["frontier"]} != {"failed"}
    names = {path.name for path in Path("fast").iterdir()}
    assert {"encoder_model.onnx", "decoder_model_merged.onnx", "vocab.txt"} <= names

    Path("fast/notes.doc").write_text("mine")
    for output, lost in (("float", "a file of the model"), ("fast", "'notes.doc'")):
        refused = board_host.run(*words, "--output", output)
        assert refused.returncode == 2
        assert lost in refused.stderr
