"""Turns any iterable of samples into archives for `accuracy`, a few megabytes at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ort_runner.arrays import Arrays, ModelInputs, as_array, by_name, is_array
from ort_runner.errors import UsageError, is_ours

__tracebackhide__ = is_ours

LABELS = "(labels)"  # no exporter gives an input this name
ARCHIVE_BYTES = 8 << 20
MOST_IN_AN_ARCHIVE = 4096


class Samples:
    """An item is one sample or a batch: an array or a dict of them, or that and its labels."""

    def __init__(self, items: Iterable[Any], inputs: ModelInputs) -> None:
        self._items, self._inputs = items, inputs
        self.has_labels = False

    def _is_pair(self, item: Any) -> bool:
        if not isinstance(item, (tuple, list)) or len(item) != 2:
            return False
        if isinstance(item[0], Mapping):
            return True
        is_nested = isinstance(item, tuple) and isinstance(item[0], list)
        return (is_array(item[0]) or is_nested) and len(self._inputs()) == 1

    def _lacks_batch_axis(self, arrays: Arrays) -> bool:
        ranks = {its.name: len(its.shape) for its in self._inputs() if its.shape}
        return any(array.ndim == ranks.get(name, -1) - 1 for name, array in arrays.items())

    def _batches(self) -> Iterator[Arrays]:
        for number, item in enumerate(self._items):
            what, is_pair = f"item {number} of data", self._is_pair(item)
            if number > 0 and is_pair != self.has_labels:
                raise UsageError(f"{what} has {'a' if is_pair else 'no'} label, unlike the first")
            self.has_labels = is_pair
            arrays = by_name(item[0] if is_pair else item, self._inputs, what)
            if is_pair:
                arrays[LABELS] = as_array(item[1], f"the label of {what}")
            is_single = self._lacks_batch_axis(arrays)
            # Copies, since a loader may fill the same buffer again.
            yield {
                name: (array[None] if is_single or array.ndim == 0 else array).copy()
                for name, array in arrays.items()
            }

    def archives(self) -> Iterator[Arrays]:
        import numpy

        held: list[Arrays] = []
        held_layout, held_bytes = None, 0

        def joined() -> Arrays:
            return {name: numpy.concatenate([batch[name] for batch in held]) for name in held[0]}

        for batch in self._batches():
            layout = {name: (array.dtype, array.shape) for name, array in batch.items()}
            is_full = held_bytes >= ARCHIVE_BYTES or len(held) >= MOST_IN_AN_ARCHIVE
            if held and (is_full or layout != held_layout):
                yield joined()
                held, held_bytes = [], 0
            held.append(batch)
            held_layout = layout
            held_bytes += sum(array.nbytes for array in batch.values())
        if held:
            yield joined()
