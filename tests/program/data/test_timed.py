"""--data in the commands that time a model."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.data import files
from tests.program.data.files import QUICK


def test_a_run_names_the_users_files_and_what_it_passed_over(runner):
    data = files.pictures()
    Path("pets/notes.pdf").write_text("no picture")
    result = runner(files.colour_model(), *data, *QUICK, "--save-outputs", "y.npz")
    report = result.report
    assert report["data"]["found"] == report["data"]["used"] == 6
    assert report["data"]["passed_over"] == 1
    assert report["input_plan"]["sets"][0]["name"] == "pets/blue/blue0.png"
    assert np.load("y.npz")["logits"] == pytest.approx(np.array([[0, 0, 200 / 255]]))
    assert "6 pictures in pets" in result.out
    assert "notes.pdf" in result.out
    assert str(runner.folder / "cache") not in result.out + json.dumps(report)


def test_a_timed_run_takes_some_from_all_over_and_says_so(runner):
    result = runner(files.colour_model(), *files.pictures(each=10), *QUICK, "--iterations", 3)
    names = [one["name"] for one in result.report["input_plan"]["sets"]]
    assert [Path(name).parent.name for name in names] == ["blue", "green", "red"]
    assert "3 of the 30 pictures" in result.out


def test_tensors_are_cut_and_joined_into_batches_without_python(runner):
    runner.environment["ORT_RUNNER_HELPER_PYTHON"] = "absent"
    model = models.identity(models.value("x", ["batch", 2]))
    rows = np.arange(2000, dtype=np.float64).reshape(1000, 2)
    np.save("rows.npy", rows)
    flags = ("--data", "rows.npy", "--dim", "batch=4", "--save-inputs", "x.npz")
    report = runner(model, *flags, *QUICK).report
    assert (report["data"]["found"], report["data"]["used"]) == (1000, 100)
    assert report["input_plan"]["data_sets"] == 25
    assert np.array_equal(np.load("x.npz")["x"], rows[:40:10])


def test_large_samples_are_not_all_held(runner):
    model = models.identity(models.value("x", [1, 1 << 24]))
    shape = (8, 1 << 24)
    np.lib.format.open_memmap("large.npy", "w+", np.float32, shape).flush()
    listed = runner(model, "--data", "large.npy", *QUICK, "--iterations", 8).report
    assert (listed["data"]["found"], listed["data"]["used"]) == (8, 4)


def test_a_recording_is_streamed_and_its_real_length_gives_the_factor(runner):
    files.recording("calls/a.wav", 0.105)
    files.recording("calls/b.WAV", 0.05, rate=8000)
    report = runner(files.listener(), "--data", "calls", "--sample-rate", 16000, *QUICK).report
    assert report["config"]["stream"]
    assert report["input_plan"]["data_sets"] == 11 + 5
    assert report["real_time"]["media_ms"] == pytest.approx(155 / 16)


def test_the_cases_of_a_comparison_get_the_same_samples(runner):
    first, copy = files.colour_model("a/m.onnx"), files.colour_model("b/m.onnx", batch=1)
    larger = files.colour_model("large.onnx", size=16)
    result = runner("compare", first, copy, larger, *files.pictures(), *QUICK, "--repeat", 1)
    sets = [case["input_plan"]["sets"] for case in result.report["cases"]]
    assert sets[0] == sets[1]
    assert [one["name"] for one in sets[2]] == [one["name"] for one in sets[0]]
    assert sets[2][0]["shapes"] == [[1, 3, 16, 16]]
    assert "6 pictures in pets" in result.out


def test_tune_and_suites_take_data(runner):
    model, data = files.colour_model("team/m.onnx"), files.pictures("team/pets")
    tuned = runner("tune", model, *data, "--time-budget", 1).report
    assert tuned["cases"][0]["data"]["used"] == 6
    Path("team/suite.toml").write_text(
        '[[benchmark]]\nmodel = "m.onnx"\ndata = "pets"\nmean = [0, 0, 0]\nstd = 1\nrepeat = 1\n'
    )
    (benchmark,) = runner("suite", "team/suite.toml").report["benchmarks"]
    assert benchmark["data"]["kind"] == "pictures"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--mean", "0.5"), "there is no --data"),
        (("--data", "x.npy", "--std", "2"), "--data holds tensors"),
        (("--data", "x.npy", "--inputs", "x.npy"), "Keep one"),
        (("--data", "x.npy", "--data", "pets"), "Give one kind"),
        (("--data", "pets", "--mean", "half"), "expected a number"),
        (("--data", "pets"), "--mean"),
        (("--data", "absent"), "absent"),
    ],
)
def test_flags_that_cannot_be_obeyed_are_refused(runner, flags, message):
    files.pictures()
    np.save("x.npy", np.zeros((2, 3, 8, 8), np.float32))
    assert message in runner(files.colour_model(), *flags, code=2).err
