"""Labels that are names or one-hot rows, and rows that name their files."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.program.accuracy import classifiers as c
from tests.program.accuracy.classifiers import CLASSES, LABELS, X

# Not in alphabetical order, which is the one that pandas gives to one-hot columns.
NAMES = np.array([f"kind {letter}" for letter in "lkjihgfedcba"])
HOT = np.eye(CLASSES, dtype=int)[LABELS]


def describe(names=NAMES):
    Path("config.json").write_text(json.dumps({"id2label": dict(enumerate(names))}))


def table(heading, rows):
    lines = [",".join(map(str, row)) for row in [heading, *rows]]
    Path("labels.csv").write_text("\n".join(lines))
    return "labels.csv"


def array(values):
    np.save("labels.npy", values)
    return "labels.npy"


@pytest.mark.parametrize(
    "labels",
    [
        lambda: table(["label"], [[name.upper()] for name in NAMES[LABELS]]),
        lambda: array(NAMES[LABELS]),
        lambda: array(HOT.astype(bool)),
        lambda: array(HOT.astype(np.float32)),
        lambda: table(range(CLASSES), HOT),
        lambda: table([f"label_{name}" for name in NAMES[::-1]], HOT[:, ::-1].astype(bool)),
    ],
    ids=["names", "names-array", "bools", "floats", "columns", "sorted-columns"],
)
def test_each_form_gives_numpys_score(runner, labels):
    describe()
    c.assert_figures(runner("accuracy", *c.pair(), *c.archive(), "--labels", labels()).report)


def test_a_name_must_be_that_of_one_class(runner):
    words = ("accuracy", *c.pair(), *c.archive(), "--labels", array(NAMES[LABELS]))
    describe([name.replace("kind a", "kind aa") for name in NAMES])
    assert "'kind a', which is not among the classes of id2label" in runner(*words, code=2).err
    describe([*NAMES, NAMES[LABELS[0]]])
    assert "gives that name to the classes" in runner(*words, code=2).err


def test_one_hot_columns_must_cover_the_classes(runner):
    kept = np.minimum(LABELS, CLASSES - 2)
    labels = table(range(CLASSES - 1), np.eye(CLASSES - 1, dtype=int)[kept])
    assert "[11]" in runner("accuracy", *c.pair(), *c.archive(), "--labels", labels, code=2).err


def test_a_renamed_sample_is_named(runner):
    Path("data").mkdir()
    for i, sample in enumerate(X):
        np.save(f"data/p{i}.png.npy", sample)
    rows = [[f"val\\P{i}.PNG", label] for i, label in enumerate(LABELS)][::-1]
    words = ("accuracy", *c.pair(), "--data", "data", "--labels")
    c.assert_figures(runner(*words, table(["file", "label"], rows)).report)
    Path("data/p40.png.npy").rename("data/p40b.png.npy")
    error = runner(*words, "labels.csv", code=2).err
    assert "P40.PNG" in error
    assert "p40b.png.npy" in error


ROWS = np.arange(len(LABELS))
ANSWERS = np.where(ROWS % 4, LABELS, (LABELS + 1) % CLASSES)


def with_columns(runner, heading, *columns, code=0):
    describe()
    labels = table(heading.split(","), zip(*columns))
    return runner("accuracy", *c.pair(), *c.archive(), "--labels", labels, code=code)


@pytest.mark.parametrize(
    ("heading", "columns"),
    [
        ("true_kind,class", (LABELS, ANSWERS)),
        ("car_model,colour", (LABELS, ROWS % 3)),
        ("expert,label", (LABELS, ANSWERS)),
        ("kind,label", (NAMES[LABELS], ANSWERS)),
        ("label,annotated", (LABELS, ROWS % 2)),
        ("label,gold", (LABELS, ROWS % 2)),
    ],
)
def test_two_columns_that_could_be_the_truth_are_both_named(runner, heading, columns):
    error = with_columns(runner, heading, *columns, code=2).err
    assert all(f"the column '{name}'" in error for name in heading.split(","))


@pytest.mark.parametrize(
    ("heading", "columns"),
    [
        ("actual,model_label", (LABELS, ANSWERS)),
        ("actual,label", (LABELS, ANSWERS)),
        ("# label,pred", (LABELS, ANSWERS)),
        ("kind,fold", (NAMES[LABELS], ROWS % 5)),
        ("label,label_text,fold", (LABELS, NAMES[LABELS], ROWS % 5)),
        ("label,category", (LABELS, np.where(LABELS < 4, "plant", "animal"))),
        ("label,class_weight,x,y", (LABELS, 1 / (LABELS + 2), ROWS % 7, ROWS % 3)),
    ],
)
def test_other_columns_leave_the_truth_clear(runner, heading, columns):
    c.assert_figures(with_columns(runner, heading, *columns).report)


@pytest.mark.parametrize("heading", [["file", "label"], ["image_url", "label"], []])
def test_names_that_match_no_file_are_not_dropped(runner, heading):
    Path("data").mkdir()
    for i, sample in enumerate(X):
        np.save(f"data/p{i}.npy", sample)
    labels = table(heading, [[f"shot_{i}", label] for i, label in enumerate(LABELS)])
    error = runner("accuracy", *c.pair(), "--data", "data", "--labels", labels, code=2).err
    assert "'shot_0', which is not in the data" in error
