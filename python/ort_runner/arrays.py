"""Writes arrays to the files that the program reads. Only a call with arrays imports numpy."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ort_runner.errors import UsageError
from ort_runner.fields import Fields
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

Arrays = dict[str, Any]


class Inputs(NamedTuple):
    declared: list[Fields]
    wanted: list[str]  # the names of those that neither a stream nor another keyword feeds


ModelInputs = Callable[[], Inputs]  # asks the program, so only where names are lacking


def is_array(value: object) -> bool:
    """Also a tensor of torch or JAX, but not one of numpy's scalars."""
    return hasattr(value, "__array__") and hasattr(type(value), "__len__")


def as_array(value: Any, what: str) -> Any:
    if isinstance(value, os.PathLike):
        raise UsageError(f"{what} is a path among arrays. Give files as input={{name: path}}.")
    try:
        import numpy

        array = numpy.asarray(value)
    except (ImportError, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"{what} cannot be made a numpy array: {error}") from None
    if numpy.ma.is_masked(value):
        raise UsageError(f"{what} has masked elements, which a model cannot be given. Fill them.")
    if array.dtype.hasobject:
        items = array.ravel().tolist()
        if not all(isinstance(item, str) for item in items):
            raise UsageError(f"{what} holds Python objects. Give an array of numbers or strings.")
        return numpy.array(items, dtype=str).reshape(array.shape)
    return array


def by_name(value: Any, inputs: ModelInputs, what: str) -> Arrays:
    if isinstance(value, Mapping):
        return {str(name): as_array(its, f"{name!r} of {what}") for name, its in value.items()}
    names = inputs().wanted
    if len(names) != 1:
        raise UsageError(
            f"{what} has no names, and the model has {len(names)} inputs to feed. Give a dict with "
            f"the keys {', '.join(map(repr, names))}."
        )
    return {names[0]: as_array(value, what)}


def write_array(array: Any, file: Path) -> Path:
    import numpy

    numpy.save(file, array, allow_pickle=False)
    return file


def write_archive(arrays: Arrays, file: Path) -> Path:
    """numpy.savez cannot take an input that is called `file`."""
    import numpy

    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                numpy.lib.format.write_array(entry, array, allow_pickle=False)
    return file


def write_archives(sets: Iterable[Arrays], folder: Path, keyword: str) -> Path:
    folder.mkdir()
    number = 0
    for number, arrays in enumerate(sets, 1):
        write_archive(arrays, folder / f"{number}.npz")
    if number == 0:
        raise UsageError(f"{keyword} is empty. A generator gives its items only once.")
    return folder
