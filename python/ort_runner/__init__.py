"""Benchmarks ONNX models by driving the ort_runner program. Standard library only.

    result = ort_runner.measure("model.onnx", dim={"batch": 1}, max_p50="20ms")
    print(result.latency.p50_ms)

Each flag of `ort_runner --help` is a keyword, with _ for -.
"""

from ort_device import __version__
from ort_runner.commands import accuracy, compare, history, load, measure, optimize, suite, tune
from ort_runner.errors import Error, GateError, KeywordError, ReportWarning, RunError, UsageError
from ort_runner.fields import Fields
from ort_runner.models import Model
from ort_runner.results import History, Result

__all__ = [
    "Error",
    "Fields",
    "GateError",
    "History",
    "KeywordError",
    "Model",
    "ReportWarning",
    "Result",
    "RunError",
    "UsageError",
    "__version__",
    "accuracy",
    "compare",
    "history",
    "load",
    "measure",
    "optimize",
    "suite",
    "tune",
]
