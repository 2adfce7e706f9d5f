"""What the program asks for: the data, the inputs that it is to fill, and the flags."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Callable

Progress = Callable[[int, int], None]

FREE = -1
# Of a model's metadata, only these bear on its data. Its converted copies then share their tensors.
METADATA_KEYS = ("author", "description", "head", "imgsz", "sample_rate", "stride", "task")


@dataclass(frozen=True)
class Input:
    name: str
    type: str
    shape: tuple[int, ...] | None  # None where not even the rank is known
    planned: tuple[int, ...] = ()  # the program's typical shape, for the chunk of a stream

    @property
    def is_float(self) -> bool:
        return "float" in self.type

    @property
    def fixed_length(self) -> int | None:
        """Of its last axis."""
        return self.shape[-1] if self.shape and self.shape[-1] != FREE else None

    def __str__(self) -> str:
        return f"'{self.name}' ({self.type}{'' if self.shape is None else ' ' + sizes(self.shape)})"


def sizes(shape: tuple[int, ...]) -> str:
    return f"[{', '.join('?' if size == FREE else str(size) for size in shape)}]"


@dataclass(frozen=True)
class Flags:
    preprocess: str | None = None
    processor: str | None = None
    mean: list[float] | None = None
    std: list[float] | None = None
    pixel_range: str | None = None
    resize: str | None = None
    channels: str | None = None
    sample_rate: float | None = None
    chunk_ms: float | None = None
    text_column: str | None = None

    @property
    def says_normalisation(self) -> bool:
        return bool(self.mean or self.std or self.pixel_range)


@dataclass(frozen=True)
class Request:
    data: list[str]
    labels: str | None
    model: str
    metadata: dict[str, str]
    use: str  # call, stream, generate or score
    inputs: list[Input]
    output_ranks: dict[str, int]
    most: int | None  # samples, for a run that needs only a few
    most_bytes: int | None
    flags: Flags

    @staticmethod
    def from_json(given: dict[str, Any]) -> Request:
        flags, metadata = given.get("flags") or {}, given.get("metadata") or {}
        outputs = given.get("outputs") or []
        return Request(
            data=given["data"],
            labels=given.get("labels"),
            model=given["model"],
            metadata={key: metadata[key] for key in METADATA_KEYS if key in metadata},
            use=given.get("use") or "call",
            inputs=[
                Input(
                    one["name"],
                    one["type"],
                    None if one["shape"] is None else tuple(one["shape"]),
                    tuple(one.get("planned") or ()),
                )
                for one in given["inputs"]
            ],
            output_ranks={one["name"]: len(one["shape"] or ()) for one in outputs},
            most=given.get("most"),
            most_bytes=given.get("most_bytes"),
            flags=Flags(**{field.name: flags.get(field.name) for field in fields(Flags)}),
        )
