"""Finds the end of a value that the shell has split, as ort_runner's cli/loose_words.cpp does."""

from __future__ import annotations

import glob
import os
import re
from pathlib import PurePath

SIZE_FLAGS = {"--dim", "--shape", "--range"}
NEVER_EMPTY = {*SIZE_FLAGS, "--vary", "--input"}
NAMED_FLAGS = {*NEVER_EMPTY, "--value", "--session-config", "--provider-option", "--tag"}


def _glue(flag: str, value: str, following: str) -> str | None:
    if following.startswith("="):
        return " "
    if "=" not in value:
        return None
    if value.endswith(" =") or (value.endswith("=") and flag in NEVER_EMPTY):
        return ""
    if value.endswith(",") and flag in (*SIZE_FLAGS, "--vary"):
        return ""
    return "," if flag in SIZE_FLAGS and re.search(r"=[0-9x,]*$", following) else None


def _names_a_data_set(word: str) -> bool:
    return word.lower().endswith(".npz") or PurePath(word).name.startswith("test_data_set_")


def _natural_key(word: str) -> tuple[str, str]:
    return re.sub(r"0*([0-9]+)", lambda digits: f"{len(digits[1]):04}{digits[1]}", word), word


def matching_paths(pattern: str) -> list[str]:
    """As a shell reads * and ?, which no Windows file name can hold. Brackets are plain."""
    found = glob.glob(os.path.expanduser(pattern).replace("[", "[[]"))
    return sorted(found, key=_natural_key) if found and re.search("[*?]", pattern) else [pattern]


def whole_values(flag: str, value: str, left: list[str]) -> list[str]:
    """One for each use of the flag. Takes the words that belong to it from the end of `left`."""
    values = [value]
    while left and not left[-1].startswith("--"):
        if flag == "--inputs" and _names_a_data_set(left[-1]):
            values.append(left.pop())
        elif flag in NAMED_FLAGS and (glue := _glue(flag, values[0], left[-1])) is not None:
            values[0] += glue + left.pop()
        else:
            break
    return sorted(values, key=_natural_key)
