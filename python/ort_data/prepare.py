"""Finds the data, and prepares it unless the cache has it."""

from __future__ import annotations

import dataclasses
import importlib.metadata
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ort_data.cache import cached, key_of
from ort_data.errors import DataError, reason
from ort_data.files import Found, find_files
from ort_data.mask_files import find_masks
from ort_data.model_files import ModelFiles
from ort_data.own_function import split_name
from ort_data.request import Progress, Request

LIBRARIES_OF_KIND = {
    "pictures": ("pillow", "opencv-python-headless", "opencv-python"),
    "sound": ("soundfile", "soxr"),
    "text": ("tokenizers", "sentencepiece"),
}


def _stamps(paths: Iterable[str | Path]) -> Iterator[object]:
    for path in paths:
        try:
            facts = os.stat(path)
        except OSError as error:
            raise DataError(f"cannot read '{path}': {reason(error)}") from None
        # A copy may keep its time of writing, but not that of its last change.
        yield os.path.abspath(path), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _version(library: str) -> str | None:
    try:
        return importlib.metadata.version(library)
    except importlib.metadata.PackageNotFoundError:
        return None


def _facts(request: Request, found: Found, files: ModelFiles, masks: list[str]) -> Iterator[object]:
    """All that the tensors and their manifest depend on."""
    # The labels of pictures are the program's to read, unless they are masks.
    labels = request.labels if masks or found.kind != "pictures" else None
    yield dataclasses.replace(request, model="", labels=labels)
    yield labels and os.path.exists(labels)
    yield files.fingerprint()
    yield found.passed_over
    yield from _stamps(file.path for file in found.files)
    yield from _stamps(masks)
    yield [_version(name) for name in ("numpy", "transformers", *LIBRARIES_OF_KIND[found.kind])]
    yield [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    if request.flags.preprocess:
        script = split_name(request.flags.preprocess)[0]
        # It may import its neighbours.
        yield from _stamps([script, *sorted(filter(Path.is_file, script.parent.glob("*.py")))])


def prepare(request: Request, progress: Progress) -> Path:
    found = find_files(request)
    files = ModelFiles(request)
    masks = find_masks(request, found)

    def write(folder: Path) -> None:
        from ort_data.writing import write_samples

        write_samples(folder, request, found, files, masks, progress)

    return cached(key_of(_facts(request, found, files, masks)), write)
