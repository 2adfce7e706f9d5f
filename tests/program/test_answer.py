"""What a reader sees first, and how the rest of the text is kept short."""

import csv
import io
import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.runner import MIB, ROOT

QUICK = ("--iterations", 3, "--threads", 1)


def flat(text):
    return " ".join(text.split())


def headline(result):
    return flat(result.out.split("\n\n")[0])


def section(result, title):
    (found,) = (part for part in result.out.split("\n\n") if part.startswith(title))
    return found


def figures(result, label):
    line = re.search(rf"^  {label} +([\d. ]+)$", section(result, "memory"), re.MULTILINE)
    return [float(word) for word in line[1].split()]


def sequences(**options):
    return models.identity(models.value("x", ["batch", "seq", 8]), **options)


@pytest.mark.parametrize(
    ("shape", "flags", "opening"),
    [
        (["batch", "seq", 8], ("--dim", "seq=16"), "At batch=1 seq=16, p50 is "),
        (["batch", "seq", 8], ("--dim", "seq=2,4"), "At batch=1 seq=2,4, p50 is "),
        (["batch", None], ("--shape", "x=2x5"), "At x [2, 5], p50 is "),
        (["unk__7", "?"], ("--shape", "x=2x5"), "At x [2, 5], p50 is "),
        ([1, 3, 8, 8], (), "At x [1, 3, 8, 8], p50 is "),
    ],
)
def test_a_run_starts_with_its_sizes(runner, shape, flags, opening):
    live = runner(models.identity(models.value("x", shape)), *flags, *QUICK)
    assert live.out.startswith(opening)
    assert ". " not in headline(live)
    assert headline(runner("show", live.saved[0])) == headline(live)
    assert headline(live) in runner("show", live.saved[0], "--output-format", "html").out


def csv_cells(result, column):
    return [row[column] for row in csv.DictReader(io.StringIO(result.out))]


def three_sets():
    for length in (5, 7, 6):
        np.savez(f"{length}.npz", x=np.ones((1, length, 8), np.float32))
    return "--inputs", "5.npz", "--inputs", "7.npz", "--inputs", "6.npz"


@pytest.mark.parametrize(
    ("shape", "sizes"),
    [(["batch", "seq", 8], "batch=1 seq=5..7"), ([1, None, 8], "x [1, 5..7, 8]")],
)
def test_data_sets_are_counted_and_their_sizes_are_a_range(runner, shape, sizes):
    result = runner(models.identity(models.value("x", shape)), *three_sets(), *QUICK)
    assert headline(result).startswith(f"On 3 data sets at {sizes}, p50 is ")
    assert "for the first data set x_out float32 [1, 5, 8]" in flat(result.out)
    assert csv_cells(runner("show", result.saved[0], "--output-format", "csv"), "shape") == [sizes]


def test_a_report_without_the_shapes_of_its_sets_claims_none(runner):
    report = runner(sequences(), *three_sets(), *QUICK).report
    del report["input_plan"]["sets"]
    Path("old.json").write_text(json.dumps(report))
    assert headline(runner("show", "old.json")).startswith("On 3 data sets, the first at batch=1")
    assert csv_cells(runner("show", "old.json", "--output-format", "csv"), "shape") == [""]


@pytest.mark.parametrize(("last", "shown"), [(2, "wanted=3"), (None, "small [3, 1]")])
def test_a_size_that_was_given_stays_in_a_crowded_headline(runner, last, shown):
    values = [models.value(f"x{c}", [f"a_long_name_for_the_axis_{c}", 99]) for c in "abcd"]
    model = models.identity(*values, models.value("small", ["wanted", last]))
    text = headline(runner(model, "--dim", "wanted=3", *QUICK))
    assert shown in text
    assert " more " in text


def test_the_first_inference_has_one_unit(runner):
    result = runner(models.relu(), *QUICK)
    first = re.search(r"warm-up +first ([\d.]+ us)", result.out)[1]
    assert first in section(result, "cold start")


def test_a_comparison_starts_with_its_sizes_and_says_its_conclusion_once(runner):
    flags = ("compare", sequences(), "--vary", "dim:seq=2,64", "--repeat", 1, *QUICK)
    live = runner(*flags)
    assert headline(live) == f"At batch=1 seq=2,64: {live.report['conclusion']}"
    assert flat(live.out).count(live.report["conclusion"]) == 1
    assert headline(runner("show", live.saved[0])) == headline(live)
    joined = runner(*flags, "--progress", "off", stderr=subprocess.STDOUT).out
    assert joined.startswith("At batch=1")
    assert joined.index("warning: Too few samples") < joined.index("verdict")


def test_missed_deadlines_are_in_the_headline(runner, fault_ops):
    late = (models.fault("sleep", -1), *fault_ops, "--rate", 200, "--iterations", 4)
    assert "4 of 4 deadlines were missed at 200 Hz" in headline(runner(*late))
    compared = runner("compare", *late, "--vary", "threads=1,2", "--repeat", 1)
    assert "with deadlines missed by 'threads=1' (4 of 4)" in headline(compared)
    assert "deadline" not in headline(runner(models.relu(), "--rate", 1, "--iterations", 1))


def test_inputs_that_differ_only_by_a_number_take_one_line(runner):
    values = [models.value(f"past.{i}.{kind}", [1, 4]) for i in range(12) for kind in "kv"]
    values += [models.value(f"gap{i}", [2]) for i in (1, 2, 9)]
    values += [models.value("past.12.k", [1, 5])]
    run = section(runner(models.identity(*values), *QUICK), "run")
    names = re.findall(r"^    (\S+(?: \(x\d+\))?) +float32", run, re.MULTILINE)
    inputs = ["past.{0..11}.k (x12)", "past.{0..11}.v (x12)", "gap* (x3)", "past.12.k"]
    assert names == inputs + [re.sub(r"^\S+", r"\g<0>_out", name) for name in inputs]


@pytest.mark.parametrize("action", ["sleep", "crash"])
def test_each_warning_is_printed_once(runner, fault_ops, action):
    flags = ("--dim", "absent=1", "--tract-dylib", "unused.so", "--warmup", 0, *QUICK)
    live = runner(models.fault(action, 0), *fault_ops, *flags, code=int(action == "crash"))
    assert {"unknown_dim", "other_engine"} <= set(live.warnings)
    assert live.warnings["unknown_dim"] in live.err
    for text in (live.out + live.err, runner("show", live.saved[0]).out):
        assert {flat(text).count(message) for message in live.warnings.values()} == {1}


def test_times_of_inferences_share_a_unit(runner, fault_ops):
    result = runner(models.fault("sleep", 5), *fault_ops, "--rate", 500, "--iterations", 20)
    assert result.report["latency"]["p50_ms"] < 1 < result.report["latency"]["p99_ms"]
    text = " ".join([headline(result), section(result, "latency"), section(result, "conditions")])
    assert set(re.findall(r"\d (us|ms|s)\b", flat(text))) == {"us"}


def test_csv_rows_have_a_label_and_a_shape(runner):
    def rows(*arguments):
        text = runner(*arguments, *QUICK, "--output-format", "csv").out
        return [(row["label"], row["shape"]) for row in csv.DictReader(io.StringIO(text))]

    model = sequences(path="encoder.onnx")
    assert rows(model, "--dim", "seq=4") == [("encoder.onnx", "batch=1 seq=4")]
    assert rows(models.relu(path="vit/onnx/model.onnx")) == [("vit", "x [1, 4]")]
    assert rows(models.relu(path="relu.onnx")) == [("relu.onnx", "x [1, 4]")]
    assert rows("compare", model, "--vary", "dim:seq=2,4", "--repeat", 1) == [
        ("seq=2", "batch=1 seq=2"),
        ("seq=4", "batch=1 seq=4"),
    ]


def test_the_memory_of_the_readmes_first_command_falls_with_the_axes(runner):
    command = re.search(r"^\./dev run (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)[1]
    shown = []
    for text in (command, command.replace("2048", "1024")):
        words = [ROOT / word if word.endswith(".onnx") else word for word in shlex.split(text)]
        result = runner(*words, *QUICK)
        shown.append((figures(result, "working set")[-1], *figures(result, "inputs")))
        assert "with its inputs" in headline(result)
    assert shown[0][0] >= 15
    assert shown[0][1] == pytest.approx(16, abs=0.5)
    assert np.divide(*shown) == pytest.approx(4, rel=0.2)


def test_the_peak_while_loading_is_shown_as_the_models(runner):
    model = models.matmul(2048, path="large.onnx")
    result = runner(model, *QUICK)
    peak = f"{result.report['memory']['load_peak_bytes'] / MIB:.1f}"
    assert f"({peak} MiB while loading)" in headline(result)
    assert f"largest need {peak} while loading" in result.out

    small = models.matmul(path="small.onnx")
    assert "while loading" not in headline(runner(small, *QUICK))
    compared = runner("compare", model, small, "--repeat", 1, *QUICK)
    weights, _, _, loading, largest = figures(compared, "large.onnx")
    assert largest == loading > 1.5 * weights > 20
