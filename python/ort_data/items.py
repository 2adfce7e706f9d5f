"""What goes into a maker of tensors, and what comes out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass
class Item:
    """A picture, a recording or a text, not yet decoded."""

    source: str  # "pets/cat/1.jpg", or "reviews.csv:12"
    path: str
    folder_class: str | None = None
    label: str | None = None
    texts: tuple[str, ...] = ()  # one, or a pair
    mask: str | None = None


class Framing(NamedTuple):
    """Where a picture lies in the model's input: input pixel = picture pixel * scale + offset."""

    width: int
    height: int
    scale_x: float
    scale_y: float
    offset_x: float
    offset_y: float


@dataclass
class Sample:
    arrays: dict[str, Any]
    source: str
    framing: Framing | None = None
    preview: Any = None  # a small picture
    mask: Any = None
    text: str | None = None
    media_ms: float | None = None
    # A sentence for the user, in which {} stands for all the samples that have it.
    note: str | None = None


@dataclass
class Maker:
    how: str  # one sentence for the report
    is_thread_safe: bool = True
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)  # for the manifest

    def samples(self, item: Item) -> Iterator[Sample]:
        raise NotImplementedError
