"""Makes the samples on every core, and writes them with their manifest."""

from __future__ import annotations

import itertools
import json
import os
import time
import zipfile
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np

from ort_data.errors import DataError, counted, listed
from ort_data.files import Found
from ort_data.items import Item, Maker, Sample
from ort_data.model_files import ModelFiles
from ort_data.request import Progress, Request
from ort_data.texts import TextFile

MOST_THREADS = 8
PROGRESS_SECONDS = 0.1
NAMED_FILES = 5


class Written(NamedTuple):
    entry: dict[str, Any]  # of the manifest
    bytes: int
    note: str | None


class Items:
    """All that the data holds. Text is read again for each pass, and not kept."""

    def __init__(self, request: Request, found: Found, masks: list[str]) -> None:
        self.request, self.found, self.masks = request, found, masks
        self.count = len(found.files)
        self.notes: list[str] = []
        self.columns = ""
        self.labels_from = f"the masks in '{request.labels}'" if masks else None
        if found.kind == "text":
            self._survey_texts()

    def _survey_texts(self) -> None:
        self.count = 0
        labelled, unlabelled = [], []
        for file in self.found.files:
            text = TextFile(file.path, self.request)
            count = sum(1 for _ in text.items())
            self.count += count
            self.notes += text.notes
            if text.text_columns:
                plural = "s" if len(text.text_columns) > 1 else ""
                self.columns = f" The text is from the column{plural} {listed(text.text_columns)}."
            if text.label_column:
                labelled.append(file.path)
                self.labels_from = f"the column '{text.label_column}' of {listed(labelled[:4], 3)}"
            elif count:
                unlabelled.append(file.path)
        if labelled and unlabelled:
            raise DataError(
                f"'{labelled[0]}' has labels, and '{unlabelled[0]}' has none. "
                "Give --data only files of one sort"
            )
        if not self.count:
            raise DataError(f"{listed(self.request.data)} holds no text. Give one text a line")
        del self.notes[NAMED_FILES:]

    def __iter__(self) -> Iterator[Item]:
        for file, mask in itertools.zip_longest(self.found.files, self.masks):
            is_text = self.found.kind == "text"
            whole = [Item(file.path, file.path, mask=mask)]
            for item in TextFile(file.path, self.request).items() if is_text else whole:
                item.folder_class = self.found.class_of(file)
                yield item

    def spread(self, wanted: int) -> Iterator[Item]:
        """That many, evenly over all, from the first on."""
        return (item for at, item in enumerate(self) if at * wanted % self.count < wanted)


def _maker(request: Request, kind: str, files: ModelFiles, masks: list[str]) -> Maker:
    if kind == "pictures":
        from ort_data.pictures import PictureMaker

        return PictureMaker(request, files, masks)
    if kind == "sound":
        from ort_data.sound import sound_maker

        return sound_maker(request, files)
    from ort_data.tokens import text_maker

    return text_maker(request, files)


def _save_arrays(path: Path, arrays: dict[str, Any]) -> None:
    """As np.savez does, which takes no array called `file`, and dates each entry."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as entry:
                np.save(entry, np.asarray(array, order="C"), allow_pickle=False)


def _write(folder: Path, name: str, item: Item, sample: Sample) -> Written:
    entry = {
        "file": f"{name}.npz",
        "source": sample.source,
        "class": item.folder_class,
        "label": item.label,
        "mask": None if sample.mask is None else f"{name}.mask.npy",
        "framing": sample.framing and sample.framing._asdict(),
        "picture": None if sample.preview is None else f"{name}.jpg",
        "text": sample.text,
        "media_ms": sample.media_ms,
    }
    _save_arrays(folder / f"{name}.npz", sample.arrays)
    if sample.mask is not None:
        np.save(folder / f"{name}.mask.npy", sample.mask)
    if sample.preview is not None:
        sample.preview.save(folder / f"{name}.jpg", quality=80)
    return Written(entry, sum(array.nbytes for array in sample.arrays.values()), sample.note)


def _in_order(
    work: Callable[[int, Item], list[Written]], items: Iterator[Item], threads: int
) -> Iterator[list[Written]]:
    """Only a few items are under way at a time. The decoders and NumPy let threads run together."""
    if threads == 1:
        yield from itertools.starmap(work, enumerate(items, 1))
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[list[Written]]] = deque()
        for number, item in enumerate(items, 1):
            pending.append(pool.submit(work, number, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _make_all(
    folder: Path, request: Request, items: Items, maker: Maker, progress: Progress
) -> Iterator[Written]:
    def work(number: int, item: Item) -> list[Written]:
        return [
            _write(folder, f"{number}-{part}" if part else str(number), item, sample)
            for part, sample in enumerate(itertools.islice(maker.samples(item), request.most))
        ]

    first = work(0, next(iter(items)))
    wanted = min(items.count, request.most // len(first)) if request.most else items.count
    if request.most_bytes:
        size = max(1, sum(written.bytes for written in first))
        wanted = min(wanted, max(1, request.most_bytes // size))
    threads = min(os.cpu_count() or 1, MOST_THREADS) if maker.is_thread_safe else 1
    rest = _in_order(work, itertools.islice(items.spread(wanted), 1, None), threads)
    shown = 0.0
    for done, samples in enumerate(itertools.chain([first], rest), 1):
        yield from samples
        if done == wanted or time.monotonic() - shown > PROGRESS_SECONDS:
            shown = time.monotonic()
            progress(done, wanted)


def _json(value: object) -> bytes:
    """A file's name may not be UTF-8, which JSON must be."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def write_samples(
    folder: Path,
    request: Request,
    found: Found,
    files: ModelFiles,
    masks: list[str],
    progress: Progress,
) -> None:
    items = Items(request, found, masks)
    maker = _maker(request, found.kind, files, masks)
    noted: Counter[str] = Counter()
    examples: dict[str, str] = {}
    count = 0
    with (folder / "manifest.json").open("wb") as manifest:
        manifest.write(b'{"samples": [')
        for count, written in enumerate(_make_all(folder, request, items, maker, progress), 1):
            manifest.write(b"," * (count > 1) + b"\n" + _json(written.entry))
            if written.note:
                noted[written.note] += 1
                examples.setdefault(written.note, written.entry["source"])
        notes = [
            note.format(f"{counted(times, 'sample')} of {count:,}, such as '{examples[note]}'")
            for note, times in noted.items()
        ]
        rest = {
            "kind": found.kind,
            "how": maker.how + items.columns,
            "found": max(items.count, count),
            "passed_over": len(found.passed_over),
            "passed_over_names": found.passed_over[:NAMED_FILES],
            "notes": [*found.notes, *items.notes, *maker.notes, *notes],
            "labels_from": items.labels_from,
            **dict.fromkeys(("sample_rate", "chunk_ms", "pad_token")),
            **maker.facts,
        }
        manifest.write(b"],\n" + _json(rest)[1:])
