"""Makes the missing models and data. It runs in the environment `tasks`."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import timm
import torch
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, ViTImageProcessor

from bench.harness import made_once
from bench.loops.models import checkpoint
from bench.optimize.data import fashion_mnist, make_data
from bench.optimize.subjects import SUBJECTS
from bench.tasks.making.models import MAKERS
from bench.tasks.subjects import BY_NAME

IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


def from_timm(name: str) -> Any:
    weights = {"file": checkpoint(f"timm/{name}") / "model.safetensors"}
    return timm.create_model(name, pretrained=True, num_classes=0, pretrained_cfg_overlay=weights)


def dinov2() -> Any:
    wrapper = torch.nn.Module()
    wrapper.model = AutoModel.from_pretrained(checkpoint("facebook/dinov2-small"))
    wrapper.forward = lambda pixels: wrapper.model(pixels).pooler_output
    return wrapper


def for_clothes(backbone_of: Callable[[], Any], side: int, folder: Path) -> None:
    """A pretrained network, with a last layer that is fitted to Fashion-MNIST's training set."""
    backbone, process = backbone_of().eval(), ViTImageProcessor(size=side, **IMAGENET)
    pictures, labels = zip(*fashion_mnist("train", 1000))
    pixels = process(pictures, return_tensors="pt").pixel_values
    with torch.no_grad():
        features = torch.cat([backbone(some) for some in pixels.split(8)])
    fitted = LogisticRegression(max_iter=300).fit(features, labels)
    head = torch.nn.Linear(features.shape[1], len(fitted.classes_))
    head.load_state_dict(
        {"weight": torch.tensor(fitted.coef_), "bias": torch.tensor(fitted.intercept_)}
    )
    names = {"input_names": ["pixel_values"], "output_names": ["logits"]}
    axes = {"dynamic_axes": {"pixel_values": {0: "batch"}, "logits": {0: "batch"}}}
    model, path = torch.nn.Sequential(backbone, head).eval(), folder / "model.onnx"
    torch.onnx.export(model, (pixels[:1],), path, opset_version=17, dynamo=False, **names, **axes)
    process.save_pretrained(folder)


def as_for_tasks(name: str, folder: Path) -> None:
    shutil.copytree(made_once(BY_NAME[name].folder, MAKERS[name]), folder, dirs_exist_ok=True)


OWN_MAKERS = {
    "resnet-50": partial(for_clothes, partial(from_timm, "resnet50.a1_in1k"), 224),
    "mobilenet-v2": partial(for_clothes, partial(from_timm, "mobilenetv2_100.ra_in1k"), 224),
    "dinov2-small": partial(for_clothes, dinov2, 112),
}

make_data()
for subject in SUBJECTS:
    made_once(subject.folder, OWN_MAKERS.get(subject.name, partial(as_for_tasks, subject.name)))
