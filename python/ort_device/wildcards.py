"""Expands * and ? in paths, which a Windows shell leaves to the program that has the files."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence

from ort_device.needs import Needs


def _natural_key(word: str) -> str:
    return re.sub(r"0*([0-9]+)", lambda digits: f"{len(digits[1]):04}{digits[1]}", word)


def expanded(words: Sequence[str], needs: Needs) -> list[str]:
    """Only the words that the program took for paths to read. Brackets are plain characters."""
    result = list(words)
    for _, role, flag, _, pattern in (line for line in needs.lines if line[0] == "path"):
        if role not in ("model", "read", "suite") or not re.search("[*?]", pattern):
            continue
        paths = sorted(glob.glob(os.path.expanduser(pattern).replace("[", "[[]")), key=_natural_key)
        for at in reversed(range(len(result)) if paths else ()):
            if result[at] == f"{flag}={pattern}" or result[at - 1 : at + 1] == [flag, pattern]:
                result[at - (result[at] == pattern) : at + 1] = (f"{flag}={path}" for path in paths)
            elif result[at] == pattern:
                result[at : at + 1] = paths
    return result
