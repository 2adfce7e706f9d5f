"""Has one peer convert a copy of a model's folder in place, with its default settings."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nncf
import onnx
import torch
from olive.data.config import DataConfig
from olive.data.registry import Registry
from olive.model import ONNXModelHandler
from olive.passes.olive_pass import create_pass_from_dict
from olive.passes.onnx.quantization import OnnxDynamicQuantization, OnnxStaticQuantization
from onnxruntime import quantization

from bench.optimize.subjects import BY_NAME, MAX_DROP, Subject
from bench.optimize.validation import Sample, first_graph_in, samples_of, score_of

CALIBRATED_ON = 300  # as NNCF does by default


def ort_dynamic(_: Subject, folder: Path) -> None:
    for graph in folder.glob("*.onnx"):
        quantization.quantize_dynamic(graph, graph)


def ort_static(subject: Subject, folder: Path) -> None:
    feeds = (feed for feed, _ in samples_of(subject)[:CALIBRATED_ON])
    reader = SimpleNamespace(get_next=partial(next, feeds, None))
    quantization.quantize_static(first_graph_in(folder), first_graph_in(folder), reader)


def with_nncf(subject: Subject, folder: Path, controls_accuracy: bool) -> None:
    model = onnx.load(first_graph_in(folder))
    data = nncf.Dataset(samples_of(subject), lambda sample: sample[0])
    has_attention = sum(node.op_type == "Softmax" for node in model.graph.node) > 1
    options: dict[str, Any] = {"model_type": nncf.ModelType.TRANSFORMER if has_attention else None}
    if controls_accuracy:
        options |= {"validation_fn": partial(score_of, subject, folder), "max_drop": MAX_DROP}
        model = nncf.quantize_with_accuracy_control(model, data, data, **options)
    else:
        model = nncf.quantize(model, data, **options)
    onnx.save(model, first_graph_in(folder))


def with_olive(kind: Any, options: dict[str, Any], graph: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        step = create_pass_from_dict(kind, options, disable_search=True)
        made = step.run(ONNXModelHandler(str(graph)), str(Path(scratch, "model.onnx")))
        shutil.copy(made.model_path, graph)


def olive_dynamic(_: Subject, folder: Path) -> None:
    for graph in folder.glob("*.onnx"):
        with_olive(OnnxDynamicQuantization, {}, graph)


def olive_static(subject: Subject, folder: Path) -> None:
    def given_samples(*_: object, **__: object) -> list[Sample]:
        feeds = (feed for feed, _ in samples_of(subject)[:CALIBRATED_ON])
        return [({name: torch.tensor(array) for name, array in f.items()}, 0) for f in feeds]

    Registry.register_dataloader()(given_samples)
    data = DataConfig(name="given", dataloader_config={"type": "given_samples"})
    with_olive(OnnxStaticQuantization, {"data_config": data}, first_graph_in(folder))


CONVERTERS: dict[str, Callable[[Subject, Path], None]] = {
    "ort-dynamic": ort_dynamic,
    "ort-static": ort_static,
    "nncf": partial(with_nncf, controls_accuracy=False),
    "nncf-control": partial(with_nncf, controls_accuracy=True),
    "olive-dynamic": olive_dynamic,
    "olive-static": olive_static,
}

# Only a failure from here on is the peer's. A broken environment stops the benchmark.
start, failure = time.perf_counter(), None
try:
    CONVERTERS[sys.argv[2]](BY_NAME[sys.argv[1]], Path(sys.argv[3]))
except Exception as error:
    failure = f"{type(error).__name__}: {error}".splitlines()[0][:90]
print("\n" + json.dumps({"seconds": time.perf_counter() - start, "failure": failure}))
