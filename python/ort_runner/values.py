"""Spells one Python value as the program reads it. What is ambiguous is refused."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Any

from ort_runner.errors import UsageError
from ort_runner.program import Flag
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

# A keyword may end in the unit that reports use, and then takes a bare number.
UNITS = {"_ms": ("ms", ("TIME", "SECONDS")), "_bytes": ("B", ("SIZE",))}


def plain(value: Any) -> Any:
    """numpy's scalars and arrays as Python's own, and any other collection as a list."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping)):
        return [plain(item) for item in value]
    return value


def _number(keyword: str, flag: Flag, number: Any) -> str:
    if flag.value == "TIME":
        raise UsageError(
            f'{keyword}={number} has no unit. Write "{number}ms", a timedelta, or '
            f"{keyword}_ms={number}."
        )
    if flag.value == "SIZE":
        raise UsageError(
            f'{keyword}={number} has no unit. Write one ("64MiB"), or {keyword}_bytes={number}.'
        )
    if flag.value == "PERCENT" and 0 < number <= 1:
        raise UsageError(
            f'{keyword}={number} could be a share or a percentage. Write "{number * 100:g}%" or '
            f'"{number:g}%".'
        )
    return str(int(number)) if flag.value == "N" and float(number).is_integer() else str(number)


def text(keyword: str, flag: Flag, value: Any) -> str:
    value = plain(value)
    if isinstance(value, (str, os.PathLike)):
        if "\0" in (word := os.fsdecode(value)):
            raise UsageError(f"{keyword} holds a NUL character, which no argument can")
        return word
    if isinstance(value, bool):
        if flag.value in ("on|off", ""):
            return "on" if value else "off"
    elif isinstance(value, numbers.Real):
        return _number(keyword, flag, value)
    elif isinstance(value, timedelta) and flag.value in ("TIME", "SECONDS"):
        return f"{value.total_seconds()}s"
    elif isinstance(value, list) and value and all(type(item) is int for item in value):
        return ",".join(map(str, value))
    elif isinstance(value, list) and value and flag.value.startswith(("X[,", "NAME[,")):
        return ",".join(text(keyword, flag, item) for item in value)
    several = ". To try several, use compare() with vary=" if isinstance(value, list) else ""
    raise UsageError(f"{keyword} takes {flag.value or 'True or False'}, not {value!r:.60}{several}")


def with_unit(keyword: str, value: Any, unit: str) -> str:
    value = plain(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise UsageError(f"{keyword} takes a number, not {value!r:.60}")
    return f"{value}{unit}"


def entry(keyword: str, flag: Flag, value: Any) -> str:
    """What follows the sign in NAME=VALUE."""
    form, given, value = flag.value.partition("=")[2], value, plain(value)
    inner = replace(flag, value=form)
    if isinstance(value, bool) and not form.startswith("N"):
        return str(int(value))
    if not isinstance(value, list):
        return text(keyword, inner, value)
    if value and all(isinstance(item, str) for item in value) and flag.name == "--value":
        return json.dumps(value)
    items = [entry(keyword, flag, item) for item in value]
    if ".." in form and "..." not in form:
        if len(items) != 2 or isinstance(given, range):
            raise UsageError(f"{keyword} takes a pair (low, high), not {given!r:.60}")
        return "..".join(items)
    if "x" in form:
        return "x".join(items) or "scalar"
    if not items:
        raise UsageError(f"{keyword} is an empty list")
    return ",".join(items)
