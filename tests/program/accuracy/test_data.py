"""Samples and labels in the forms that people have them."""

from pathlib import Path

import numpy as np
import pytest
from onnx import numpy_helper

from tests.program import models
from tests.program.accuracy import classifiers as c
from tests.program.accuracy.classifiers import COARSE, EXACT, LABELS, PAIR, X
from tests.program.graphs import Graph


def in_folder(save):
    Path("data").mkdir()
    for i in range(c.SAMPLES):
        save(i)
    return "data"


def onnx_test_data(i):
    Path(f"data/test_data_set_{i}").mkdir()
    tensor = numpy_helper.from_array(X[i : i + 1], "x")
    Path(f"data/test_data_set_{i}/input_0.pb").write_bytes(tensor.SerializeToString())


def shards():
    Path("data").mkdir()
    for i, part in enumerate(np.split(X, [1, 40])):
        np.savez(f"data/part{i}.npz", x=part)
    return "data"


DATA = {
    "compressed": lambda: np.savez_compressed("d.npz", x=X) or "d.npz",
    "another name": lambda: np.savez("d.npz", images=X, y=LABELS) or "d.npz",
    "npy of doubles": lambda: np.save("d.npy", X.astype(">f8")) or "d.npy",
    "fortran order": lambda: np.save("d.npy", np.asfortranarray(X)) or "d.npy",
    "with a batch axis each": lambda: np.save("d.npy", X[:, None]) or "d.npy",
    "npz each": lambda: in_folder(lambda i: np.savez(f"data/{i}.npz", x=X[i : i + 1])),
    "npy each, no batch axis": lambda: in_folder(lambda i: np.save(f"data/s{i}.npy", X[i])),
    "test data": lambda: in_folder(onnx_test_data),
    "shards": shards,
}


@pytest.mark.parametrize("form", DATA)
def test_forms_of_data(runner, form):
    np.save("labels.npy", LABELS)
    flags = ("--data", DATA[form](), "--labels", "labels.npy")
    c.assert_figures(runner("accuracy", *c.pair(batch=1), *flags).report)


@pytest.mark.parametrize(
    ("batches", "flags", "sizes"),
    [((8, 8), (), [8, 8]), ((1, 7), (), [1, 7]), (("n", "n"), ("--dim", "n=200"), [200, 200])],
)
def test_a_last_partial_batch_counts_each_sample_once(runner, batches, flags, sizes):
    c.linear(PAIR[0], EXACT, batches[0])
    c.linear(PAIR[1], COARSE, batches[1], names=("other", "names"))
    report = runner("accuracy", *PAIR, *c.archive(), "--labels", "labels", *flags).report
    c.assert_figures(report)
    assert [case["batch_size"] for case in report["cases"]] == sizes


def test_inputs_without_a_sample_axis(runner):
    for path, weights in zip(PAIR, (EXACT, COARSE)):
        g = Graph()
        x = g.Mul(g.Mul(g.input("x", [c.WIDTH]), g.input("gains", [c.WIDTH])), g.input("on", []))
        g.save(g.MatMul(x, weights), path=path)
    data = c.archive(gains=np.ones(c.WIDTH, np.float32))
    assert "no array for the input on;" in runner("accuracy", *PAIR, *data, code=2).err
    result = runner("accuracy", *PAIR, *data, "--labels", "labels", "--value", "on=1")
    c.assert_figures(result.report)
    assert "the same for every sample" in result.report["cases"][0]["inputs"][1]["reason"]


@pytest.mark.parametrize("engine", ["ort", "tract"])
def test_a_sequence_in_each_file_stays_whole(runner, engine):
    c.pair(batch="frames")
    report = runner("accuracy", *PAIR, "--data", shards(), "--engine", engine).report
    assert report["samples"] == 3
    case = report["cases"][1]
    assert case["outputs"][0]["sqnr_db"] == pytest.approx(c.sqnr(X @ EXACT, X @ COARSE), abs=1e-4)
    assert case["worst_samples"][0]["source"].startswith("data/part")


def lines(pattern, heading="", end="\n"):
    return heading + "".join(pattern.format(label, i) + end for i, label in enumerate(LABELS))


TABLES = {
    "plain": lines("{0}").encode(),
    "savetxt": lines("{0:.18e}", "# labels\n").encode(),
    "excel": lines("img{1}.png;{0};;", "file;Label;;\r\n", "\r\n").encode("utf-8-sig") + b";;;\r\n",
    "bom without heading": lines("{0}", end="\r").encode("utf-8-sig"),
    "unicode text": lines("{1}\t{0}", "Nr\tKlasse\r\n", "\r\n").encode("utf-16"),
    "decimal comma": lines("{1};{0},0", "sep=;\n").encode(),
    "pandas": lines("{1},{0}", ",0\n").encode(),
    "quoted": lines('"a, {1}","{0}",0.5', '"name","target","weight"\n').encode(),
    "predictions": lines("{1},{0},1", "id,digit,predicted_class\n").encode(),
    "imagenet list": lines("val_{1}.JPEG {0}").encode(),
    "one line": lines("{0}", end=",").encode(),
}


@pytest.mark.parametrize("form", TABLES)
def test_labels_as_text(runner, form):
    Path("labels.csv").write_bytes(TABLES[form])
    c.assert_figures(runner("accuracy", *c.pair(), *c.archive(), "--labels", "labels.csv").report)


def test_labels_as_arrays(runner):
    data = c.archive(hot=np.eye(c.CLASSES)[LABELS], column=LABELS[:, None].astype(np.float32))
    for name in ("hot", "column"):
        c.assert_figures(runner("accuracy", *c.pair(), *data, "--labels", name).report)


def test_labels_of_a_folder_go_by_their_files(runner):
    data = ("--data", in_folder(lambda i: np.savez(f"data/{i}.npz", x=X[i], y=LABELS[i])))
    Path("labels.csv").write_text("".join(sorted(lines("{1}.png,{0}").splitlines(True))))
    for labels in ("y", "labels.csv"):
        c.assert_figures(runner("accuracy", *c.pair(), *data, "--labels", labels).report)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines("{0}")[:-3], "labels, but the data has 101 samples"),
        (lines("{0}", "0\n"), "If its first line is a heading"),
        ("\n".join(map(str, LABELS + 1)), "If the labels count from 1"),
        (lines("-1"), "has the classes 0 to 11"),
        (lines("{0}.5"), "which is no class"),
        (lines("cat"), "numbers its classes"),
        (lines("{0},{0}"), "2 columns"),
        (lines("a,{0}").replace("a,3\n", "a,\n", 1), "has no label"),
        ("index,label\n" + "".join(sorted(lines("{1},{0}").splitlines(True))), "Sort them"),
    ],
    ids=range(9),
)
def test_labels_that_cannot_be_right(runner, text, message):
    Path("labels.csv").write_text(text)
    result = runner("accuracy", *c.pair(), *c.archive(), "--labels", "labels.csv", code=2)
    assert message in result.err
    assert result.saved == []


@pytest.mark.parametrize(
    ("labels", "message"),
    [(np.minimum(LABELS + 1, 11), "1 lower"), (np.roll(LABELS, 1), "order of the labels")],
)
def test_labels_that_seem_wrong_settle_no_gate(runner, labels, message):
    flags = (*c.archive(y=labels), "--labels", "y", "--max-drop", "50%", "--strict")
    assert message in runner("accuracy", *c.pair(), *flags, code=3).warnings["doubtful_labels"]


def test_data_that_does_not_suit_the_model(runner):
    both = models.identity(models.value("a", ["n", 2]), models.value("b", ["n", 2]))
    c.pair()
    for pair, arrays, flags, message in (
        ((both, both), {"a": X[:, :2], "b": X[1:, :2]}, (), "has 101 samples, but the array 'b'"),
        (PAIR, {"x": X.T}, (), "has the shape [batch, 6] in the model"),
        (PAIR, {"x": X[:0]}, (), "holds no samples"),
        (PAIR, {"x": X.astype(np.uint8)}, (), "but uint8 in 'd.npz'"),
        (PAIR, {"x": X.astype(float) * 1e300}, (), "float64 in sample 0, and its value"),
        (PAIR, {"a": X, "b": X}, (), "no array for the input x"),
        (PAIR, {"x": X, "y": LABELS[1:]}, ("--labels", "y"), "makes 100 labels"),
        (PAIR, {"x": X, "y": LABELS}, ("--labels", "labels"), "beside the inputs it has y"),
        (PAIR, {"x": X}, ("--vary", "seed=1,2"), "other inputs than the reference"),
        ((PAIR[0], both), {"x": X}, (), "take the same data"),
    ):
        np.savez("d.npz", **arrays)
        assert message in runner("accuracy", *pair, "--data", "d.npz", *flags, code=2).err
    np.savez("d.npz", x=X)
    Path("d.npz").write_bytes(Path("d.npz").read_bytes().replace(X[50].tobytes(), bytes(24)))
    assert "checksum" in runner("accuracy", *PAIR, "--data", "d.npz", code=2).err
    Path("empty").mkdir()
    assert "has no .npz" in runner("accuracy", *PAIR, "--data", "empty", code=2).err
