"""Failures that the user can act on, and the wording that their messages share."""

from __future__ import annotations

from collections.abc import Sequence

OWN_FUNCTION = "prepare the data with a function of your own: --preprocess FILE.py"


class DataError(Exception):
    """Its text names the cause and the next step."""

    def __init__(self, message: str, cause: str = "input") -> None:
        super().__init__(message)
        self.cause = cause


def reason(error: BaseException) -> str:
    """The start of a library's message, to stand inside one of ours."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0].split(". ")[0].rstrip(".: ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
