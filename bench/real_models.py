"""Real models with no flags, and what deriving their inputs costs beside loading them.

The first run installs PyTorch and exports the models into build/real-models/.
"""

from __future__ import annotations

import statistics
from pathlib import Path

from huggingface_hub import hf_hub_download

from bench.harness import ROOT, output_of, planning_ms, python_in, report_of, scratch, verdict

FROM_THE_HUB = {
    "all-MiniLM-L6-v2": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
}
MOST_SHARE = 0.1
MOST_MS = 5
LOADS = 3


def exported() -> dict[str, Path]:
    folder = ROOT / "build/real-models"
    folder.mkdir(parents=True, exist_ok=True)
    output_of((*python_in("export"), ROOT / "bench/export_models.py", folder), ROOT)
    return {path.stem: path for path in sorted(folder.glob("*.onnx"))}


def check(name: str, model: Path, folder: Path) -> None:
    flags = ("--warmup", 0, "--iterations", 1, "--output-dir", folder)
    try:
        reports = [report_of(model, *flags) for _ in range(LOADS)]
    except RuntimeError as error:
        verdict(f"{name} runs", str(error), False)
        return
    report = reports[0]
    codes = {warning["code"] for warning in report["warnings"]}
    notes = sorted(codes - {"default_dims", "toy_size", "no_warmup", "few_samples"})
    result = f"{[item['shape'] for item in report['inputs'][:4]]} {' '.join(notes)}"
    verdict(f"{name} runs, with finite outputs", result, "nonfinite_output" not in codes)
    if search := report["input_plan"]["search"]:
        print(f"        a search made {search['trials']} trials in {search['duration_ms']:.0f} ms")
        return
    load = statistics.median(each["load_ms"] for each in reports)
    cost = planning_ms(model)
    result = f"{cost:.1f} ms, {cost / load:.1%} of {load:.0f} ms"
    met = cost < MOST_MS or cost < MOST_SHARE * load
    verdict(f"{name} is planned in under {MOST_SHARE:.0%} or {MOST_MS} ms", result, met)


def main() -> None:
    models = {name: Path(hf_hub_download(*source)) for name, source in FROM_THE_HUB.items()}
    with scratch() as folder:
        for name, model in (models | exported()).items():
            check(name, model, folder)
