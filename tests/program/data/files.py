"""Pictures, sound and small models whose answers numpy knows."""

import json
import wave
from pathlib import Path

import numpy as np
from PIL import Image

from tests.program import models

COLOURS = {"blue": (0, 0, 200), "green": (0, 200, 0), "red": (200, 0, 0)}
PLAIN = ("--mean", "0", "--std", "1")
QUICK = ("--threads", "1", "--warmup", "0")


def colour_model(path="model.onnx", size=8, batch="batch", names=None, weight=1.0):
    """Its classes are red, green and blue, in that order."""
    nodes = [
        models.node("ReduceMean", ["x"], ["mean"], axes=[2, 3], keepdims=0),
        models.node("MatMul", ["mean", "w"], ["logits"]),
    ]
    ends = [models.value("x", [batch, 3, size, size])], [models.value("logits", [batch, 3])]
    weights = [models.weight("w", np.eye(3, dtype=np.float32) * weight)]
    saved = models.save(nodes, *ends, weights, path=path)
    if names:
        saved.with_name("config.json").write_text(json.dumps({"id2label": dict(enumerate(names))}))
    return saved


def pictures(folder="pets", each=2, rename=None):
    for name, colour in COLOURS.items():
        inner = Path(folder, (rename or {}).get(name, name))
        inner.mkdir(parents=True)
        for number in range(each):
            shade = tuple(channel + number % 50 for channel in colour)
            Image.new("RGB", (12, 10), shade).save(inner / f"{name}{number}.png")
    return ("--data", folder, *PLAIN)


def recording(path, seconds, rate=16000):
    Path(path).parent.mkdir(exist_ok=True)
    tone = np.sin(np.arange(round(seconds * rate)) / 10) * 9000
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(tone.astype("<i2").tobytes())


def listener(path="model.onnx"):
    """A stream that sums its chunks of 160 samples."""
    nodes = [
        models.node("Add", ["audio", "state_in"], ["state_out"]),
        models.node("Tanh", ["state_out"], ["y"]),
    ]
    inputs, outputs = (
        [models.value(name, [1, 160]) for name in names]
        for names in (("audio", "state_in"), ("y", "state_out"))
    )
    return models.save(nodes, inputs, outputs, path=path)
