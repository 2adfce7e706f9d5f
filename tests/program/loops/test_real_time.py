"""The length that a real-time factor is over, and what a paced run costs."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.graphs import INT, Graph
from tests.program.loops import decoders
from tests.program.loops.test_stream import lstm, saved, weights

BANDS, FRAMES = 4, 1000
GATE = ("--generate", "--new-tokens", 3, "--max-real-time-factor", 10)


def first_sentence(result):
    return " ".join(result.out.split("\n\n")[0].split())


def recogniser(masked=False):
    """Its encoder takes a window of ten seconds."""
    folder = decoders.encoder_decoder("net")
    g = decoders.Decoder()
    features = g.input("features", [1, BANDS, FRAMES])
    if masked:
        mask = g.Cast(g.input("attention_mask", [1, FRAMES], INT), to=models.FLOAT)
        features = g.Mul(features, mask)
    frames = g.Conv(features, weights(0, decoders.WIDTH, BANDS, 100), strides=[100])
    hidden = g.Tanh(g.Transpose(frames, perm=[0, 2, 1]))
    g.results.append(("last_hidden_state", hidden, [1, 10, decoders.WIDTH]))
    g.write(folder / "encoder_model.onnx")
    config = {"sampling_rate": 16000, "feature_size": BANDS, "hop_length": 160, "n_fft": 400}
    Path(folder, "preprocessor_config.json").write_text(json.dumps(config))
    return folder, "--shape", "encoder_attention_mask=1x10"


def clip(frames):
    features = weights(1, 1, BANDS, FRAMES).astype("f")
    features[..., frames:] = -0.7
    np.save("clip.npy", features)
    return "--input", "features=clip.npy"


@pytest.mark.parametrize("frames", [170, FRAMES - 2])
def test_the_factor_is_over_a_clip_and_not_its_padding(runner, frames):
    report = runner(*recogniser(), *GATE, *clip(frames)).report
    assert report["real_time"]["media_ms"] == pytest.approx(10 * frames)
    assert report["real_time"]["factor"] == pytest.approx(
        report["latency"]["mean_ms"] / frames / 10
    )


@pytest.mark.parametrize(("start", "end"), [(0, 250), (750, FRAMES), (0, FRAMES)])
def test_a_mask_gives_the_length_too(runner, start, end):
    np.save("mask.npy", np.isin(np.arange(FRAMES), range(start, end))[None].astype(np.int64))
    given = (*clip(FRAMES), "--input", "attention_mask=mask.npy")
    report = runner(*recogniser(masked=True), *GATE, *given).report
    assert report["real_time"]["media_ms"] == pytest.approx(10 * (end - start))


@pytest.mark.parametrize("padding", ["none", "in front", "noisy", "sometimes noisy"])
def test_a_window_that_does_not_end_in_padding_has_no_known_length(runner, padding):
    given = clip(FRAMES if padding in ("none", "noisy") else 170)
    features = np.load("clip.npy")
    if padding == "noisy":
        features[..., 170:] = -0.7 + 1e-4 * features[..., 170:]
    if padding == "sometimes noisy":
        features[0, 0, 170:-5:7] += 1e-4
    if padding == "in front":
        features = np.roll(features, FRAMES - 175, axis=-1)
    np.save("clip.npy", features)
    assert (
        "--chunk" in runner(*recogniser(), *GATE, *given, code=3).warnings["media_length_unknown"]
    )


def test_one_clip_of_unknown_length_among_others_settles_nothing(runner):
    Path("clips").mkdir()
    for frames in (200, FRAMES):
        clip(frames)
        np.savez(f"clips/{frames}.npz", features=np.load("clip.npy"))
    archives = ("--inputs", "clips/200.npz", "--inputs", f"clips/{FRAMES}.npz")
    result = runner(*recogniser(), *GATE, *archives, "--iterations", 6, code=3)
    assert "some of the clips" in result.warnings["media_length_unknown"]
    assert result.report["real_time"]["media_ms"] == pytest.approx(6000)


@pytest.mark.parametrize(("limit", "outcome"), [(10, "not settled"), (1e-9, "failed")])
def test_a_factor_for_new_tokens_of_our_choosing_can_only_fail(runner, limit, outcome):
    result = runner(*recogniser(), *clip(170), "--max-real-time-factor", limit, code=3)
    (gate,) = result.report["gates"]
    assert gate["outcome"] == outcome
    assert "--new-tokens" in gate["message"]


def test_an_unknown_length_is_said_first_and_settles_only_other_gates(runner):
    model = recogniser()
    assert "length is unknown" in first_sentence(runner(*model, *GATE, code=3))
    assert "media_length_unknown" in runner(*model, *GATE, *clip(0), code=3).warnings
    runner(*model, *GATE[:3], "--min-tokens-per-s", 0.01)
    assert runner(*model, *GATE, "--chunk", "2s").report["real_time"]["media_ms"] == 2000


def test_a_paced_run_gives_its_share_of_a_cpu_first(runner):
    paced = ("--stream", "--chunk", "20ms", "--paced", "--iterations", 25, "--threads", 1)
    result = runner(lstm()[0], *paced)
    (process,) = result.report["processes"]
    shown = re.search(r"using ([\d.]+)% of a CPU", first_sentence(result))
    share = process["cpu_ms"] * 25 / process["duration_ms"]
    assert float(shown[1]) == pytest.approx(100 * share, abs=0.5)
    assert "spinning" not in first_sentence(result)


def test_spinning_is_named_once_a_run_without_it_has_shown_it(runner):
    g = Graph()
    model = saved(g, [(g.MatMul(g.input("x", [64, 128]), weights(0, 128, 128)), [64, 128])])
    paced = (model, "--rate", 50, "--iterations", 50, "--threads", 2)
    result = runner(*paced)
    assert "mostly in spinning" in first_sentence(result)
    assert "--intra-op-spinning off" in result.warnings["idle_spinning"]
    assert "idle_spinning" not in runner(*paced, "--intra-op-spinning", "off").warnings
