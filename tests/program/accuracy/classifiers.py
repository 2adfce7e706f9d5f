"""A linear classifier, a coarser copy of it, and samples whose answers numpy knows."""

import numpy as np

from tests.program import models

WIDTH, CLASSES, SAMPLES = 6, 12, 101
_random = np.random.default_rng(0)
EXACT = _random.normal(size=(WIDTH, CLASSES)).astype(np.float32)
COARSE = np.round(EXACT)
X = _random.normal(size=(SAMPLES, WIDTH)).astype(np.float32)
LABELS = (X @ EXACT + _random.normal(size=(SAMPLES, CLASSES)) * 0.3).argmax(axis=1)
PAIR = ("exact.onnx", "coarse.onnx")


def linear(path, weights, batch="batch", names=("x", "logits")):
    ends = [models.value(names[0], [batch, WIDTH])], [models.value(names[1], [batch, CLASSES])]
    product = models.node("MatMul", [names[0], "w"], [names[1]])
    return models.save([product], *ends, [models.weight("w", weights)], path=path)


def pair(batch="batch"):
    return linear(PAIR[0], EXACT, batch), linear(PAIR[1], COARSE, batch)


def archive(path="data.npz", **more):
    np.savez(path, x=X, labels=LABELS, **more)
    return ("--data", path)


def sqnr(wanted, got):
    wanted = wanted.astype(np.float64)
    return 10 * np.log10((wanted**2).sum() / ((wanted - got) ** 2).sum())


def right(weights):
    return (X @ weights).argmax(axis=1) == LABELS


def assert_figures(report, labelled=True):
    """Whatever form the data had, the second case must have numpy's figures."""
    case = report["cases"][1]
    assert report["samples"] == case["samples"] == SAMPLES
    assert abs(case["outputs"][0]["sqnr_db"] - sqnr(X @ EXACT, X @ COARSE)) < 1e-4
    if labelled:
        scores = [each["score"]["value"] for each in report["cases"]]
        assert scores == [right(EXACT).mean(), right(COARSE).mean()]
