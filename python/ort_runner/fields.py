"""JSON whose keys are attributes too."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable
from typing import Any


def suggestion(name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(known), 1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


class Fields(dict[str, Any]):
    """A part of a report: `latency.p50_ms` is `latency["p50_ms"]`."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        hint = suggestion(name, self) or f" There are: {', '.join(self)}."
        raise AttributeError(f"there is no field {name!r} here.{hint}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    @property
    def values(self) -> Any:
        """`config.values` is a field."""
        return self.get("values", super().values)


class Entries(list[Any]):
    """A list that also finds an entry by its name or label: `benchmarks["encoder"]`."""

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, str):
            return super().__getitem__(index)
        names = [entry.get("name", entry.get("label")) for entry in self]
        if index not in names:
            raise KeyError(f"{index} is not one of {', '.join(map(str, names))}")
        return super().__getitem__(names.index(index))


def _wrapped(members: list[tuple[str, Any]]) -> Fields:
    return Fields(
        (key, Entries(its) if isinstance(its, list) and its and isinstance(its[0], dict) else its)
        for key, its in members
    )


def parse(text: str) -> Fields:
    fields: Fields = json.loads(text, object_pairs_hook=_wrapped)
    return fields
