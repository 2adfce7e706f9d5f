"""Recordings in the forms that people have: whole, in windows and in chunks."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

WAVE = {"x": [-1, -1]}
SILERO = {"input": [-1, -1], "sr": ("int64", [])}
WHISPER = {"input_features": [-1, 80, -1]}


def tone(seconds=0.5, rate=16000):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(seconds * rate)) / rate)


def record(name="a.wav", seconds=0.5):
    soundfile.write(f"data/{name}", tone(seconds), 16000, subtype="FLOAT")
    return tone(seconds).astype(np.float32)


def test_every_form_of_a_recording_gives_the_same_sound(prepare):
    soundfile.write(
        "data/stereo.WAV", np.stack([tone(rate=44100) * 1.5, tone(rate=44100) / 2], 1), 44100
    )
    soundfile.write("data/narrow.flac", tone(rate=8000), 8000)
    soundfile.write("data/deep.wav", tone(rate=48000), 48000, subtype="PCM_24")
    soundfile.write("data/lossy.mp3", tone(rate=22050), 22050)
    soundfile.write("data/lossy.ogg", tone(), 16000)
    Path("data/lossy.txt").write_text("a transcript")
    made = prepare("data", WAVE, sample_rate=16000)
    assert made.all("media_ms") == [500] * 5
    assert made.manifest["passed_over"] == 1
    for index, source in enumerate(made.all("source")):
        error = np.abs(made.array(index)[0] - tone())[500:-500].max()
        assert error < (0.05 if "lossy" in source else 0.001), source


def test_what_is_not_stated_is_asked_for(prepare):
    record()
    assert "--sample-rate" in prepare.error("data", WAVE)
    assert "takes features" in prepare.error("data", WHISPER, sample_rate=16000)
    assert "--chunk" in prepare.error("data", WAVE, use="stream", sample_rate=16000)


@pytest.mark.parametrize("content", [b"", b"RIFF but no sound", None])
def test_a_damaged_or_empty_recording_is_named(prepare, content):
    record()
    record("b.wav", seconds=0)
    if content is not None:
        Path("data/b.wav").write_bytes(content)
    assert "'data/b.wav'" in prepare.error("data", WAVE, sample_rate=16000)


def test_a_length_and_whole_numbers_are_filled_in(prepare):
    sound = record()
    inputs = {"x": ("int16", [1, 1, 9000]), "x_lens": ("int32", [1])}
    arrays = prepare("data", inputs, metadata={"sample_rate": "16000"}).arrays()
    assert arrays["x_lens"].tolist() == [8000]
    assert np.allclose(arrays["x"][0, 0], np.pad(sound, (0, 1000)) * 32768, atol=0.5)


def test_the_models_own_extractor_normalises(prepare):
    sound = record()
    prepare.describe(feature_extractor_type="Wav2Vec2FeatureExtractor", sampling_rate=16000)
    assert np.allclose(prepare("data", WAVE).array(), [sound / sound.std()], atol=1e-4)
    fixed = prepare("data", {"x": [1, 9000], "attention_mask": ("int64", [1, 9000])}).arrays()
    assert fixed["attention_mask"].sum() == 8000
    assert np.allclose(fixed["x"][0, :8000], sound / sound.std(), atol=1e-4)
    assert "takes 16,000 Hz" in prepare.error("data", WAVE, sample_rate=8000)


def test_nothing_beyond_whispers_window_is_lost(prepare):
    from transformers import WhisperFeatureExtractor

    sound = record(seconds=2.5)
    prepare.describe(feature_extractor_type="WhisperFeatureExtractor", chunk_length=1)
    made = prepare("data", WHISPER, use="generate")
    assert made.all("source") == ["data/a.wav", "data/a.wav@1s", "data/a.wav@2s"]
    assert made.all("media_ms") == [1000, 1000, 500]
    assert "cut into windows of 1 s" in made.notes
    last = WhisperFeatureExtractor(chunk_length=1)(sound[32000:], sampling_rate=16000)
    assert np.array_equal(made.array(2), last.input_features)
    Path("said.csv").touch()
    assert "lasts 2.5 s" in prepare.error("data", WHISPER, labels="said.csv")


def test_silero_gets_its_context(prepare):
    sound = record(seconds=0.1)
    made = prepare("data", SILERO, {"stateN": [2, 1, 128]}, use="stream")
    chunks = made.arrays()["input"]
    assert chunks.shape == (4, 1, 576)
    assert np.array_equal(chunks[:, 0, 64:].ravel(), np.pad(sound, (0, 448)))
    assert np.array_equal(chunks[1:, 0, :64], chunks[:-1, 0, -64:])
    assert not chunks[0, 0, :64].any()
    assert made.arrays()["sr"] == 16000
    assert (made.all("media_ms"), made.manifest["chunk_ms"]) == ([100], 32)
    narrow = prepare("data", SILERO, {"stateN": [2, 1, 128]}, use="stream", sample_rate=8000)
    assert narrow.arrays()["input"].shape == (4, 1, 288)


@pytest.mark.parametrize(
    ("length", "chunk_ms", "shape"),
    [(400, None, (4, 1, 400)), (-1, 10, (10, 1, 160)), (400, 10, (10, 1, 400))],
)
def test_a_stream_is_cut_by_its_input_or_by_the_flag(prepare, length, chunk_ms, shape):
    sound = record(seconds=0.1)
    made = prepare("data", {"x": [1, length]}, use="stream", sample_rate=16000, chunk_ms=chunk_ms)
    assert made.array().shape == shape
    assert np.array_equal(made.array()[-1, 0], sound[-shape[-1] :])


def test_a_function_of_the_users_cuts_a_stream(prepare):
    sound = record(seconds=0.1)
    Path("mine.py").write_text("def preprocess(sound, rate): return sound.reshape(-1, rate // 100)")
    made = prepare("data", {"x": [1, 160]}, use="stream", preprocess="mine.py")
    assert np.array_equal(made.array(), sound.reshape(10, 1, 160))
    Path("mine.py").write_text("def preprocess(sound): return sound")
    assert "--sample-rate" in prepare.error("data", WAVE, preprocess="mine.py")
