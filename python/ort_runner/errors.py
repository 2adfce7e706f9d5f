"""One exception for each of the program's exit codes."""

from __future__ import annotations

from ort_runner.results import Result


class Error(Exception):
    """Its text names the cause and the next step."""

    exit_code = 1
    result: Result | None = None  # what was measured all the same
    stderr = ""  # all that the program said


class RunError(Error, RuntimeError):
    """The model did not load or run, or the device or the program could not be reached."""


class UsageError(Error, ValueError):
    """A bad value or a bad file."""

    exit_code = 2


class KeywordError(UsageError, TypeError):
    """The command has no such flag."""


class GateError(Error, AssertionError):
    """The measurement finished, and did not meet a gate."""

    exit_code = 3
    result: Result


class ReportWarning(UserWarning):
    """Something that qualifies the figures, which a terminal would show above them."""


def error_for(exit_code: int, message: str) -> Error:
    kinds: dict[int, type[Error]] = {kind.exit_code: kind for kind in (UsageError, GateError)}
    error = kinds.get(exit_code, RunError)(message)
    error.exit_code = exit_code
    return error
