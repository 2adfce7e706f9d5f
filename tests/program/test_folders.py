"""A folder as the model, and what a model's surroundings say about the length of its audio."""

import json
from pathlib import Path

import pytest

from tests.program import models
from tests.program.graphs import INT, Graph
from tests.program.test_stated_sizes import with_metadata


def exports(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        models.matmul(path=name)


def test_a_snapshot_of_links_gives_the_variant_that_was_asked_for(runner):
    snapshot = Path("models--me--net/snapshots/0a1b")
    (snapshot / "onnx").mkdir(parents=True)
    for blob, name in enumerate(["model.onnx", "model_q4.onnx"]):
        exports(f"models--me--net/blobs/{blob}")
        (snapshot / "onnx" / name).symlink_to(f"../../../blobs/{blob}")
    for folder, flags, name in [
        (snapshot, [], "model.onnx"),
        (snapshot / "onnx", ["--variant", "q4"], "model_q4.onnx"),
    ]:
        result = runner(folder, "--iterations", 1, *flags)
        assert f'/0a1b/onnx/{name}"' in json.dumps(result.report)
    assert str(snapshot / "onnx") in runner("models--me--net", code=2).err


def test_a_folders_variants_are_the_cases_of_a_comparison(runner):
    exports("net/model.onnx", "net/model_fp16.onnx")
    result = runner(
        "compare", "net", "--vary", "variant=fp32,fp16", "--repeat", 1, "--iterations", 3
    )
    first, second = result.report["cases"]
    assert (first["label"], second["label"]) == ("variant=fp32", "variant=fp16")
    assert "model_fp16.onnx" in json.dumps(second)
    assert "model_fp16.onnx" not in json.dumps(first)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("net --variant q4", "no variant 'q4' of encoder_model"),
        ("net --decoder split", "decoder_with_past_model.onnx"),
        ("net/encoder_model.onnx --variant q4", "is one file"),
    ],
)
def test_what_a_folder_lacks_is_a_usage_error(runner, words, message):
    exports(
        "net/encoder_model.onnx",
        "net/decoder_model_merged.onnx",
        "net/decoder_model_merged_q4.onnx",
    )
    assert message in " ".join(runner(*words.split(), "--generate", code=2).err.split())


def test_a_voice_is_timed_against_the_audio_that_it_made(runner):
    g = Graph()
    phonemes = g.Cast(g.input("input", [1, 20], INT), to=models.FLOAT)
    g.nodes.append(models.node("Tile", [phonemes, "repeats"], ["output"]))
    g.weights.append(models.weight("repeats", [1, 400]))
    models.save(g.nodes, g.inputs, [models.value("output", [1, "time"])], g.weights)
    assert not runner("model.onnx", "--iterations", 3).report.get("real_time")
    Path("model.onnx.json").write_text('{"audio": {"sample_rate": 16000}}')
    assert runner("model.onnx", "--iterations", 3).report["real_time"]["media_ms"] == 500


def test_a_stream_covers_the_step_that_its_metadata_states(runner):
    g = Graph()
    frames, state = g.input("x", [1, 45, 80]), g.input("cache", [1, 80])
    new_state = g.Tanh(g.Add(g.ReduceMean(frames, axes=[1], keepdims=0), state))
    outputs = [models.value(g.ReduceSum(new_state), [1, 1]), models.value(new_state, [1, 80])]
    with_metadata(models.save(g.nodes, g.inputs, outputs), T="45", decode_chunk_len="32")
    report = runner("model.onnx", "--stream", "--iterations", 3).report
    assert report["real_time"]["media_ms"] == 320
