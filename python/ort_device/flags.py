"""Finds the files that an ort_runner command line names. All else passes through unread."""

from __future__ import annotations

import itertools
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from ort_device.errors import UsageError
from ort_device.loose_words import matching_paths, whole_values


class Role(Enum):
    MODEL = "model"  # a file or an exporter's folder, with its external data
    READ = "read"  # a file or a folder
    NAMED_READ = "named_read"  # NAME=FILE
    READ_IF_FILE = "read_if_file"  # a file, or else a name that is left as it is
    WRITTEN = "written"
    REPORT = "report"  # where the report goes once it is here; no bundle needs to know
    OUTPUT_DIR = "output_dir"
    CASE = "case"  # more flags, in one word
    VARIATION = "variation"  # NAME=a,b,c, where NAME may be a flag with a role
    SUITE = "suite"  # a file that names further files


@dataclass(frozen=True)
class Flag:
    """A row of "flags" in bundle.json. The defaults get a mistyped flag to ort_runner's error."""

    takes_value: bool = True
    untimed: bool = False
    role: str | None = None


FlagTable = Mapping[str, Flag]
SUBCOMMANDS = {"compare", "tune", "show", "accuracy", "history", "suite"}
BARE_ROLES = {"history": Role.READ, "suite": Role.SUITE}
MODEL_FLAG = "--model"
TRACT_LIBRARY = "libtract.so"


@dataclass(frozen=True)
class Argument:
    flag: str | None  # None for a bare word
    value: str | None
    role: Role | None = None
    joined: bool = False  # written as --flag=value

    def words(self) -> list[str]:
        if self.joined:
            return [f"{self.flag}={self.value}"]
        return [word for word in (self.flag, self.value) if word is not None]


def variation(text: str) -> tuple[str, str, list[str]]:
    """Splits `dim:seq=16,64` into its flag, the text before the values, and the values."""
    target, _, values = text.partition("=")
    flag = "--" + target.partition(":")[0].strip().lstrip("-").replace("_", "-")
    return flag, f"{target}=", [value.strip() for value in values.split(",")]


class CommandLine:
    def __init__(self, words: Sequence[str], table: FlagTable) -> None:
        self.words = list(words)
        self._table = table
        self.arguments = list(self._split())

    def _row(self, flag: str) -> Flag:
        return self._table.get(flag, Flag())

    def role(self, flag: str) -> Role | None:
        # The table has one role for each flag, and this one's is that of `show`.
        if flag == "--report" and self.words[:1] != ["show"]:
            return Role.WRITTEN if self.words[:1] == ["history"] else Role.REPORT
        name = self._row(flag).role
        try:
            return Role(name) if name else None
        except ValueError:
            raise UsageError(
                f"the bundle is newer than this ort_device, which cannot handle {flag}. "
                "Install ort_device from the bundle's release."
            ) from None

    def _split(self) -> Iterator[Argument]:
        """A word that is no flag's value is a model, unless the command takes other files."""
        left = list(reversed(self.words))
        bare = BARE_ROLES.get(left[-1] if left else "", Role.MODEL)
        if left and left[-1] in SUBCOMMANDS:
            yield Argument(None, left.pop())
        while left:
            word = left.pop()
            flag, equals, value = word.partition("=")
            if word == "--":
                yield from (Argument(None, path, bare) for path in reversed(left))
                return
            role = self.role(flag)
            has_value = left and (role is Role.CASE or not left[-1].startswith("--"))
            if not word.startswith("-"):
                yield Argument(None, word, bare)
            elif equals:
                for each in whole_values(flag, value, left):
                    yield Argument(flag, each, role, joined=True)
            elif has_value and self._row(flag).takes_value:
                if left[-1] == "=" and len(left) > 1:
                    left.pop()
                for each in whole_values(flag, left.pop(), left):
                    yield Argument(flag, each, role)
            else:
                yield Argument(flag, None)

    def expand_wildcards(self) -> None:
        """For a shell that leaves them to the program."""
        expanded = []
        for argument in self.arguments:
            if argument.value and argument.role in (Role.MODEL, Role.READ, Role.SUITE):
                expanded += [replace(argument, value=its) for its in matching_paths(argument.value)]
            else:
                expanded.append(argument)
        self.arguments = expanded

    def with_words(self, words: Sequence[str]) -> CommandLine:
        return CommandLine(words, self._table)

    def case(self, text: str) -> CommandLine:
        words = shlex.shlex(text, posix=True)
        words.whitespace_split, words.commenters = True, ""
        words.escape = words.escape.replace(os.sep, "")  # On Windows it is a part of paths.
        try:
            return self.with_words(list(words))
        except ValueError as error:
            raise UsageError(f"--case {text}: {error}") from None

    def values(self, flag: str) -> list[str]:
        """Every value that the flag has, in any case of a comparison."""
        found = []
        for argument in self.arguments:
            if argument.value is None:
                continue
            if argument.flag == flag:
                found.append(argument.value)
            elif argument.role is Role.CASE:
                found += self.case(argument.value).values(flag)
            elif argument.role is Role.VARIATION and variation(argument.value)[0] == flag:
                found += variation(argument.value)[2]
        return found

    def choices(self, flags: Sequence[str]) -> list[dict[str, str]]:
        """What each case of a comparison, or the one run, gives the flags and --model."""
        common: dict[str, str] = {}
        models: list[dict[str, str]] = []
        cases: list[dict[str, str]] = []
        varied: list[list[dict[str, str]]] = []
        for argument in self.arguments:
            if argument.value is None:
                continue
            if argument.role is Role.MODEL:
                models.append({MODEL_FLAG: argument.value})
            elif argument.role is Role.CASE:
                cases += self.case(argument.value).choices(flags)
            elif argument.role is Role.VARIATION:
                flag, _, values = variation(argument.value)
                if flag in (*flags, MODEL_FLAG):
                    varied.append([{} if v == "default" else {flag: v} for v in values])
            elif argument.flag and argument.flag in flags:
                common[argument.flag] = argument.value
        combinations = itertools.product([common], models or [{}], cases or [{}], *varied)
        return [dict(item for part in parts for item in part.items()) for parts in combinations]

    def needs_bundled_tract(self) -> bool:
        choices = (
            value for flag in ("--engine", "--vary", "--case") for value in self.values(flag)
        )
        return not self.values("--tract-dylib") and any("tract" in c.lower() for c in choices)

    def _flags(self) -> list[str]:
        return [argument.flag for argument in self.arguments if argument.flag]

    def is_all_known(self) -> bool:
        return all(flag in self._table for flag in self._flags())

    def is_untimed(self) -> bool:
        return any(self._row(flag).untimed for flag in self._flags())

    def may_run_emulated(self) -> bool:
        untimed = self.words[:1] in (["show"], ["history"]) or self.is_untimed()
        return untimed or "--allow-emulation" in self._flags()
