"""Pairs each picture with its mask, where --labels names masks."""

from __future__ import annotations

import os
import re
from collections import defaultdict

from ort_data.errors import DataError, listed
from ort_data.files import File, Found, ending, is_within, kind_of, walk
from ort_data.request import Request

ROLE = re.compile(r"[-_. ](masks?|labels?|seg|segmentation|gt|image|img)$|^(mask|image|img)[-_. ]?")


def _stem(file: File) -> str:
    return os.path.splitext(os.path.basename(file.path))[0]


def _plain_stem(file: File) -> str:
    return ROLE.sub("", _stem(file).lower())


def find_masks(request: Request, found: Found) -> list[str]:
    """One for each of the pictures, or none."""
    labels = request.labels
    if found.kind != "pictures" or not labels or any(is_within(p, labels) for p in request.data):
        return []
    files = list(walk(labels)) if os.path.isdir(labels) else [File(labels, is_named=True)]
    masks = [file for file in files if kind_of(file) == "pictures"]
    if len(masks) <= sum(ending(file.path) == "txt" for file in files) / 2:
        return []
    if len(found.files) == 1 and masks[0].is_named:
        return [labels]

    by_name = defaultdict(list)
    for mask in masks:
        for name in _names(mask):
            by_name[name].append(mask.path)

    def mask_of(picture: File) -> str:
        fitting = next((by_name[name] for name in _names(picture) if name in by_name), [])
        if len(fitting) != 1:
            raise DataError(
                f"'{labels}' has {f'several masks, {listed(fitting)},' if fitting else 'no mask'} "
                f"for '{picture.path}'. Each picture needs one, named as '{_stem(picture)}.png' is"
            )
        return fitting[0]

    pictures: dict[str, str] = {}
    for picture in found.files:
        other = pictures.setdefault(path := mask_of(picture), picture.path)
        if other != picture.path:
            raise DataError(
                f"'{other}' and '{picture.path}' would both get the mask '{path}'. "
                "Give --data only the folder of the pictures"
            )
    return list(pictures)


def _names(file: File) -> list[tuple[object, ...]]:
    """What a picture and its mask may have in common, the surest first."""
    stems = (("exact", _stem(file)), ("plain", _plain_stem(file)))
    return [(file.folders, *stem) for stem in stems] + [(None, *stem) for stem in stems]
