"""A YOLOv8 and a segmenter, each trained for a few minutes on drawn shapes."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn
from torchvision.ops import nms
from transformers import SegformerImageProcessor
from ultralytics import YOLO
from ultralytics.cfg import get_cfg
from ultralytics.nn.tasks import DetectionModel, yaml_model_load
from ultralytics.utils.ops import xywh2xyxy

from bench.tasks.making.shapes import MASK_SIDE, NAMES, VOID, Drawing, drawing, small_shapes

BATCH = 12
YOLO_SIDE = 128


def pixels(drawings: list[Drawing]) -> Any:
    stacked = np.stack([np.asarray(each.picture) for each in drawings])
    return torch.from_numpy(stacked).permute(0, 3, 1, 2) / 255


def train(model: Any, steps: int, loss_of_a_batch: Callable[[], Any]) -> None:
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.008, total_steps=steps)
    model.train()
    for _ in range(steps):
        optimiser.zero_grad()
        loss_of_a_batch().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 10)
        optimiser.step()
        schedule.step()
    model.eval()


def yolo(folder: Path) -> None:
    """YOLOv8n at half its width. `weights.pt` is for Ultralytics' own exporter."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    layout = yaml_model_load("yolov8n.yaml") | {"scales": {"n": [0.33, 0.125, 1024]}}
    model = DetectionModel(layout, nc=len(NAMES), verbose=False)
    model.args, model.names = get_cfg(), dict(enumerate(NAMES))

    def loss() -> Any:
        made = [drawing(random, (YOLO_SIDE, YOLO_SIDE), 5, 21) for _ in range(BATCH)]
        rows = [(at, kind, *box) for at, each in enumerate(made) for kind, box in each.boxes]
        table = torch.tensor(rows, dtype=torch.float32)
        first, last = table[:, 2:4], table[:, 4:]
        boxes = torch.cat([(first + last) / 2, last - first], 1) / YOLO_SIDE
        batch = {"img": pixels(made), "batch_idx": table[:, 0], "cls": table[:, 1:2]}
        return model.loss(batch | {"bboxes": boxes})[0].sum()

    train(model, 700, loss)
    model.criterion, model.args = None, {}
    torch.save({"model": model, "train_args": {}}, folder / "weights.pt")


def export_yolo(weights: Path, folder: Path, **options: Any) -> None:
    copy = folder / "model.pt"
    copy.write_bytes(weights.read_bytes())
    YOLO(copy).export(format="onnx", imgsz=YOLO_SIDE, opset=17, simplify=False, **options)
    copy.unlink()


def export_rows(weights: Path, like: Path, folder: Path) -> None:
    """With torchvision's NMS and outputs, whose lengths vary, and the metadata of `like`."""
    wrapper = nn.Module()
    wrapper.model = YOLO(weights).model

    def detect(images: Any) -> Any:
        rows = wrapper.model(images)[0][0].T
        scores, labels = rows[:, 4:].max(1)
        sure = scores > 0.25
        boxes, scores, labels = xywh2xyxy(rows[:, :4])[sure], scores[sure], labels[sure]
        left = nms(boxes + labels[:, None] * 1000, scores, 0.7)
        return boxes[left], labels[left], scores[left]

    wrapper.forward = detect
    path, outputs = folder / "model.onnx", ["boxes", "labels", "scores"]
    names = {"input_names": ["images"], "output_names": outputs}
    axes = {"dynamic_axes": {name: {0: "detections"} for name in outputs}}
    example = (torch.rand(1, 3, YOLO_SIDE, YOLO_SIDE),)
    torch.onnx.export(
        wrapper.eval(), example, path, opset_version=17, dynamo=False, **names, **axes
    )
    model = onnx.load(path)
    model.metadata_props.extend(onnx.load(like).metadata_props)
    onnx.save(model, path)


def segmenter(folder: Path) -> None:
    torch.manual_seed(0)
    random = np.random.default_rng(0)

    def layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> Any:
        convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
        return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())

    model = nn.Sequential(
        *(layer(3, 12, 2), layer(12, 16), layer(16, 16, 1, 2), layer(16, 16, 1, 2), layer(16, 16)),
        nn.Conv2d(16, len(NAMES) + 1, 1),
        nn.Upsample(scale_factor=2, mode="bilinear"),
    )

    def loss() -> Any:
        made = [small_shapes(random, 10) for _ in range(BATCH)]
        masks = torch.from_numpy(np.stack([np.asarray(each.mask) for each in made])).long()
        return nn.functional.cross_entropy(model(pixels(made) * 2 - 1), masks, ignore_index=VOID)

    train(model, 500, loss)
    names = {"input_names": ["pixel_values"], "output_names": ["logits"]}
    example = (torch.zeros(1, 3, MASK_SIDE, MASK_SIDE),)
    torch.onnx.export(
        model, example, folder / "model.onnx", opset_version=17, dynamo=False, **names
    )
    halves = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    SegformerImageProcessor(size=MASK_SIDE, **halves).save_pretrained(folder)
    config = {"id2label": dict(enumerate(("background", *NAMES)))}
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
