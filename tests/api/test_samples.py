"""Every form of data for `accuracy` gives the figures that numpy does."""

import os
import tracemalloc

import numpy as np
import pytest

import ort_runner
from tests.program import models

COUNT, CLASSES = 40, 10
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(COUNT, CLASSES)).astype(np.float32)
BIAS = RANDOM.normal(size=CLASSES).astype(np.float32)
Y = np.where(np.arange(COUNT) % 4, X.argmax(1), 0)


def biased(path, bias, batch="batch"):
    ends = ([models.value(name, [batch, len(bias)])] for name in ("x", "logits"))
    nodes = [models.node("Add", ["x", "b"], ["logits"])]
    return models.save(nodes, *ends, [models.weight("b", bias)], path=path)


def pair(batch="batch"):
    return biased("a.onnx", BIAS * 0, batch), biased("b.onnx", BIAS, batch)


def from_one_buffer():
    buffer = np.empty(CLASSES, np.float32)
    for x, y in zip(X, Y):
        buffer[:] = x
        yield buffer, int(y)


FORMS = {
    "array": lambda: {"data": X, "labels": Y},
    "one pair": lambda: {"data": (X, Y)},
    "dict": lambda: {"data": {"x": X, "truth": Y}, "labels": "truth"},
    "pairs": lambda: {"data": from_one_buffer()},
    "batches of one": lambda: {"data": (({"x": x[None]}, y) for x, y in zip(X, Y))},
    "batches": lambda: {"data": ([X[i : i + 13], Y[i : i + 13]] for i in range(0, COUNT, 13))},
    "labels apart": lambda: {"data": iter(X), "labels": iter(Y.tolist())},
    "dicts": lambda: {"data": ({"x": x, "y": y} for x, y in zip(X, Y)), "labels": "y"},
}


@pytest.mark.parametrize(
    ("form", "batch"), [*((form, "batch") for form in FORMS), ("pairs", 1), ("pairs", 8)]
)
def test_each_form(form, batch, temporary):
    result = ort_runner.accuracy(*pair(batch), **FORMS[form]())
    assert result.samples == COUNT
    expected = [np.mean((X + bias).argmax(1) == Y) for bias in (0, BIAS)]
    assert [case.score.value for case in result.cases] == pytest.approx(expected)
    assert os.listdir(temporary) == []


def test_samples_of_any_length_without_a_batch_axis():
    model = models.identity(models.value("x", ["seq", 4]))
    data = (np.ones((length, 4), np.float32) for length in (3, 3, 1, 1, 5))
    assert ort_runner.accuracy(model, model, data=data).samples == 5


def test_a_generator_is_not_held(monkeypatch):
    monkeypatch.setattr("ort_runner.samples.ARCHIVE_BYTES", 1 << 18)
    model = biased("wide.onnx", np.zeros(1 << 14, np.float32))
    data = (np.full(1 << 14, i, np.float32) for i in range(200))
    tracemalloc.start()
    try:
        assert ort_runner.accuracy(model, model, data=data).samples == 200
        assert tracemalloc.get_traced_memory()[1] < 200 * (1 << 16) / 4
    finally:
        tracemalloc.stop()


def test_a_gate():
    with pytest.raises(ort_runner.GateError, match="--min-agreement") as failure:
        ort_runner.accuracy(*pair(), data=X, min_agreement="99%")
    assert [row["label"] for row in failure.value.result.rows()] == ["a.onnx", "b.onnx"]


def test_a_wrong_keyword_leaves_the_generator_unused():
    data = from_one_buffer()
    with pytest.raises(ort_runner.UsageError, match="share or a percentage"):
        ort_runner.accuracy(*pair(), data=data, min_agreement=1)
    assert len(list(data)) == COUNT


def test_bad_data(temporary):
    def broken():
        yield X[0]
        raise OSError("the loader's own")

    for flags, kind, message in (
        ({"data": broken()}, OSError, "the loader's own"),
        ({"data": iter(())}, ort_runner.UsageError, "empty"),
        ({"data": [(X[0], 1), X[1]]}, ort_runner.UsageError, "item 1 of data has no label"),
        ({"data": from_one_buffer(), "labels": Y}, ort_runner.UsageError, "leave out labels"),
        ({"data": iter(X), "labels": Y[1:]}, ort_runner.UsageError, "39 labels"),
    ):
        with pytest.raises(kind, match=message):
            ort_runner.accuracy(*pair(), **flags)
        assert os.listdir(temporary) == []
