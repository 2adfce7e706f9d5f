"""Lists an ONNX model's external data and compiled contexts, without reading its weights.

The host may have no native ort_runner, so this walks the protobuf itself.
"""

from __future__ import annotations

import contextlib
import mmap
import os
from collections.abc import Iterator
from pathlib import Path

# For each message of onnx.proto that can lead to a tensor: field number -> the message in it.
LEADS_TO = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
}
TENSOR_EXTERNAL_DATA, TENSOR_DATA_LOCATION, EXTERNAL = 13, 14, 1
ENTRY_KEY, ENTRY_VALUE = 1, 2
NODE_OP_TYPE, NODE_ATTRIBUTE = 4, 5
ATTRIBUTE_NAME, ATTRIBUTE_INTEGER, ATTRIBUTE_STRING = 1, 3, 4
VARINT, LENGTH_DELIMITED = 0, 2
FIXED_SIZES = {1: 8, 5: 4}


class _MalformedError(Exception):
    pass


def _varint(data: mmap.mmap, at: int, end: int) -> tuple[int, int]:
    value = shift = 0
    while at < end and shift < 70:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, at
        shift += 7
    raise _MalformedError


def _fields(data: mmap.mmap, span: slice) -> Iterator[tuple[int, int | slice]]:
    """Yields each field's number with its integer, or with the place of its bytes."""
    at, end = span.start, span.stop
    while at < end:
        tag, at = _varint(data, at, end)
        number, wire_type = tag >> 3, tag & 7
        if number == 0:
            raise _MalformedError
        if wire_type == VARINT:
            value, at = _varint(data, at, end)
            yield number, value
        elif wire_type == LENGTH_DELIMITED:
            size, at = _varint(data, at, end)
            if size > end - at:
                raise _MalformedError
            yield number, slice(at, at + size)
            at += size
        elif wire_type in FIXED_SIZES:
            at += FIXED_SIZES[wire_type]
        else:
            raise _MalformedError


def _tensor_location(data: mmap.mmap, tensor: slice) -> bytes | None:
    location, external = None, False
    for number, value in _fields(data, tensor):
        if number == TENSOR_DATA_LOCATION:
            external = value == EXTERNAL
        elif number == TENSOR_EXTERNAL_DATA and isinstance(value, slice):
            entry = {n: data[v] for n, v in _fields(data, value) if isinstance(v, slice)}
            if entry.get(ENTRY_KEY) == b"location":
                location = entry.get(ENTRY_VALUE)
    return location if external else None


def _context_location(data: mmap.mmap, node: slice) -> bytes | None:
    """The file in which an EPContext node keeps what a provider compiled, unless it is embedded."""
    parts = [(number, value) for number, value in _fields(data, node) if isinstance(value, slice)]
    if not any(number == NODE_OP_TYPE and data[value] == b"EPContext" for number, value in parts):
        return None
    attributes = {}
    for attribute in (dict(_fields(data, v)) for number, v in parts if number == NODE_ATTRIBUTE):
        if isinstance(name := attribute.get(ATTRIBUTE_NAME), slice):
            attributes[data[name]] = attribute
    embedded = b"embed_mode" not in attributes or attributes[b"embed_mode"].get(ATTRIBUTE_INTEGER)
    context = attributes.get(b"ep_cache_context", {}).get(ATTRIBUTE_STRING)
    return data[context] if isinstance(context, slice) and not embedded else None


def locations(model: Path) -> list[str]:
    """The paths as the model spells them. What is wrong with a file is for ort_runner to say."""
    found: set[bytes] = set()
    with model.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        if size == 0:
            return []
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            pending = [] if data[4:8] == b"ORTM" else [("model", slice(0, size))]
            with contextlib.suppress(_MalformedError):
                while pending:
                    message, span = pending.pop()
                    if message == "node" and (location := _context_location(data, span)):
                        found.add(location)
                    if message != "tensor":
                        inner = LEADS_TO[message]
                        pending += [
                            (inner[number], value)
                            for number, value in _fields(data, span)
                            if number in inner and isinstance(value, slice)
                        ]
                    elif location := _tensor_location(data, span):
                        found.add(location)
    return sorted(location.decode("utf-8", "surrogateescape") for location in found)
