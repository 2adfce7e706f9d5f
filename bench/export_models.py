"""Exports models from their own frameworks, small and with random weights, into a folder.

It runs in the `export` environment of pins.json, which only `./dev bench real_models` installs.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision
import transformers
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

Axes = dict[int, str]
TOKENS = {0: "batch_size", 1: "sequence_length"}
IMAGE = {0: "batch_size", 1: "num_channels", 2: "height", 3: "width"}
SMALL = {"hidden_size": 128, "num_hidden_layers": 4, "num_attention_heads": 4}


def export(
    path: Path, model: Any, call: Callable[..., Any], inputs: dict[str, tuple[Any, Axes]]
) -> None:
    """`inputs` has an example and the open axes of each argument of `call`."""
    wrapper = torch.nn.Module()
    wrapper.model = model
    wrapper.forward = call
    torch.onnx.export(
        wrapper.eval(),
        tuple(example for example, _ in inputs.values()),
        path,
        input_names=list(inputs),
        dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
        opset_version=17,
        dynamo=False,
    )


def ones(*shape: int) -> Any:
    return torch.ones(shape, dtype=torch.int64)


def llama_with_cache(path: Path) -> None:
    config = transformers.LlamaConfig(**SMALL, intermediate_size=256, num_key_value_heads=2)
    model = transformers.LlamaForCausalLM(config)

    def call(ids: Any, mask: Any, positions: Any, *past: Any) -> Any:
        cache = tuple(zip(past[::2], past[1::2]))
        return model(ids, mask, positions, cache, use_cache=True, return_dict=False)

    inputs = {
        "input_ids": (ones(2, 3), TOKENS),
        "attention_mask": (ones(2, 8), {0: "batch_size", 1: "past_sequence_length + 1"}),
        "position_ids": (ones(2, 3), TOKENS),
    }
    for layer in range(config.num_hidden_layers):
        for part in ("key", "value"):
            axes = {0: "batch_size", 2: "past_sequence_length"}
            inputs[f"past_key_values.{layer}.{part}"] = (torch.rand(2, 2, 5, 32), axes)
    export(path, model, call, inputs)


def t5(path: Path) -> None:
    model = transformers.T5Model(transformers.T5Config(d_model=128, d_ff=256, num_layers=2))
    inputs = {
        "input_ids": (ones(2, 5), TOKENS),
        "attention_mask": (ones(2, 5), TOKENS),
        "decoder_input_ids": (ones(2, 3), {0: "batch_size", 1: "decoder_length"}),
    }
    export(path, model, lambda *given: model(*given, use_cache=False)[0], inputs)


def whisper_encoder(path: Path) -> None:
    model = transformers.WhisperModel(transformers.WhisperConfig()).encoder
    axes = {0: "batch_size", 1: "feature_size", 2: "frames"}
    export(path, model, lambda x: model(x)[0], {"features": (torch.rand(1, 80, 3000), axes)})


def wav2vec2(path: Path) -> None:
    model = transformers.Wav2Vec2ForCTC(transformers.Wav2Vec2Config(**SMALL))
    export(path, model, lambda x: model(x)[0], {"input_values": (torch.rand(1, 16000), TOKENS)})


def vit(path: Path) -> None:
    model = transformers.ViTForImageClassification(transformers.ViTConfig(**SMALL))
    export(path, model, lambda x: model(x)[0], {"pixels": (torch.rand(2, 3, 224, 224), IMAGE)})


def segformer(path: Path) -> None:
    model = transformers.SegformerForSemanticSegmentation(transformers.SegformerConfig())
    export(path, model, lambda x: model(x)[0], {"pixels": (torch.rand(2, 3, 128, 128), IMAGE)})


def ssdlite_detector(path: Path) -> None:
    model = torchvision.models.detection.ssdlite320_mobilenet_v3_large(
        weights_backbone=None, num_classes=4
    )
    inputs = {"image": (torch.rand(3, 320, 320), {1: "height", 2: "width"})}
    export(path, model, lambda x: tuple(model([x])[0].values()), inputs)


def packed_lstm(path: Path) -> None:
    model = torch.nn.LSTM(80, 256, 2, batch_first=True)

    def call(frames: Any, counts: Any) -> Any:
        return model(torch.nn.utils.rnn.pack_padded_sequence(frames, counts, True))[1][0]

    inputs = {"a": (torch.rand(1, 9, 80), TOKENS), "b": (ones(1) * 9, {0: "batch_size"})}
    export(path, model, call, inputs)


def sklearn_pipeline(path: Path) -> None:
    random = np.random.default_rng(0)
    rows = np.empty((300, 4), object)
    rows[:, 0] = random.choice(["red", "green", "blue"], len(rows))
    rows[:, 1] = random.choice(["S", "M", "L"], len(rows))
    rows[:, 2:] = random.random((len(rows), 2))
    columns = ColumnTransformer([("a", OneHotEncoder(), [0, 1]), ("b", StandardScaler(), [2, 3])])
    model = make_pipeline(columns, RandomForestClassifier(random_state=0))
    model.fit(rows, random.integers(3, size=len(rows)))
    types = [("labels", StringTensorType([None, 2])), ("numbers", FloatTensorType([None, 2]))]
    path.write_bytes(to_onnx(model, initial_types=types, target_opset=17).SerializeToString())


EXPORTS = (
    *(llama_with_cache, t5, whisper_encoder, wav2vec2, vit, segformer),
    *(ssdlite_detector, packed_lstm, sklearn_pipeline),
)

if __name__ == "__main__":
    for make in EXPORTS:
        target = Path(sys.argv[1], f"{make.__name__}.onnx")
        if not target.exists():
            torch.manual_seed(0)
            make(target.with_suffix(".partial"))
            target.with_suffix(".partial").rename(target)
