"""A classifier that int8 makes faster, with one layer that it ruins, and helpers that stand in."""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from tests.program import models

WIDTH, CLASSES = 1024, 10
LAYERS = ("first", "second", "third", "fragile", "head")
QUICK = ("--threads", 1, "--time-budget", 90, "--progress", "off")


def samples(count, seed):
    centres = np.random.default_rng(0).normal(size=(CLASSES, 256))
    random = np.random.default_rng(seed)
    labels = random.integers(0, CLASSES, count)
    return (centres[labels] + random.normal(0, 0.4, (count, 256))).astype(np.float32), labels


@cache
def _weights():
    random = np.random.default_rng(1)
    first, second, third, fragile = (
        random.normal(size=shape) * (2 / shape[0]) ** 0.5
        for shape in ((256, WIDTH), (WIDTH, WIDTH), (WIDTH, WIDTH // 2), (WIDTH // 2, 64))
    )
    hidden, labels = samples(2000, 2)
    for weight in (first, second, third, fragile):
        hidden = np.maximum(hidden @ weight, 0)
    head = np.linalg.lstsq(hidden, 12 * np.eye(CLASSES)[labels], rcond=1e-3)[0]
    # Each channel comes twice, with large weights that cancel until they are rounded.
    large = 300 * random.normal(size=fragile.shape) * fragile.std()
    return first, second, np.hstack([third, third]), np.vstack([fragile + large, -large]), head


def classifier(path="model.onnx", **options):
    nodes, weights, flowing = [], [], "x"
    for name, values in zip(LAYERS, _weights()):
        made = "logits" if name == "head" else f"{name}_sum"
        weights.append(models.weight(f"{name}_weight", values.astype(np.float32)))
        nodes.append(models.node("MatMul", [flowing, f"{name}_weight"], [made], name))
        if name != "head":
            nodes.append(models.node("Relu", [made], [flowing := f"{name}_out"], f"{name}_relu"))
    ends = [models.value("x", ["batch", 256])], [models.value("logits", ["batch", CLASSES])]
    model = onnx.load(models.save(nodes, *ends, weights, path=path))
    model.doc_string, model.producer_name = "Sorts points.", "a test"
    onnx.helper.set_model_props(model, {"licence": "MIT"})
    onnx.save(model, path, **options)
    return Path(path)


def data(count=300, path="data.npz"):
    points, labels = samples(count, 3)
    np.savez(path, x=points, truth=labels)
    return "--data", path, "--labels", "truth"


def accuracy_of(path):
    """On samples that no command is given, and in one batch."""
    points, labels = samples(1000, 4)
    (logits,) = onnxruntime.InferenceSession(path).run(None, {"x": points})
    return (logits.argmax(1) == labels).mean()


def operators_of(path):
    return {node.name: node.op_type for node in onnx.load(path).graph.node}


def quantised(path="int8.onnx", spared=("fragile",)):
    from onnxruntime.quantization import quantize_dynamic

    options = {"reduce_range": True, "per_channel": True, "nodes_to_exclude": list(spared)}
    quantize_dynamic("model.onnx", path, **options)
    return path


def failing_helper():
    """Each conversion fails at once, which leaves the search the user's own copies."""
    reply = json.dumps({"error": "not today", "cause": "other"})
    helper = Path("failing-python").absolute()
    helper.write_text(f"#!{sys.executable} -S\nprint('reply', {reply!r})\n")
    helper.chmod(0o755)
    return str(helper)


def without_converters(runner):
    runner.environment["ORT_RUNNER_HELPER_PYTHON"] = failing_helper()


def hidden_in(folder):
    return [path.name for path in Path(folder).rglob(".*")]
