"""Writes a model that is in memory to a file. It imports no onnx, and changes no ModelProto."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol

from ort_runner.errors import UsageError
from ort_runner.program import Program
from ort_runner.scratch import Scratch
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

# A protobuf message holds 2 GiB, and the graph needs some of that.
MOST_INLINE_BYTES = 2**31 - 2**28
# Shape inference reads small tensors, and only from the model's own file.
SMALLEST_EXTERNAL_BYTES = 1024
ALIGNMENT = 1 << 16  # at which every system can map a file


class ModelProto(Protocol):
    @property
    def graph(self) -> Any: ...
    def SerializeToString(self) -> bytes: ...


@dataclass(frozen=True)
class Model:
    """A model in memory, with what an `onnx.ModelProto` does not know of itself.

    `name` labels it, in place of its graph's name. `folder` is where its external data lies, if
    that was not loaded; the default is the working directory, as in onnx.
    """

    proto: ModelProto | bytes
    name: str | None = None
    folder: str | os.PathLike[str] = "."


def is_in_memory(value: object) -> bool:
    is_proto = hasattr(value, "SerializeToString") and hasattr(value, "graph")
    return is_proto or isinstance(value, (Model, bytes))


def _copy(source: Any, copy: Any, but: str) -> None:
    for field in source.DESCRIPTOR.fields:
        if field.name == but:
            continue
        value = getattr(source, field.name)
        if hasattr(value, "extend"):
            getattr(copy, field.name).extend(value)
        elif source.HasField(field.name) and field.message_type:
            getattr(copy, field.name).CopyFrom(value)
        elif source.HasField(field.name):
            setattr(copy, field.name, value)


def _with_weights_in(side_file: Path, proto: Any) -> Any:
    """Holds one tensor at a time, where a copy of the model would double its memory."""
    light = type(proto)()
    _copy(proto, light, but="graph")
    _copy(proto.graph, light.graph, but="initializer")
    with side_file.open("wb") as file:
        for tensor in proto.graph.initializer:
            if len(data := tensor.raw_data) < SMALLEST_EXTERNAL_BYTES:
                light.graph.initializer.append(tensor)
                continue
            offset = file.seek(-file.tell() % ALIGNMENT, os.SEEK_CUR)
            file.write(data)
            stub = light.graph.initializer.add()
            _copy(tensor, stub, but="raw_data")
            stub.data_location = tensor.EXTERNAL
            del stub.external_data[:]
            place = {"location": side_file.name, "offset": offset, "length": len(data)}
            for key, value in place.items():
                stub.external_data.add(key=key, value=str(value))
    return light


def _bring_external_data(file: Path, folder: Path, reader: Program) -> None:
    for location in reader.signature(str(file)).external_data:
        as_path = PureWindowsPath(location)
        source, copy = folder / location, file.parent / location
        if as_path.anchor or ".." in as_path.parts or copy.exists():
            continue  # The program refuses data outside a model's folder, and says why.
        if not source.is_file():
            raise UsageError(
                f"the model keeps its weights in '{location}', which is not in "
                f"{folder.absolute()}. Give the model's path, or ort_runner.Model(proto, "
                "folder=...) with the folder of that file."
            )
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(source.resolve(), copy)  # The runtime follows no symbolic link out of a folder.
        except OSError:
            shutil.copyfile(source, copy)


def write(value: Any, scratch: Scratch, reader: Program) -> Path:
    model = value if isinstance(value, Model) else Model(value)
    proto = model.proto
    if isinstance(proto, Model) or not is_in_memory(proto):
        raise UsageError(f"Model takes an onnx.ModelProto or its bytes, not {type(proto).__name__}")
    name = model.name or ("" if isinstance(proto, bytes) else proto.graph.name)
    is_ort_format = isinstance(proto, bytes) and proto[4:8] == b"ORTM"
    file = scratch.new_path(name, ".ort" if is_ort_format else ".onnx")
    side_file = file.with_suffix(".weights-of-ort_runner")
    if not isinstance(proto, bytes):
        if sum(len(tensor.raw_data) for tensor in proto.graph.initializer) > MOST_INLINE_BYTES:
            proto = _with_weights_in(side_file, proto)
        proto = proto.SerializeToString()
    file.write_bytes(proto)
    # A model names other files under one of these keys, so most models need no question.
    if b"location" in proto or b"ep_cache_context" in proto:
        _bring_external_data(file, Path(model.folder).expanduser(), reader)
    return file
