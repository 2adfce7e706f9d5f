"""Detectors, from pictures and their labels to the gates."""

import numpy as np
import pytest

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
