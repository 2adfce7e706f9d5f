"""The program's commands as functions. Each of a command's flags is a keyword."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Union

from ort_runner import program
from ort_runner.arguments import Arguments, as_list
from ort_runner.call import call, warn
from ort_runner.models import Model, ModelProto
from ort_runner.results import History, Result
from ort_runner.scratch import Scratch
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

PathLike = Union[str, "os.PathLike[str]"]
ModelLike = Union[PathLike, ModelProto, Model, bytes]


def _flat(arguments: Iterable[Any]) -> list[Any]:
    return [item for argument in arguments for item in as_list(argument)]


def _with_models(models: Iterable[Any], flags: dict[str, Any]) -> dict[str, Any]:
    named = [] if flags.get("model") is None else [flags["model"]]
    return {"model": None, **flags} | {"model": _flat([*models, *named])}


def measure(model: ModelLike, *, target: str | None = None, **flags: Any) -> Result:
    """Times one model. `target` is a device, as for ort_device: "android" or "ssh://host".

    measure("model.onnx", dim={"seq": [16, 64]}, threads=2, max_p50="20ms")
    measure(proto, inputs={"x": array})
    measure("hf://Xenova/resnet-50", data="photos/")

    Raises GateError if a gate is not met, RunError if the run fails, and UsageError for bad input.
    """
    return call("measure", [], target, _with_models([model], flags))


def compare(
    *models: ModelLike | Result | Iterable[ModelLike | Result],
    target: str | None = None,
    **flags: Any,
) -> Result:
    """Says which case is faster, and whether it is still right. The first is the baseline.

    compare("old.onnx", "new.onnx", fail_if_slower="5%")
    compare("model.onnx", vary={"threads": [1, 2, 4]})
    compare(earlier_result, later_result)
    """
    return call("compare", [], target, _with_models(models, flags))


def tune(model: ModelLike, *, target: str | None = None, **flags: Any) -> Result:
    """Searches for the best session settings, which are in `best`."""
    return call("tune", [], target, _with_models([model], flags))


def accuracy(
    *models: ModelLike | Iterable[ModelLike],
    data: Any = None,
    labels: Any = None,
    target: str | None = None,
    **flags: Any,
) -> Result:
    """Says how far each model's answers are from those of the first, the reference.

    `data` is the path of pictures, sound, text or tensors; an array or a dict of arrays with the
    samples along the first axis; or any iterable of samples or batches. An item may be a pair of
    that and its label. `labels` is otherwise one for each sample, a file, or an array's name.
    """
    return call(
        "accuracy", [], target, _with_models(models, flags | {"data": data, "labels": labels})
    )


def optimize(
    model: ModelLike,
    *,
    output: PathLike,
    data: Any = None,
    labels: Any = None,
    target: str | None = None,
    **flags: Any,
) -> Result:
    """Writes the fastest model that stays within an accuracy budget. `best` says what it is.

    optimize("model.onnx", data="photos/", labels="labels.csv", max_drop="1%", output="fast.onnx")

    `data` and `labels` are as for accuracy(). `pick=4, from_=result` writes another candidate.
    """
    given = {"output": output, "data": data, "labels": labels, "from": flags.pop("from_", None)}
    return call("optimize", [], target, _with_models([model], given | flags))


def suite(file: PathLike, *, target: str | None = None, **flags: Any) -> Result:
    """Runs the benchmarks of a TOML file. `baseline` may be a path or an earlier result."""
    return call("suite", [file], target, flags)


def load(path: PathLike | Result, **gates: Any) -> Result:
    """Reads a saved report of any kind. Gates, such as `max_p99="20ms"`, replace its own."""
    has_gates = any(key.startswith(("max", "min")) and gates[key] is not None for key in gates)
    if gates.get("strict") is False and not has_gates:
        del gates["strict"]  # It would ask for the report's own gates to be judged, leniently.
    result = call("load", [path], None, gates)
    result.path = path.path if isinstance(path, Result) else Path(path).expanduser().absolute()
    return result


def history(*reports: PathLike | Result | Iterable[PathLike | Result], **flags: Any) -> History:
    """Follows each benchmark through folders of reports, single reports and results."""
    here = program.on_this_computer()
    # It may be rendered later, from another working directory.
    sources = [
        Path(its).expanduser().absolute() if isinstance(its, (str, os.PathLike)) else its
        for its in _flat(reports)
    ]
    skipped: list[str] = []

    def render(output_format: str) -> str:
        with Scratch() as scratch:
            arguments = Arguments("history", here.flags(["history"]), here, scratch)
            words = ["history", *map(arguments.file, sources), *arguments.words(flags)]
            finished = here.succeed([*words, "--output-format", output_format])
        skipped.extend(finished.said("warning"))
        return finished.stdout

    found = History(render, render("csv"))
    warn(skipped, depth=1)
    return found
