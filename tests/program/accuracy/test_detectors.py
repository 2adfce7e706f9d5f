"""Detectors, from pictures and their labels to the gates."""

import numpy as np
import pytest

from tests.program import models
from tests.program.accuracy.detectors import PICTURES, SQUARES, detector, scene
from tests.program.graphs import Graph

GATE = ("--min-agreement", "98%")


@pytest.mark.parametrize("labels", ["coco.json", "labels"])
def test_a_lost_class_costs_a_third_of_the_boxes_and_of_the_map(runner, labels):
    pair = detector("model.onnx"), detector("blind.onnx", gains=(1, 0, 1))
    result = runner("accuracy", *pair, *scene(), "--labels", labels)
    reference, blind = result.report["cases"]
    assert (blind["task"], blind["answers"]) == ("boxes", PICTURES * SQUARES)
    assert blind["agreement"] == pytest.approx(2 / 3)
    assert [one["name"] for one in blind["lost_classes"]] == ["green"]
    assert reference["score"]["value"] == pytest.approx(1)
    assert blind["score"]["drop"] == pytest.approx(1 / 3)
    assert "keeps 160 of 240 boxes" in result.out


def test_lower_confidences_pass_and_a_flood_of_false_boxes_does_not(runner):
    reference, data = detector("model.onnx"), scene()
    runner("accuracy", reference, detector("dim.onnx", gains=(0.9,) * 3), *data, *GATE)
    result = runner("accuracy", reference, detector("flood.onnx", lift=0.3), *data, *GATE, code=3)
    flood = result.report["cases"][1]
    assert (flood["agreement"], flood["answers_added"]) == (1, PICTURES * (64 - SQUARES))


def test_rows_after_nms_are_paired_though_their_number_varies(runner):
    def with_nms(path, threshold):
        g = Graph()
        scores = g.input("x", [1, 1, 20])
        boxes = np.array([[10.0 * i, 0, 10 * i + 9, 9] for i in range(20)])
        found = g.NonMaxSuppression(boxes[None], scores, [20], [0.5], [threshold])
        kept = g.Gather(found, 2, axis=1)
        return g.save(g.Gather(boxes, kept), g.Gather(g.Reshape(scores, [20]), kept), path=path)

    x = np.random.default_rng(0).random((30, 1, 20), np.float32)
    x[0] = 0
    np.savez("data.npz", x=x)
    pair = with_nms("model.onnx", 0.5), with_nms("stricter.onnx", 0.6)
    case = runner("accuracy", *pair, "--data", "data.npz").report["cases"][1]
    assert (case["answers"], case["answers_kept"]) == ((x > 0.5).sum(), (x > 0.6).sum())


def test_a_map_is_scored_against_masks(runner):
    def matte(path, threshold):
        g = Graph()
        return g.save(g.Sigmoid(g.Sub(g.input("x", ["n", 1, 16, 16]), threshold)), path=path)

    x = np.tile(np.arange(16, dtype=np.float32), (8, 1, 16, 1))
    masks = (x[:, 0] >= 8).astype(np.int64)
    masks[:, :, 0] = 255
    np.savez("data.npz", x=x, masks=masks)
    pair = matte("model.onnx", 7.5), matte("narrow.onnx", 9.5)
    case = runner("accuracy", *pair, "--data", "data.npz", "--labels", "masks").report["cases"][1]
    assert (case["task"], case["agreement"]) == ("map", 6 / 8)
    assert case["score"]["value"] == pytest.approx((7 / 9 + 6 / 8) / 2)


def test_compare_counts_the_boxes_of_each_picture_in_a_batch(runner):
    pair = detector("model.onnx", batch=4), detector("blind.onnx", gains=(1, 0, 1), batch=4)
    case = runner("compare", *pair, *scene(), "--repeat", 1).report["cases"][1]
    assert (case["answers"], case["answers_kept"]) == (240, 160)
    check = case["output_check"]
    assert check["data_sets_checked"] == check["data_sets_mismatched"] == PICTURES / 4


@pytest.mark.parametrize("shape", [(7, 30), (20, 7)])
def test_another_layout_is_not_read_as_the_references_rows(runner, shape):
    def constant(path, rows):
        g = Graph()
        return g.save(g.Add(g.Mul(g.input("x", [1, 1]), 0.0), rows[None]), path=path)

    rows = np.array([[10.0 * i, 0, 10 * i + 9, 9, 0.9, 1] for i in range(20)])
    pair = constant("rows.onnx", rows), constant("raw.onnx", np.ones(shape))
    np.savez("data.npz", x=np.arange(4, dtype=np.float32)[:, None])
    case = runner("accuracy", *pair, "--data", "data.npz").report["cases"][1]
    assert (case["task"], case["agreement"]) == ("boxes", None)
    assert str([1, *shape]) in case["outputs"][0]["problem"]


def test_a_grey_picture_from_a_sigmoid_is_not_judged_at_one_threshold(runner):
    def grey(path, gain):
        g = Graph()
        return g.save(g.Sigmoid(g.Mul(g.input("x", ["n", 1, 16, 16]), gain)), path=path)

    np.savez("data.npz", x=np.tile(np.linspace(-1, 1, 16, dtype=np.float32), (400, 1, 16, 1)))
    pair = grey("model.onnx", 1.0), grey("harsh.onnx", 1000.0)
    result = runner("accuracy", *pair, "--data", "data.npz", *GATE, code=3)
    assert result.report["cases"][1]["task"] == "signal"


def test_scores_that_one_rounding_puts_under_the_boxes_are_blamed_on_their_join(runner):
    def head(path, is_rounded):
        g, rng = Graph(), np.random.default_rng(0)
        x = g.input("x", [1, 8, 100])
        boxes = g.Mul(g.Sigmoid(g.MatMul(rng.normal(size=(4, 8)), x)), 640.0)
        scores = g.Sigmoid(g.Sub(g.MatMul(rng.normal(size=(3, 8)) * 2, x), 7.0))
        joined = g.Concat(boxes, scores, axis=1)
        step = 640 / 255, np.uint8(0)
        made = g.DequantizeLinear(g.QuantizeLinear(joined, *step), *step) if is_rounded else joined
        g.nodes.append(models.node("Identity", [made], ["output0"]))
        return g.save("output0", path=path)

    np.savez("data.npz", x=np.random.default_rng(1).normal(size=(20, 8, 100)).astype(np.float32))
    pair = head("model.onnx", False), head("int8.onnx", True)
    flags = ("--data", "data.npz", "--min-sqnr", 20, "--layers")
    case = runner("accuracy", *pair, *flags, code=3).report["cases"][1]
    assert case["agreement"] == 0
    assert "Concat" in case["layers"][0]["node"]
