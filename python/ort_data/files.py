"""Which files --data stands for, what kind they are, and which class each one's folder names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ort_data.errors import DataError, counted, listed, reason
from ort_data.request import Request
from ort_data.roles import main_input

ENDINGS = {
    "pictures": "jpg jpeg jpe jfif png bmp gif tif tiff webp avif ppm pgm pbm pnm jp2 tga",
    "sound": "wav wave flac mp3 ogg oga opus aif aiff aifc au caf w64 sph",
    "text": "txt text csv tsv jsonl ndjson",
}
KIND_OF_ENDING = {end: kind for kind, ends in ENDINGS.items() for end in ends.split()}
UNREADABLE = {
    "pictures": "heic heif jxl dng cr2 nef arw",
    "sound": "m4a aac wma amr webm",
    "text": "parquet arrow xls xlsx",
}
READABLE = {"pictures": "JPEG or PNG", "sound": "WAV or FLAC", "text": "CSV"}
NOUNS = {"pictures": "a picture", "sound": "sound", "text": "text"}
ABOUT_THE_DATA = ("readme", "license", "licence", "copying", "citation")
MASK_FOLDER = re.compile(
    r"(masks|labels|annotations|segmentation|ground.?truth).*|gt", re.IGNORECASE
)
MASK_ENDING = re.compile(r"[-_. ](mask|gt|seg)$", re.IGNORECASE)
SPLITS = {"train", "training", "val", "valid", "validation", "dev", "test", "testing"}


class File(NamedTuple):
    path: str  # as typed, with the part below it
    folders: tuple[str, ...] = ()  # between the two
    is_named: bool = False  # by the user


@dataclass
class Found:
    kind: str
    files: list[File]
    class_depth: int | None  # the place in a file's `folders` that names its class
    passed_over: list[str]
    notes: list[str]

    def class_of(self, file: File) -> str | None:
        return None if self.class_depth is None else file.folders[self.class_depth]


def ending(path: str) -> str:
    return os.path.splitext(path)[1][1:].lower()


def kind_of(file: File) -> str | None:
    if file.is_named:
        return "text" if ending(file.path) == "json" else KIND_OF_ENDING.get(ending(file.path))
    name = os.path.basename(file.path).lower()
    kind = KIND_OF_ENDING.get(ending(name))
    is_about = kind == "text" and name.split(".")[0] in ABOUT_THE_DATA
    return None if is_about or _is_hidden(name) else kind


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "@eadir")


def _natural(entry: os.DirEntry[str]) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", entry.name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], entry.name


def walk(folder: str, below: tuple[str, ...] = (), above: tuple[str, ...] = ()) -> Iterator[File]:
    """In natural order, through links. A hidden folder counts as one file."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=_natural)
    except OSError as error:
        raise DataError(f"cannot read the folder '{folder}': {reason(error)}") from None
    for entry in entries:
        if entry.is_dir() and not _is_hidden(entry.name):
            yield from walk(entry.path, (*below, entry.name), (*above, real))
        else:
            yield File(entry.path, below)


def is_within(path: str, place: str) -> bool:
    return (os.path.abspath(path) + os.sep).startswith(os.path.join(os.path.abspath(place), ""))


def _all_files(request: Request) -> Iterator[File]:
    """Without the labels, which may lie among them."""
    labels = request.labels if request.labels and os.path.exists(request.labels) else None
    for path in request.data:
        if os.path.isdir(path):
            is_around = labels is not None and is_within(path, labels)
            for file in walk(path):
                is_label = labels is not None and is_within(file.path, labels)
                if not is_label or (is_around and ending(file.path) != "txt"):
                    yield file
        elif os.path.exists(path):
            yield File(path, is_named=True)
        else:
            raise DataError(f"'{path}' does not exist. Check the path that --data gives")


def _choose_kind(request: Request, files: list[File]) -> str:
    counts = dict.fromkeys(ENDINGS, 0)
    for file in files:
        if kind := kind_of(file):
            counts[kind] += 1
    # Text beside pictures or sound is their labels, however many files it has.
    present = sorted(filter(counts.get, counts), key=lambda kind: (kind == "text", -counts[kind]))
    if not present:
        names = [os.path.basename(file.path) for file in files]
        raise DataError(
            f"{listed(request.data)} holds no pictures, sound or text that can be read"
            + (f", only {listed(names, 3)}" if names else "")
            + ". Give JPEG or PNG pictures, WAV, FLAC, MP3 or OGG sound, or TXT, CSV or JSONL text"
        )
    for kind in present:
        if main_input(kind, request.inputs):
            return kind
    if request.flags.preprocess:
        return present[0]
    raise DataError(
        f"{listed(request.data)} holds {present[0]}, and the model has no input for that: it takes "
        f"{', '.join(map(str, request.inputs)) or 'none'}. Give other data, or turn it into "
        "these inputs with --preprocess FILE.py"
    )


def _class_depth(files: list[File], notes: list[str]) -> int | None:
    """The first level at which the folders differ, other than as `train` does from `test`."""
    depth = 0
    while True:
        names = {file.folders[depth] for file in files if len(file.folders) > depth}
        outside = [file.path for file in files if len(file.folders) <= depth]
        differ = len(names) > 1 and any(name.lower() not in SPLITS for name in names)
        if outside and differ:
            notes.append(
                f"The folders were not taken as classes, since {listed(outside, 1)} "
                f"{'lies' if len(outside) == 1 else 'lie'} outside them."
            )
        if outside or differ:
            return None if outside else depth
        depth += 1


def _masks_among(files: list[File]) -> set[File]:
    """Pictures in a folder such as `masks`, or named as `1_mask.png` beside `1.jpg` is."""
    stems = {file: os.path.splitext(file.path)[0] for file in files if kind_of(file) == "pictures"}
    known = set(stems.values())
    masks = {
        file
        for file, stem in stems.items()
        if any(map(MASK_FOLDER.fullmatch, file.folders))
        or (MASK_ENDING.search(stem) and MASK_ENDING.sub("", stem) in known)
    }
    return masks if len(masks) < len(stems) else set()


def find_files(request: Request) -> Found:
    everything = list(_all_files(request))
    kind = _choose_kind(request, everything)
    found = Found(kind, [], None, [], [])
    unreadable = []
    masks = _masks_among(everything)
    for file in everything:
        if file in masks:
            found.passed_over.append(f"{file.path} (a label)")
        elif kind_of(file) == kind:
            found.files.append(file)
        elif _is_hidden(os.path.basename(file.path)):
            found.passed_over.append(f"{file.path} (hidden)")
        elif ending(file.path) in UNREADABLE[kind].split():
            found.passed_over.append(f"{file.path} (a format that cannot be read)")
            unreadable.append(file.path)
        elif KIND_OF_ENDING.get(ending(file.path)) == kind:
            found.passed_over.append(f"{file.path} (about the data)")
        else:
            found.passed_over.append(f"{file.path} (not {NOUNS[kind]})")
    if unreadable:
        found.notes.append(
            f"Left out {counted(len(unreadable), 'file')} in a format that cannot be read, such as "
            f"'{unreadable[0]}'. Convert such files to {READABLE[kind]} to use them."
        )
    found.class_depth = _class_depth(found.files, found.notes)
    return found
