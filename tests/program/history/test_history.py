"""Lasting changes, and what else changed there."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.accuracy import classifiers
from tests.program.field_guide import undocumented
from tests.program.history.saved import RELEASED, history, released, save_series, set_time
from tests.program.hostile import ESCAPE, FORMULA, MARKUP

STEP = [10] * 8 + [12] * 8
HEAT = {"start": 80, "end": 80, "min": 80, "max": 80}
CAUSES = {
    "model: hash": lambda r: r["model"].update(content_hash="xxh128:" + "ab" * 16),
    "runtime: version": lambda r: r["system"]["runtime"].update(version="9.9", build="new"),
    "setting: --threads": lambda r: r["config"].update(threads=7),
    "inputs: shapes": lambda r: r["inputs"][0].update(shape=[9, 9]),
    "machine: kernel": lambda r: r["system"].update(kernel="Linux 9"),
    "machine: other load": lambda r: r["conditions"].update(other_load_cpus=1.5),
    "machine: temperature": lambda r: r["conditions"].update(temperature_celsius=HEAT),
}


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize("cause", [*CAUSES, None])
def test_a_change_comes_with_its_cause_alone(runner, cause):
    def edit(report, day):
        report["conditions"]["temperature_celsius"] = dict.fromkeys(HEAT, 50 + day % 3)
        if cause and day >= 8:
            CAUSES[cause](report)

    (line,) = history(runner, save_series(STEP, edit))["lines"]
    (change,) = line["changes"]
    assert (change["metric"], change["run"]) == ("p50_ms", 8)
    assert (change["before"], change["after"]) == pytest.approx((10, 12), rel=0.02)
    causes = [f"{other['area']}: {other['name']}" for other in change["also_changed"]]
    assert causes == ([cause] if cause else [])


def test_each_format_places_the_change(runner):
    save_series(STEP, lambda report, day: day >= 7 and CAUSES["model: hash"](report), noise=0)
    text = runner("history", "old").out
    assert words(text).startswith(
        "In 16 reports of 1 benchmark, there is one lasting change: p50 +20% in net on 2026-03-09, "
        "where the model changed."
    )
    assert "commit c7 to c8" in text
    assert "to abababab, a run earlier" in text
    assert "commit c7 to c8" in runner("history", "old", "--output-format", "md").out
    table = runner("history", "old", "--output-format", "csv", "--report", "old/all.json").out
    rows = list(csv.DictReader(io.StringIO(table)))
    assert [float(row["p50_ms"]) for row in rows] == STEP
    assert [row["lasting_change"] for row in rows] == [""] * 8 + ["p50_ms +20%"] + [""] * 7
    assert rows[7]["changed"].startswith("model: hash")
    assert (rows[0]["p50_low_ms"], rows[0]["tags"]) == ("9.8", "branch=main commit=c0")
    assert undocumented(json.loads(Path("old/all.json").read_text())) == []
    assert "is a saved history" in runner("history", "old", "--report", "old/all.json").err
    assert history(runner, "old", "--min-change", "25%")["lines"][0]["changes"] == []


def test_slow_processes_and_single_runs_are_no_change(runner):
    def edit(report, day):
        if day >= 6:
            slow = report["processes"][0] | {"round": 99, "p50_ms": 17}
            report["processes"] += [slow, slow]
            report["latency"]["p50_ms"] = 17

    save_series([10, 10, 10, 30, *[10] * 9, 20], edit)
    assert "no lasting change" in words(runner("history", "old").out)


def test_lucky_processes_in_a_few_runs_are_no_change(runner):
    def edit(report, day):
        if day >= 11:
            report["processes"] += [report["processes"][0] | {"round": 99, "p50_ms": 6}]

    assert history(runner, save_series([10] * 14, edit))["lines"][0]["changes"] == []


def test_a_drift_is_one_change_with_no_run_to_blame(runner):
    (line,) = history(runner, save_series([10 * 1.012**day for day in range(60)]))["lines"]
    (change,) = line["changes"]
    assert (change["is_gradual"], change["previous_run"], change["run"]) == (True, 0, 59)
    assert change["after"] / change["before"] == pytest.approx(2, rel=0.05)
    assert "gradually" in runner("history", "old").out


def test_a_rise_in_the_last_runs_is_told(runner):
    text = words(runner("history", save_series([10] * 8 + [30] * 2, noise=0)).out)
    assert "Too new to call lasting: the last two runs are 200% slower in net." in text


def test_one_model_in_two_folders_has_one_line(runner):
    save_series(STEP, lambda report, day: report["model"].update(path=f"/job{day % 2}/net.onnx"))
    assert [len(line["runs"]) for line in history(runner, "old")["lines"]] == [len(STEP)]


def at_paths(path_of, hash_of):
    def edit(report, day):
        report["model"].update(path=path_of(day), content_hash="xxh128:" + f"{hash_of(day):x}" * 32)

    return edit


@pytest.mark.parametrize("is_second", [lambda day: day >= 6, lambda day: day % 2])
def test_files_of_one_name_in_two_models_folders_have_two_lines(runner, is_second):
    def path_of(day):
        return f"/job{day}/{'large' if is_second(day) else 'small'}/onnx/model_int8.onnx"

    save_series([30 if is_second(day) else 10 for day in range(12)], at_paths(path_of, is_second))
    lines = history(runner, "old")["lines"]
    assert [(line["benchmark"], len(line["runs"]), line["changes"]) for line in lines] == [
        (f"model_int8 ({folder})", 6, []) for folder in ("large", "small")
    ]


def test_a_model_that_changes_among_checkouts_keeps_its_line(runner):
    edit = at_paths(lambda day: f"/job{day}/onnx/model_int8.onnx", lambda day: day >= 6)
    (line,) = history(runner, save_series([10] * 6 + [30] * 6, edit))["lines"]
    assert [change["run"] for change in line["changes"]] == [6]


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ("/m/small/onnx", "/m/large/onnx", ["large", "small"]),
        ("/m/small/v1/onnx", "/m/large/v1/onnx", ["large/v1", "small/v1"]),
    ],
)
def test_models_stay_apart_whatever_their_name_and_despite_a_copy(runner, first, second, labels):
    def path_of(day):
        return ("/m/copy/onnx" if day == 4 else first if day < 6 else second) + "/net.onnx"

    save_series([10] * 6 + [30] * 6, at_paths(path_of, lambda day: day >= 6))
    lines = history(runner, "old")["lines"]
    assert [(line["benchmark"], len(line["runs"]), line["changes"]) for line in lines] == [
        (f"net ({label})", 6, []) for label in labels
    ]


@pytest.mark.parametrize(
    ("path_of", "hash_of"),
    [
        (lambda day: f"/{'old' if day < 3 else 'new'}/net.onnx", lambda day: day >= 6),
        (lambda day: f"/job{day}/app/models/net.onnx", lambda day: day),
        (lambda day: f"/hub/models--a--b/snapshots/r{day // 6}/net.onnx", lambda day: day >= 6),
    ],
    ids=["moved", "new-in-each-job", "hub"],
)
def test_a_model_is_followed_into_other_folders(runner, path_of, hash_of):
    (line,) = history(runner, save_series([10] * 6 + [30] * 6, at_paths(path_of, hash_of)))["lines"]
    assert [change["run"] for change in line["changes"]] == [6]


def test_long_names_are_not_shortened_to_the_same(runner):
    folders = [f"sentence-encoder-{size}-multilingual-uncased" for size in ("tiny", "huge")]
    edit = at_paths(lambda day: f"/{folders[day]}/model_quantized.onnx", lambda day: day)
    text = runner("history", save_series([10, 30], edit)).out
    assert all(f"model_quantized ({folder})" in text for folder in folders)


def test_a_busy_machine_makes_no_change(runner):
    def edit(report, day):
        report["warnings"] = [{"code": "busy_machine", "message": "It was busy."}] * (day >= since)

    since = 8
    text = words(runner("history", save_series([10] * 8 + [30] * 8, edit)).out)
    assert "no lasting change was found. The times of 8 runs on a busy machine do not" in text
    since = 0
    text = words(runner("history", save_series([10] * 8 + [30] * 8, edit, folder="loud")).out)
    assert "Every run of net was on a busy machine" in text


def test_accuracy_says_when_its_data_or_its_reference_changed(runner):
    pair = classifiers.pair()
    x, y = classifiers.X.copy(), classifiers.LABELS.copy()
    for change in (
        lambda: None,
        lambda: x[-1].fill(0),
        lambda: y[-9:].fill(0),
        lambda: classifiers.linear(pair[0], classifiers.EXACT * 2),
    ):
        change()
        np.savez("data.npz", x=x, y=y)
        runner("accuracy", *pair, "--data", "data.npz", "--labels", "y")
    (line,) = (one for one in history(runner, "reports")["lines"] if "coarse" in one["benchmark"])
    changed = [[other["name"] for other in run["changed"]] for run in line["runs"]]
    assert changed == [[], ["data"], ["labels"], ["hash of the reference"]]


def test_too_few_runs_have_not_passed(runner):
    text = words(runner("history", save_series([10, 10, 20, 20, 20])).out)
    assert "That takes 6 finished runs" in text
    assert "no lasting change" not in text


def test_memory_has_changes_of_its_own(runner):
    def edit(report, day):
        report["memory"]["working_set"]["peak_bytes"] = (50 if day < 4 else 80) << 20
        report["conditions"]["other_load_cpus"] = 0 if day < 4 else 2

    (change,) = history(runner, save_series([10] * 8, edit))["lines"][0]["changes"]
    assert (change["metric"], change["run"], change["also_changed"]) == ("memory_bytes", 4, [])
    assert change["after"] - change["before"] == 30 << 20


def test_a_failed_run_has_no_figure_and_hides_no_change(runner):
    def edit(report, day):
        if day in (8, 15):
            report["status"] = "failed"
            set_time(report, 1)

    (line,) = history(runner, save_series(STEP, edit))["lines"]
    assert line["runs"][8]["quantities"] == []
    assert [(change["previous_run"], change["run"]) for change in line["changes"]] == [(7, 9)]
    assert "The latest run did not finish" in words(runner("history", "old").out)


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda report: report["system"].update(cpu="Other"), "Other"),
        (lambda report: report["tags"].update(device="rack 2"), "rack 2"),
        (CAUSES["setting: --threads"], "net (--threads 7)"),
        (CAUSES["inputs: shapes"], "[9, 9]"),
        (CAUSES["model: hash"], "net (hash abababab)"),
    ],
)
def test_devices_and_settings_that_take_turns_have_a_line_each(runner, edit, named):
    save_series([10, 30] * 6, lambda report, day: day % 2 and edit(report))
    lines = history(runner, "old")["lines"]
    assert [(len(line["runs"]), line["changes"]) for line in lines] == [(6, [])] * 2
    (slow,) = (line for line in lines if named in line["device"] + line["benchmark"])
    assert min(run["quantities"][0]["value"] for run in slow["runs"]) > 20


def test_tags_choose_the_reports(runner):
    save_series(STEP, lambda report, day: day >= 8 and report["tags"].update(branch="slow"))
    (line,) = history(runner, "old", "--tag", "branch=main")["lines"]
    assert (len(line["runs"]), line["changes"]) == (8, [])
    assert "leaves nothing of the 16" in runner("history", "old", "--tag", "a=b", code=2).err


def test_released_reports_are_read(runner):
    result = runner("history", *RELEASED.glob("*.json"), "--output-format", "csv")
    rows = list(csv.DictReader(io.StringIO(result.out)))
    for name in ("run", "run-shapes", "run-paced", "run-tract", "compare", "tune"):
        report = released(name)
        timed = report.get("shapes") or [run["latency"] for run in report.get("cases", [report])]
        own = [row["p50_ms"] for row in rows if Path(row["report"]).stem == name]
        assert sorted(map(float, filter(None, own))) == sorted(one["p50_ms"] for one in timed)
    crashed = [row for row in rows if Path(row["report"]).stem == "run-crashed"]
    assert [(row["status"], row["p50_ms"]) for row in crashed] == [("failed", "")]
    assert "compare-saved.json' compares saved reports" in result.err


def test_files_as_users_keep_them(runner):
    files = sorted(Path(save_series(STEP, folder="old/a b/deep")).iterdir())
    wanted = history(runner, "old")["lines"]
    indented = [json.dumps(json.loads(f.read_text()), indent=1, sort_keys=True) for f in files]
    files[0].write_text(indented[0], encoding="utf-16")
    files[1].write_bytes(indented[1].replace("\n", "\r\n").encode("utf-8-sig"))
    strays = {
        "notes.txt": "hello",
        "empty.json": "",
        "trace.json": '[{"schema_version": 1}]',
        "cut.json": indented[2][:9000],
        "newer.json": indented[2].replace('"schema_version": 1', '"schema_version": 2'),
        "deep.json": '{"schema_version": 1, "a": ' + "[" * 100_000,
    }
    for name, text in strays.items():
        Path("old", name).write_text(text)
    Path("old/loop").symlink_to(".")
    shutil.copytree("old/a b", "old/.hidden")
    result = runner("history", "old", "--output-format", "json")
    found = json.loads(result.out)
    assert found["lines"] == wanted
    assert {Path(file["path"]).name for file in found["skipped"]} == {*strays, "loop"}
    assert all(f"old/{name}" in result.err for name in strays)
    shutil.copytree("old/a b", "copy")
    assert len(history(runner, "old", "copy")["lines"][0]["runs"]) == len(STEP)


def test_live_reports_of_each_kind(runner):
    model = models.identity(models.value("x", ["n", 4]))
    shapes = runner(model, "--dim", "n=1,64", "--repeat", 2, "--iterations", 10).report
    labelled = (*classifiers.archive(), "--labels", "labels")
    scored = runner("accuracy", *classifiers.pair(), *labelled).report
    figures = {
        line["benchmark"].partition(": ")[2]: {q["metric"]: q for q in run["quantities"]}
        for line in history(runner, "reports")["lines"]
        for run in line["runs"]
    }
    assert set(figures[""]) == {"memory_bytes"}
    latency, first = shapes["latency"], shapes["processes"][0]["sample_count"]
    samples = list(zip(latency["sample_sets"], latency["samples_ms"]))
    own = [sorted(ms for s, ms in part if s == 1) for part in (samples[:first], samples[first:])]
    assert figures["n=64"]["p50_ms"]["fastest"] == min(ms[(len(ms) - 1) // 2] for ms in own)
    assert figures["coarse.onnx"]["score"]["value"] == scored["cases"][1]["score"]["value"]


def test_text_stays_text(runner):
    def edit(report, day):
        report["tags"] = {"device": FORMULA, "profile": f'{day}\\"' + MARKUP + ESCAPE}
        report["model"]["path"] = "/=<b>.onnx"

    save_series(STEP, edit)
    for form in ("human", "markdown", "csv", "html", "json"):
        text = runner("history", "old", "--output-format", form).out
        assert not set(text) & set("\x1b\x07\u202e")
        assert "alert(1)" in text
        assert form not in ("markdown", "html") or ("<script" not in text and "<b>" not in text)
        assert form != "csv" or '"=' not in text


def test_bad_arguments(runner):
    Path("empty").mkdir()
    (report,) = Path(save_series([1])).iterdir()
    for arguments, message in {
        (): "takes folders or reports",
        ("missing",): "cannot open 'missing'",
        ("empty",): "there is no report in empty",
        ("old", "--output-format", "junit"): "use `ort_runner show`",
        ("old", "--max-p50", "1ms"): "there is no flag --max-p50 here",
        ("old", "--report", report): "would overwrite the report of a measurement",
    }.items():
        assert message in runner("history", *arguments, code=2).err


def test_runs_that_fail_in_one_second_are_no_copies(runner):
    def edit(report, day):
        if day >= 2:
            report.update(status="failed", created_at="2026-04-01T00:00:00Z")

    (line,) = history(runner, save_series([10] * 5, edit))["lines"]
    assert len(line["runs"]) == 5
