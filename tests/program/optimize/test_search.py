"""optimize with the real converters. What it gains on real models is measured in bench/."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tests.program.loops import decoders
from tests.program.optimize import scenes
from tests.program.optimize.scenes import QUICK, accuracy_of, classifier, data, operators_of
from tests.program.runner import ROOT


def test_the_file_is_faster_within_the_budget_and_another_can_be_picked(runner):
    words = ("optimize", classifier(), *data(), *QUICK)
    result = runner(*words, "--output", "out/fast.onnx")
    report, best = result.report, result.report["best"]
    assert (report["kind"], best["kept_original"]) == ("optimize", False)
    assert best["ratio_low"] <= best["ratio"] <= best["ratio_high"] < 1
    assert best["path"] == report["cases"][1]["model"]["path"] == str(Path.cwd() / "out/fast.onnx")
    assert f"'fast.onnx' is {1 / best['ratio']:.2f} times as fast" in result.out
    parts = [report["choice"][f"{use}_samples"] for use in ("calibration", "search", "check")]
    assert parts == [50, 125, 125]
    assert report["cases"][1]["score"]["labels"] == 125
    assert accuracy_of("out/fast.onnx") >= accuracy_of("model.onnx") - 0.01 > 0.9

    written, original = onnx.load("out/fast.onnx"), onnx.load("model.onnx")
    onnx.checker.check_model(written, full_check=True)
    floats = {w.name for w in written.graph.initializer if w.data_type == onnx.TensorProto.FLOAT}
    assert floats & {"fragile_weight", "second_weight"} == {"fragile_weight"}
    for field in ("metadata_props", "doc_string", "producer_name"):
        assert getattr(written, field) == getattr(original, field)
    assert written.graph.input == original.graph.input
    assert written.graph.output == original.graph.output
    assert [path.name for path in Path("out").iterdir()] == ["fast.onnx"]
    page = runner("show", *result.saved, "--output-format", "html").out
    assert "loss against its time" in page
    assert all(f"<title>{one['number']}: " in page for one in report["frontier"] if one["score"])

    ruined = next(one for one in report["frontier"] if (one["agreement"] or 1) < 0.9)
    pick = ("--pick", ruined["number"], "--from", *result.saved, "--output", "picked.onnx")
    picked = runner(*words, *pick, code=3)
    assert picked.report["best"]["recipe"] == ruined["recipe"]
    assert "OVER the budget" in picked.report["conclusion"]
    assert accuracy_of("picked.onnx") < 0.9


def test_nodes_can_come_from_two_copies_and_from_float(runner):
    words = ("optimize", classifier(), *data(30), *QUICK, "--output", "fast.onnx")
    real_helper = runner.environment["ORT_RUNNER_HELPER_PYTHON"]
    scenes.without_converters(runner)
    report = runner(*words).report
    given_back = [{"to": None, "nodes": ["fragile"]}, {"to": "8-bit blocks", "nodes": ["second"]}]
    mix = [{"stage": "model", "recipe": "static int7", "given_back": given_back}]
    report["frontier"][0] |= {"outcome": "over budget", "reason": None, "stages": mix}
    Path("edited.json").write_text(json.dumps(report))
    runner.environment["ORT_RUNNER_HELPER_PYTHON"] = real_helper
    runner(*words, "--max-drop", "50%", "--pick", 1, "--from", "edited.json")
    model = onnx.load("fast.onnx")
    onnx.checker.check_model(model, full_check=True)
    stored = {weight.name: weight.data_type for weight in model.graph.initializer}
    assert stored["first_weight_quantized"] == onnx.TensorProto.INT8
    assert stored["fragile_weight"] == onnx.TensorProto.FLOAT
    assert list(operators_of("fast.onnx").values()).count("MatMulNBits") == 1
    assert accuracy_of("fast.onnx") > 0.9


def test_ctrl_c_keeps_the_best_so_far_and_says_that_it_is_unchecked(runner):
    classifier()
    words = ("--candidate", scenes.quantised(), "--output", "fast.onnx", "--threads", 1)
    process = runner.start("optimize", "model.onnx", *data(), *words)
    assert any("your int8.onnx: within budget" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    report = runner.finish(process, 130).report
    assert (report["status"], report["best"]["ratio"]) == ("interrupted", None)
    assert "NOT BEEN CHECKED" in report["conclusion"]
    assert operators_of("fast.onnx") == operators_of("int8.onnx")
    assert scenes.hidden_in(".") == []


def test_a_folder_gives_a_folder_with_each_stage_tried_by_itself(runner):
    decoders.encoder_decoder("float")
    Path("float/vocab.txt").write_text("a\nb\n")
    Path("float/weights.safetensors").write_text("not for the copy")
    sources = np.random.default_rng(0).integers(0, decoders.VOCABULARY, (12, 6))
    np.savez("data.npz", input_ids=sources, attention_mask=np.ones_like(sources))
    words = ("optimize", "float", "--data", "data.npz", "--new-tokens", 4, *QUICK)
    report = runner(*words, "--output", "fast/").report
    made = [one for one in report["frontier"] if one["outcome"] != "failed"]
    changed = {s["stage"] for one in made for s in one["stages"] if s["recipe"] != "original"}
    assert changed == {"encoder_model", "decoder_model_merged"}

    given_back = [{"to": None, "nodes": ["none of them"]}]
    stages = made[0]["stages"]
    stages[0] |= {"recipe": "original"}
    stages[1] |= {"recipe": "dynamic uint8", "given_back": given_back}
    Path("edited.json").write_text(json.dumps(report))
    pick = ("--pick", made[0]["number"], "--from", "edited.json", "--min-agreement", "10%")
    runner(*words, *pick, "--output", "fast")
    names = {path.name for path in Path("fast").iterdir()}
    assert {"encoder_model.onnx", "decoder_model_merged.onnx", "vocab.txt"} <= names
    assert "weights.safetensors" not in names
    merged = Path("fast/decoder_model_merged.onnx")
    onnx.checker.check_model(merged)
    assert b"MatMulInteger" in merged.read_bytes()
    original = onnxruntime.InferenceSession("float/decoder_model_merged.onnx").get_inputs()
    assert [str(each) for each in onnxruntime.InferenceSession(merged).get_inputs()] == [
        str(each) for each in original
    ]


def test_without_data_only_copies_that_keep_the_outputs_are_taken(runner):
    classifier()
    words = ("--candidate", scenes.quantised(), "--output", "fast.onnx", *QUICK)
    report = runner("optimize", "model.onnx", *words).report
    own, prepared = report["frontier"]
    assert (own["outcome"], prepared["recipe"]) == ("rejected", "prepared")
    assert "without --data" in own["reason"]
    assert set(operators_of("fast.onnx").values()) == {"MatMul", "Relu"}


SPY = """
import json, sys, ort_data
opened = []
sys.addaudithook(lambda event, what: event.startswith("socket.") and opened.append(event))
print(json.dumps([ort_data.serve(json.loads(sys.argv[1])), opened]))
from nncf.telemetry.wrapper import NNCFTelemetryStub, telemetry
assert isinstance(telemetry, NNCFTelemetryStub) and not sys.modules["openvino_telemetry"]
"""


def test_nncf_s_telemetry_is_never_loaded(runner):
    np.savez("samples.npz", **{f"{n}/x": scenes.samples(1, n)[0] for n in range(3)})
    request = {"action": "convert", "step": "corrected", "options": {"is_reduced": True}}
    request |= {"model": str(classifier()), "output": str(Path.cwd() / "int8.onnx")}
    request |= {"samples": "samples.npz", "sample_count": 3, "inputs": ["x"], "is_large": False}
    environment = runner.environment | {"PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, "-c", SPY, json.dumps(request)]
    printed = subprocess.check_output(command, env=environment, text=True)
    assert json.loads(printed.splitlines()[-1]) == [{}, []]
    assert "QuantizeLinear" in operators_of("int8.onnx").values()
