"""Finds the files that an ort_runner command line names. All else passes through unread."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ort_device.errors import UsageError


class Role(Enum):
    MODEL = auto()  # read, together with its external data
    READ = auto()  # a file or a folder
    NAMED_READ = auto()  # NAME=FILE
    WRITTEN = auto()
    OUTPUT_DIR = auto()
    CASE = auto()  # more flags, in one word
    VARIATION = auto()  # NAME=a,b,c, where NAME may be one of these flags


# --python is not among them: it names a program on the device.
FILE_FLAGS = {
    "--model": Role.MODEL,
    "--inputs": Role.READ,
    "--report": Role.READ,
    "--input": Role.NAMED_READ,
    "--ort-dylib": Role.READ,
    "--tract-dylib": Role.READ,
    "--provider-library": Role.READ,
    "--custom-ops": Role.READ,
    "--optimized-model-path": Role.WRITTEN,
    "--compiled-model-path": Role.WRITTEN,
    "--save-inputs": Role.WRITTEN,
    "--save-outputs": Role.WRITTEN,
    "--output-dir": Role.OUTPUT_DIR,
    "--case": Role.CASE,
    "--vary": Role.VARIATION,
}
UNTIMED = {"--list-io", "--info", "--version", "-V", "--help", "-h"}
# Any other flag is taken to have a value; a word that is no flag's value is a model.
WITHOUT_VALUE = UNTIMED | {
    "--fix-dims",
    "--disable-cpu-arena",
    "--disable-mem-pattern",
    "--profile",
    "--io-binding",
    "--allow-emulation",
    "--fail-on-mismatch",
}
SUBCOMMANDS = {"compare", "tune", "show"}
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


def _split(words: Sequence[str]) -> Iterator[Argument]:
    left = list(reversed(words))
    if left and left[-1] in SUBCOMMANDS:
        yield Argument(None, left.pop())
    while left:
        word = left.pop()
        flag, equals, value = word.partition("=")
        if word == "--":
            yield from (Argument(None, path, Role.MODEL) for path in reversed(left))
            return
        if not word.startswith("-"):
            yield Argument(None, word, Role.MODEL)
        elif equals:
            yield Argument(flag, value, FILE_FLAGS.get(flag), joined=True)
        elif word in WITHOUT_VALUE or not left or (left[-1].startswith("--") and word != "--case"):
            yield Argument(word, None)
        else:
            yield Argument(word, left.pop(), FILE_FLAGS.get(word))


def case_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"--case {text}: {error}") from None


def variation(text: str) -> tuple[str, str, list[str]]:
    """Splits `dim:seq=16,64` into its flag, the text before the values, and the values."""
    target, _, values = text.partition("=")
    flag = "--" + target.partition(":")[0].lstrip("-").replace("_", "-")
    return flag, f"{target}=", [value.strip() for value in values.split(",")]


class CommandLine:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.arguments = list(_split(words))

    def values(self, flag: str) -> list[str]:
        """Every value that the flag has, in any case of a comparison."""
        found = []
        for argument in self.arguments:
            if argument.value is None:
                continue
            if argument.flag == flag:
                found.append(argument.value)
            elif argument.role is Role.CASE:
                found += CommandLine(case_words(argument.value)).values(flag)
            elif argument.role is Role.VARIATION and variation(argument.value)[0] == flag:
                found += variation(argument.value)[2]
        return found

    def needs_bundled_tract(self) -> bool:
        choices = (
            value for flag in ("--engine", "--vary", "--case") for value in self.values(flag)
        )
        return not self.values("--tract-dylib") and any("tract" in c.lower() for c in choices)

    def may_run_emulated(self) -> bool:
        allowing = UNTIMED | {"--allow-emulation"}
        return self.words[:1] == ["show"] or any(a.flag in allowing for a in self.arguments)
