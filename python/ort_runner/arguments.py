"""Turns keywords into the program's arguments, and writes what is in memory to files."""

from __future__ import annotations

import functools
import itertools
import ntpath
import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ort_runner import arrays, fields, models, samples, values
from ort_runner.errors import KeywordError, UsageError
from ort_runner.program import Flag, Program
from ort_runner.results import Result
from ort_runner.scratch import Scratch
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

MEASURES_NOTHING = "It measures nothing, so use the command line for it."
REFUSED = {
    "output_format": "Call render() on the result.",
    "all_devices": "Call it once for each phone, with serial=.",
    **dict.fromkeys(("help", "version", "info", "list_io", "list"), MEASURES_NOTHING),
}
OPPOSITES = {"--strict": ["--lenient"]}  # of the switches that are on by default
# These come last: they may need the model, and a mistake elsewhere should not use up a generator.
WITH_ARRAYS = ("--inputs", "--input", "--labels", "--data")


def _is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def as_list(value: Any) -> list[Any]:
    is_one = isinstance(value, (str, bytes, Mapping)) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


class Arguments:
    def __init__(
        self, function: str, table: Mapping[str, Flag], reader: Program, scratch: Scratch
    ) -> None:
        self._function, self._table = function, table
        self._reader, self._scratch = reader, scratch
        self._models: list[str] = []
        self._has_labels = False
        self._streams = function in ("accuracy", "optimize")
        self._fed: set[str] = set()

    def file(self, value: Any) -> str:
        """A path, a saved result or a model in memory, as a word that is no flag."""
        if isinstance(value, Result):
            run = value.cases[0] if hasattr(value, "cases") else value
            # Windows' rules know both separators, and the report may be from any system.
            name = ntpath.basename(run.model.path) if hasattr(run, "model") else value.kind
            value = value.save(self._scratch.new_path(os.path.splitext(name)[0], ".json"))
        elif models.is_in_memory(value):
            value = models.write(value, self._scratch, self._reader)
        elif not _is_path(value):
            raise UsageError(
                f"{self._function}() takes paths, results and onnx.ModelProto objects, "
                f"not {type(value).__name__}"
            )
        path = os.path.expanduser(values.text("the path", Flag("", "PATH"), value))
        return os.path.join(os.curdir, path) if path.startswith("-") else path

    def words(self, keywords: Mapping[str, Any]) -> list[str]:
        given: dict[Flag, tuple[str, Any]] = {}
        for keyword, value in keywords.items():
            flag, unit = self._flag(keyword)
            if value is None:
                continue
            if flag in given:
                raise KeywordError(f"{given[flag][0]} and {keyword} are the same flag. Give one.")
            given[flag] = keyword, values.with_unit(keyword, value, unit) if unit else value
        for flag, (_, value) in given.items():
            if flag.name in ("--value", "--range", "--input") and isinstance(value, Mapping):
                self._fed.update(name for name, its in value.items() if its is not None)
            elif flag.name in ("--stream", "--single-call") and values.plain(value) is True:
                self._streams = flag.name == "--stream"
            elif flag.name == "--data" and not keywords.get("single_call"):
                self._streams = True
        words: list[str] = []
        for flag in sorted(given, key=lambda f: f.name in WITH_ARRAYS and 1 + (f.name == "--data")):
            words += self._words_of(flag, *given[flag])
        return words

    def _flag(self, keyword: str) -> tuple[Flag, str]:
        """With the unit that the keyword names. As in a report's config, `dims` is `dim` too."""
        name = str(keyword).lstrip("-").replace("-", "_")
        if name in REFUSED:
            raise KeywordError(f"{self._function}() has no keyword {name!r}. {REFUSED[name]}")
        if name in self._table:
            return self._table[name], ""
        if (flag := self._table.get(name.removesuffix("s"))) and flag.repeats:
            return flag, ""
        for suffix, (unit, forms) in values.UNITS.items():
            if (flag := self._table.get(name.removesuffix(suffix))) and flag.value in forms:
                return flag, unit
        hint = fields.suggestion(name, {*self._table, "target"} - {*REFUSED, name})
        raise KeywordError(f"{self._function}() has no keyword {name!r}.{hint}")

    def _words_of(self, flag: Flag, keyword: str, value: Any) -> list[str]:
        if not flag.value:
            if not isinstance(values.plain(value), bool):
                raise UsageError(f"{keyword} takes True or False, not {value!r:.60}")
            return [flag.name] if value else OPPOSITES.get(flag.name, [])
        if flag.name == "--data":
            return self._data(value)
        return [word for text in self._texts(flag, keyword, value) for word in (flag.name, text)]

    def _texts(self, flag: Flag, keyword: str, value: Any) -> list[str]:
        """One for each time that the flag is given."""
        if flag.name == "--model":
            self._models += (paths := [self.file(model) for model in as_list(value)])
            return paths
        if flag.name == "--candidate":
            return [self.file(model) for model in as_list(value)]
        if flag.name == "--inputs":
            return self._data_sets(value)
        if flag.name == "--labels":
            self._has_labels = True
            if not _is_path(value):
                return [self._array_file(value if arrays.is_array(value) else [*value], keyword)]
        if flag.name == "--case":
            return [c if isinstance(c, str) else self._case(c) for c in as_list(value)]
        if flag.name == "--vary" and isinstance(value, Mapping):
            return [text for item in value.items() for text in self._variations(*item)]
        if isinstance(value, Result):
            return [self.file(value)]
        if isinstance(value, Mapping) and "=" in flag.value:
            entries = ((name, its) for name, its in value.items() if its is not None)
            return [f"{name}={self._entry(flag, keyword, name, its)}" for name, its in entries]
        each = as_list(value) if flag.repeats else [value]
        return [values.text(keyword, flag, its) for its in each]

    def _entry(self, flag: Flag, keyword: str, name: str, value: Any) -> str:
        if flag.name == "--input" and not _is_path(value):
            return self._array_file(value, str(name))
        return values.entry(f"{keyword}[{name!r}]", flag, value)

    def _case(self, case: Any) -> str:
        if not isinstance(case, Mapping):
            raise UsageError(f"a case is a dict of keywords or a string of flags, not {case!r:.60}")
        return shlex.join(self.words(case))

    def _variations(self, name: str, choices: Any) -> Iterator[str]:
        if isinstance(choices, Mapping):
            for key, its in choices.items():
                yield from self._variations(f"{name}:{key}", its)
            return
        keyword, colon, key = name.partition(":")
        flag, unit = self._flag(keyword)

        def text(choice: Any) -> str:
            if choice is None:
                return "default"
            if key:
                return self._entry(flag, keyword, key, choice)
            choice = values.with_unit(keyword, choice, unit) if unit else choice
            if not flag.value:
                return values.text(keyword, flag, choice)
            return ",".join(self._texts(flag, keyword, choice))

        texts = [choices] if isinstance(choices, str) else [text(c) for c in as_list(choices)]
        if not isinstance(choices, str) and any("," in its for its in texts):
            raise UsageError(f"vary cannot take a list or a comma in a value of {name}. Use case=.")
        yield f"{flag.name[2:]}{colon}{key}={','.join(texts)}"

    @functools.cached_property
    def _model_inputs(self) -> arrays.Inputs:
        if not self._models:
            raise UsageError(f"{self._function}() needs a model")
        signature = self._reader.signature(self._models[0])
        fed = self._fed | {state.input for state in signature.states if self._streams}
        names = [its.name for its in signature.inputs]
        return arrays.Inputs(list(signature.inputs), [n for n in names if n not in fed] or names)

    def _array_file(self, value: Any, name: str) -> str:
        array = arrays.as_array(value, repr(name))
        return str(arrays.write_array(array, self._scratch.new_path(name, ".npy")))

    def _archive(self, value: Any, keyword: str) -> str:
        named = arrays.by_name(value, lambda: self._model_inputs, keyword)
        return str(arrays.write_archive(named, self._scratch.new_path(keyword, ".npz")))

    def _files_or_items(self, value: Any, keyword: str) -> list[str] | Iterator[Any]:
        """Files, unless the value has items in memory that come one at a time."""
        if _is_path(value):
            return [self.file(value)]
        if isinstance(value, Mapping) or arrays.is_array(value):
            return [self._archive(value, keyword)]
        try:
            items = iter(value)
        except TypeError:
            raise UsageError(f"{keyword} takes paths or arrays, not {value!r:.60}") from None
        first = list(itertools.islice(items, 1))
        if first and _is_path(first[0]):
            return [self.file(path) for path in (*first, *items)]
        return itertools.chain(first, items)

    def _data_sets(self, value: Any) -> list[str]:
        if isinstance(items := self._files_or_items(value, "inputs"), list):
            return items
        sets = (
            arrays.by_name(item, lambda: self._model_inputs, f"item {number} of inputs")
            for number, item in enumerate(items)
        )
        return [str(arrays.write_archives(sets, self._scratch.new_path("inputs"), "inputs"))]

    def _data(self, value: Any) -> list[str]:
        if isinstance(items := self._files_or_items(value, "data"), list):
            return [word for file in items for word in ("--data", file)]
        # A tuple stays one, since it may be (samples, labels).
        stream = samples.Samples(
            value if isinstance(value, tuple) else items, lambda: self._model_inputs
        )
        folder = arrays.write_archives(stream.archives(), self._scratch.new_path("data"), "data")
        if stream.has_labels and self._has_labels:
            raise UsageError("data has pairs of a sample and its label, so leave out labels=")
        is_labelled = stream.has_labels and "labels" in self._table
        return ["--data", str(folder), *(("--labels", samples.LABELS) if is_labelled else ())]
