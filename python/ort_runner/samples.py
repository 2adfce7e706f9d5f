"""Turns any iterable of samples into archives for --data, a few megabytes at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ort_runner.arrays import Arrays, ModelInputs, as_array, by_name, is_array
from ort_runner.errors import UsageError
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

LABELS = "(labels)"  # no exporter gives an input this name
ARCHIVE_BYTES = 8 << 20
MOST_IN_AN_ARCHIVE = 4096


class Samples:
    """An item is one sample or a batch: an array or a dict of them, or that and its labels."""

    def __init__(self, items: Iterable[Any], inputs: ModelInputs) -> None:
        is_two_arrays = isinstance(items, tuple) and len(items) == 2 and all(map(is_array, items))
        # (samples, labels), since two samples would have one rank.
        is_one_pair = is_two_arrays and len({len(array.shape) for array in items}) == 2
        self._items: Iterable[Any] = [items] if is_one_pair else items
        self._inputs = inputs
        self.has_labels = False

    def _is_pair(self, item: Any) -> bool:
        if not isinstance(item, (tuple, list)) or len(item) != 2:
            return False
        if isinstance(item[0], Mapping):
            return True
        is_nested = isinstance(item, tuple) and isinstance(item[0], list)
        return (is_array(item[0]) or is_nested) and len(self._inputs().wanted) == 1

    def _named_items(self) -> Iterator[Arrays]:
        for number, item in enumerate(self._items):
            what, is_pair = f"item {number} of data", self._is_pair(item)
            if number > 0 and is_pair != self.has_labels:
                raise UsageError(f"{what} has {'a' if is_pair else 'no'} label, unlike the first")
            self.has_labels = is_pair
            arrays = by_name(item[0] if is_pair else item, self._inputs, what)
            if is_pair:
                arrays[LABELS] = as_array(item[1], f"the label of {what}")
            yield arrays

    def _as_one_sample(self, arrays: Arrays) -> Arrays | None:
        """With each input in the model's rank. None unless it is surely a single sample."""
        declared = {its.name: its.shape for its in self._inputs().declared if its.name in arrays}
        sample = dict(arrays)
        for name, axes in declared.items():
            if axes is not None and sample[name].ndim == len(axes) - 1:
                sample[name] = sample[name][None]
            if axes is None or sample[name].ndim != len(axes):
                return None
            if axes and (sample[name].shape[0] != 1 or axes[0] > 1):
                return None
        return sample if declared else None

    def archives(self) -> Iterator[Arrays]:
        """Like samples share one. Any other item has its own, and the program finds its layout."""
        held: list[Arrays] = []
        for arrays in self._named_items():
            sample = self._as_one_sample(arrays)
            if held and not (sample and _fits_in(held, sample)):
                yield _stacked(held)
                held = []
            if sample:  # A loader may fill the same buffer again.
                held.append({name: array.copy() for name, array in sample.items()})
            else:
                yield arrays
        if held:
            yield _stacked(held)


def _layout(sample: Arrays) -> dict[str, object]:
    return {name: (array.dtype, array.shape) for name, array in sample.items()}


def _fits_in(held: list[Arrays], sample: Arrays) -> bool:
    size = len(held) * sum(array.nbytes for array in sample.values())
    is_full = size >= ARCHIVE_BYTES or len(held) >= MOST_IN_AN_ARCHIVE
    return not is_full and _layout(sample) == _layout(held[0])


def _stacked(held: list[Arrays]) -> Arrays:
    import numpy

    return {name: numpy.stack([sample[name] for sample in held]) for name in held[0]}
