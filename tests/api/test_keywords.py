"""Python values, as the program understood them."""

import os
import subprocess
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

import ort_runner
from ort_runner import program
from tests.program import models
from tests.program.runner import PROGRAM

COMMANDS = ([], ["compare"], ["tune"], ["accuracy"], ["show"], ["suite"], ["history"])
QUICK = {"iterations": 5, "repeat": 1}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_of_the_help_is_a_keyword(command):
    usage = subprocess.check_output([PROGRAM, *command, "--help"], encoding="utf-8")
    lines = [line for line in usage.splitlines() if line.startswith("  -")]
    # The help starts at column 28, or on the next line after a long flag.
    rows = [(line[:28] if len(line.split()) > 2 else line).split() for line in lines]
    expected = {flag.rpartition(",")[2]: bool(value) for flag, *value in rows}
    found = program.on_this_computer().flags(command).values()
    assert {flag.name: bool(flag.value) for flag in found} == expected


def test_natural_values():
    model = models.identity(
        models.value("x", ["batch", "a=b"]),
        models.value("open", None),
        models.value("scalar", None),
        models.value("scales", [3]),
        models.value("flag", [1], TensorProto.BOOL),
        models.value("text", [2], TensorProto.STRING),
    )
    config = ort_runner.measure(
        model,
        dim={"batch": (1, 2), "a=b": np.int64(3)},
        shapes={"open": np.zeros((2, 5)).shape, "scalar": ()},
        range={"x": (-1, 0.5)},
        value={"scales": np.array([0.5, 1, 2]), "flag": True, "text": ["Well, yes", "No"]},
        cpus={min(os.sched_getaffinity(0))},
        iterations=1e1,
        intra_op_spinning=False,
        disable_cpu_arena=True,
        disable_mem_pattern=False,
        threads=None,
        session_config={"session.disable_prepacking": True},
        load_timeout=timedelta(minutes=2),
        iteration_timeout=2.5,
        max_p50=timedelta(seconds=3),
        max_p99_ms=4000,
        max_memory_bytes=2**30,
        max_peak_memory="2GiB",
        precision=50,
        lenient=True,
    ).config
    assert (config.dims, config.dim_cycles) == ({"batch": 1, "a=b": 3}, {"batch": [1, 2]})
    assert config.shapes == {"open": [2, 5], "scalar": []}
    assert config.ranges == {"x": "-1..0.5"}
    assert config.values == {"scales": "0.5,1.0,2.0", "flag": "1", "text": '["Well, yes", "No"]'}
    assert (config.cpus, config.iterations) == ([min(os.sched_getaffinity(0))], 10)
    assert config.intra_op_spinning is False
    assert (config.disable_cpu_arena, config.disable_mem_pattern) == (True, None)
    assert config.session_config == {"session.disable_prepacking": "1"}
    assert (config.load_timeout_ms, config.iteration_timeout_ms) == (120_000, 2500)
    assert (config.max_p50_ms, config.max_p99_ms) == (3000, 4000)
    assert (config.max_memory_bytes, config.max_peak_memory_bytes) == (2**30, 2**31)
    assert config.precision == 0.5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"max_p50": 20}, 'no unit. Write "20ms", a timedelta, or max_p50_ms=20'),
        ({"max_memory": 64}, "max_memory_bytes=64"),
        ({"precision": 0.05}, 'Write "5%" or "0.05%"'),
        ({"max_missed": 1, "rate": 30}, 'Write "100%" or "1%"'),
        ({"max_p50_ms": "1s"}, "takes a number"),
        ({"threads": True}, "threads takes N, not True"),
        ({"threads": [1, 2]}, "expected a whole number"),
        ({"threads": 1.5}, "expected a whole number"),
        ({"provider": ["cpu", "qnn"]}, "vary="),
        ({"strict": "no"}, "True or False"),
        ({"range": {"x": range(2)}}, "pair"),
        ({"dim": {"batch": []}}, "empty"),
        ({"iterations": timedelta(seconds=1)}, "takes N"),
        ({"max_p50": "1s", "max_p50_ms": 5}, "same flag"),
        ({"output_format": "csv"}, "render"),
        ({"list_io": True}, "measures nothing"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(flags, message):
    with pytest.raises(ort_runner.UsageError, match=message):
        ort_runner.measure(models.relu(), **flags)


def test_a_wrong_keyword_names_the_nearest():
    with pytest.raises(TypeError, match=r"no keyword 'iteratons'\. Did you mean 'iterations'"):
        ort_runner.measure(models.relu(), iteratons=5)
    with pytest.raises(TypeError, match="no keyword 'vary'"):
        ort_runner.measure(models.relu(), vary={"threads": [1, 2]})


@pytest.mark.parametrize("name", ["show", "-m.onnx", "a b's, $x=é.onnx"])
def test_any_name_is_a_model(name):
    models.relu().rename(name)
    assert Path(ort_runner.measure(name, **QUICK).model.path).name == name


def test_vary():
    model = models.identity(models.value("x", ["n", 4]))
    vary = {"dim": {"n": range(1, 3)}, "disable_cpu_arena": [False, True], "threads": [None]}
    cases = ort_runner.compare(model, vary=vary, **QUICK).cases
    found = [(case.config.dims.n, case.config.disable_cpu_arena) for case in cases]
    assert found == [(1, None), (1, True), (2, None), (2, True)]


def test_cases():
    other = models.relu(path="it's other.onnx")
    given = [{}, {"threads": 2, "model": other}, "--threads 1"]
    cases = ort_runner.compare(models.relu(), case=given, **QUICK).cases
    assert [case.config.threads for case in cases] == [None, 2, 1]
    assert Path(cases[1].model.path).name == other.name
    assert cases["--threads 1"] is cases[2]


def test_tune():
    result = ort_runner.tune(models.relu(), threads=1, time_budget=0.5, objective="memory")
    assert result.best.label in [row["label"] for row in result.rows()]
