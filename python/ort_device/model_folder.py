"""Picks the graphs of a folder that a run will use, by the rules of src/model/folder/.

The device sees only these, so what the others would make ort_runner refuse is refused here.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path, PureWindowsPath

from ort_device.errors import UsageError

EXPORTS = "onnx"
GENAI_CONFIG = "genai_config.json"
PLAIN = "fp32"
MERGED, FIRST, LATER = "decoder_model_merged", "decoder_model", "decoder_with_past_model"
FRONT = {"encoder_model": "encoder", "embed_tokens": "embedding"}
NAMES = (
    rf"({MERGED}|{LATER}|{FIRST}|encoder_model|embed_tokens|model)(?:[._-]([A-Za-z].*))?",
    r"(.*)[._-]((?i:fp32|fp16|bf16|u?int[48]|quant(?:ized)?|q[1248](?:f16)?|bnb4))",
    r"(.*)()",
)
OTHER_SPELLING = {"q8": "quantized", "quantized": "q8"}

Variants = dict[str, Path]
Roles = dict[str, str]  # a stage -> encoder, embedding or decoder


def _graphs_in(folder: Path) -> list[Path]:
    found = (file for file in folder.glob("[!.]*") if file.suffix.lower() in (".onnx", ".ort"))
    return [file for file in found if not file.is_dir()]


def _listing(folder: Path) -> dict[str, Variants]:
    graphs = _graphs_in(folder) or _graphs_in(folder / EXPORTS)
    if not graphs:
        raise UsageError(
            f"the folder {folder} holds no .onnx or .ort file. "
            "Name a model's file, or the folder that its exporter wrote."
        )
    stages: dict[str, Variants] = {}
    for file in sorted(graphs, key=lambda f: (f.suffix.lower(), len(f.stem), f.name)):
        name = next(filter(None, (re.fullmatch(rule, file.stem, re.DOTALL) for rule in NAMES)))
        stages.setdefault(name[1], {}).setdefault((name[2] or PLAIN).lower(), file)
    return stages


def _chain(names: set[str], decoder: str | None) -> Roles | None:
    front = {name: role for name, role in FRONT.items() if name in names}
    if "model" in names and not front and not decoder:
        return {"model": "decoder"}
    forms = {"merged": {MERGED}, "split": {FIRST, LATER}}
    wanted = [forms.get(decoder.lower(), {""})] if decoder else [*forms.values(), {FIRST}]
    if form := next((form for form in wanted if form <= names), None):
        chain = front | dict.fromkeys(sorted(form), "decoder")
    elif decoder or LATER in names:
        return None
    elif "model" in names or len(names) == 1:
        return {"model" if "model" in names else min(names): "decoder"}
    else:
        stem = min((n for n in names if n.endswith("encoder")), default="").removesuffix("encoder")
        chain = {stem + role: role for role in ("encoder", "decoder")}
    leaves_nothing_out = names - {"model", MERGED, FIRST, LATER} <= set(chain) <= names
    return chain if leaves_nothing_out else None


def _default(variants: set[str]) -> str:
    return min(variants) if len(variants) == 1 else PLAIN if PLAIN in variants else ""


def _variant_files(
    folder: Path, stages: dict[str, Variants], chain: Roles, variant: str | None
) -> list[Path]:
    entries = (entry.rpartition("=") for entry in re.split("[+,]", (variant or "").lower()))
    asked = [(target.strip(), re.sub("^[._]", "", name.strip())) for target, _, name in entries]
    if variant is None:
        asked = [("", _default(set.intersection(*(set(stages[stage]) for stage in chain))))]
    files = []
    for stage, role in chain.items():
        has = stages[stage]
        own = [name for target, name in asked if target in (stage.lower(), role)]
        name = (own or [dict(asked).get("", "")])[-1] or _default(set(has))
        file = has.get(name) or has.get(OTHER_SPELLING.get(name, ""))
        if file is None:
            problem = f"no variant '{name}'" if name else "no default variant"
            raise UsageError(
                f"{folder} has {problem} of {stage}. It has: {', '.join(sorted(has))}. "
                f"Give --variant NAME, or NAME+{stage}={min(has)} to set that stage apart."
            )
        files.append(file)
    return files


def _named_by_genai(folder: Path) -> list[Path]:
    """What is wrong with the configuration is for ort_runner to say."""
    try:
        model = json.loads((folder / GENAI_CONFIG).read_bytes())["model"]
        names = [model.get(role, {}).get("filename") for role in (*FRONT.values(), "decoder")]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
    files = []
    for name in (name for name in names if isinstance(name, str)):
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            raise UsageError(
                f"{folder / GENAI_CONFIG} names '{name}', outside its folder. Move that file in."
            )
        if os.path.isfile(folder / name):
            files.append(folder / name)
    return files


def graphs(folder: Path, variant: str | None, decoder: str | None) -> list[Path]:
    if variant is None and decoder is None and (folder / GENAI_CONFIG).is_file():
        return _named_by_genai(folder)
    stages = _listing(folder)
    chain = _chain(set(stages), decoder)
    if chain is None:
        form = f" with --decoder {decoder}" if decoder else ""
        raise UsageError(
            f"{folder} has {', '.join(sorted(stages))}, which do not make one model{form}. "
            "Name one file, or a folder with just an encoder, a token embedding and a decoder."
        )
    files = _variant_files(folder, stages, chain, variant)
    for file in files:
        if not file.is_file():
            raise UsageError(f"{file} leads to no file. Download the model again.")
    return files
