"""ONNX Runtime against tract and against Python on three real models, at one thread each."""

import sys
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download

from bench.harness import report_of, scratch, verdict

LIGHT_MODELS = Path(onnx.__file__).parent / "backend/test/data/light"
ROUNDS = 6


def main() -> None:
    minilm = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    real_models = {
        "MiniLM-L6, 32 tokens": (minilm, "--dim", "sequence_length=32"),
        "SqueezeNet": (LIGHT_MODELS / "light_squeezenet.onnx",),
        "ResNet-50": (LIGHT_MODELS / "light_resnet50.onnx",),
    }
    engines = ("--vary", "engine=ort,tract,python", "--python", sys.executable, "--threads", 1)
    with scratch() as folder:
        for name, (model, *sizes) in real_models.items():
            flags = (*sizes, *engines, "--repeat", ROUNDS, "--output-dir", folder)
            ort, *others = report_of(Path(str(model)), *map(str, flags), command="compare")["cases"]
            for case in others:
                interval = f"{case['ratio_low']:.2f} to {case['ratio_high']:.2f}"
                result = f"{case['ratio']:.2f}x ({interval}) of {ort['p50_ms']:.1f} ms"
                verdict(
                    f"{name}, {case['label']}, same outputs", result, case["outputs_match"] is True
                )
