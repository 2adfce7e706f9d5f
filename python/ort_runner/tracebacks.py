"""Keeps this package's own lines out of pytest's tracebacks."""

from __future__ import annotations

from typing import Any


def is_ours(failure: Any) -> bool:
    """As a module's __tracebackhide__, this has pytest show the test's line and not ours."""
    kind = type(failure.value) if failure is not None else object
    return kind.__module__ == "ort_runner.errors" or issubclass(kind, KeyboardInterrupt)
