"""The files beside a model that describe its processor or its tokeniser."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from ort_data.errors import DataError, reason
from ort_data.request import Request

EXPORTS_FOLDER = "onnx"  # Hub repositories keep their graphs there, one below these files.
PROCESSORS = ("preprocessor_config.json", "processor_config.json")
VOCABULARIES = (
    *("tokenizer.json", "vocab.txt", "vocab.json", "tokenizer.model", "spiece.model"),
    *("spm.model", "sentencepiece.bpe.model", "source.spm"),
)
DESCRIBING = (
    *PROCESSORS,
    *VOCABULARIES,
    *("config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("merges.txt", "normalizer.json", "target.spm", "sentence_bert_config.json"),
)


class ModelFiles:
    def __init__(self, request: Request) -> None:
        chosen = request.flags.processor
        if chosen and not os.path.exists(chosen):
            raise DataError(f"'{chosen}' does not exist. Give --processor the folder of its files")
        # Links stay as they are: in the hub's cache, their targets have no neighbours.
        path = Path(os.path.abspath(chosen or request.model))
        folder = path if path.is_dir() else path.parent
        self.folders = [folder, folder.parent] if folder.name == EXPORTS_FOLDER else [folder]

    def find(self, *names: str) -> Path | None:
        paths = (folder / name for folder in self.folders for name in names)
        return next(filter(Path.is_file, paths), None)

    def read(self, *names: str) -> dict[str, Any]:
        """Empty if there is no such file."""
        path = self.find(*names)
        try:
            config = json.loads(path.read_bytes()) if path else {}
            if not isinstance(config, dict):
                raise ValueError("it holds no JSON object")
        except (OSError, ValueError) as error:
            raise DataError(f"cannot read '{path}': {reason(error)}. Fetch it again") from None
        return config

    def fingerprint(self) -> list[tuple[str, str]]:
        """By content, so that the converted copies of a model share their tensors."""
        paths = (folder / name for folder in self.folders for name in DESCRIBING)
        try:
            return [
                (path.name, hashlib.sha256(path.read_bytes()).hexdigest())
                for path in filter(Path.is_file, paths)
            ]
        except OSError as error:
            raise DataError(f"cannot read '{error.filename}': {reason(error)}") from None


def load_from_transformers(auto_class: str, path: Path, **options: Any) -> Any:
    """What the file describes. Code that came with the model never runs."""
    import transformers

    try:
        return getattr(transformers, auto_class).from_pretrained(
            str(path.parent), trust_remote_code=False, local_files_only=True, **options
        )
    except Exception as error:
        raise DataError(
            f"transformers {transformers.__version__} cannot load '{path}' without torch and the "
            f"model's own code: {reason(error)}. Use --preprocess FILE.py for this model"
        ) from None


def load_processor(auto_class: str, files: ModelFiles, **options: Any) -> Any:
    """None if the folder names none."""
    path = files.find(*PROCESSORS)
    if path and auto_class in files.read(*PROCESSORS).get("auto_map", {}):
        # transformers would put a class of its own in that one's place.
        raise DataError(
            f"'{path}' names a processor in the model's own code, which is never run. "
            "If you trust it, call it from a function of your own: --preprocess FILE.py"
        )
    return path and load_from_transformers(auto_class, path, **options)


def processor_name(processor: Any) -> str:
    import transformers

    return (
        f"{type(processor).__name__.removesuffix('Pil')} of transformers {transformers.__version__}"
    )
