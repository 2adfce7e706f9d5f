"""A detector of coloured squares, with the head and the metadata of Ultralytics' exports."""

import json
from pathlib import Path

import numpy as np
import onnx
from PIL import Image

from tests.program.graphs import Graph

NAMES = ["red", "green", "<b>blue"]
SIDE, CELL = 64, 8
PICTURES, SQUARES = 40, 6


def detector(path, gains=(1, 1, 1), lift=0.0, batch=1):
    """Each cell is an anchor. Its score for a class is how much of that colour it has alone."""
    g = Graph()
    cells = g.AveragePool(
        g.input("images", [batch, 3, SIDE, SIDE]), kernel_shape=[CELL] * 2, strides=[CELL] * 2
    )
    alone = g.Relu(g.Sub(cells, g.ReduceMin(cells, axes=[1])))
    scores = g.Mul(g.Reshape(alone, [batch, 3, -1]), np.reshape(gains, (3, 1)) * 0.6)
    centres = np.arange(CELL / 2, SIDE, CELL)
    boxes = (
        np.array([[x, y, CELL, CELL] for y in centres for x in centres])
        .T[None]
        .repeat(batch, axis=0)
    )
    model = onnx.load(g.save(g.Concat(boxes, g.Add(scores, lift), axis=1), path=path))
    facts = {"author": "Ultralytics", "task": "detect", "imgsz": str([SIDE, SIDE]), "stride": "8"}
    onnx.helper.set_model_props(model, {**facts, "names": str(dict(enumerate(NAMES)))})
    onnx.save(model, path)
    return path


def scene():
    """Pictures of twice the input's width, in images/, with labels in labels/ and coco.json."""
    rng = np.random.default_rng(0)
    side, columns, rows = 2 * CELL, 8, 4
    # Neither the ids nor their order are the model's.
    ids = [30, 10, 20]
    categories = [{"id": i, "name": name} for i, name in zip(ids, NAMES)]
    coco = {"images": [], "annotations": [], "categories": categories}
    for folder in ("images", "labels"):
        Path(folder).mkdir()
    for number in range(PICTURES):
        pixels = np.zeros((rows * side, columns * side, 3), np.uint8)
        lines = []
        for square, place in enumerate(rng.choice(rows * columns, SQUARES, replace=False)):
            (y, x), colour = divmod(int(place), columns), square % 3
            pixels[y * side : (y + 1) * side, x * side : (x + 1) * side, colour] = 255
            shares = (x + 0.5) / columns, (y + 0.5) / rows, 1 / columns, 1 / rows
            lines.append(" ".join(map(str, (colour, *shares))))
            box = [x * side, y * side, side, side]
            coco["annotations"].append(
                {"image_id": number, "category_id": ids[colour], "bbox": box}
            )
        Image.fromarray(pixels).save(f"images/{number}.png")
        Path(f"labels/{number}.txt").write_text("\n".join(lines))
        size = {"width": columns * side, "height": rows * side}
        coco["images"].append({"id": number, "file_name": f"{number}.png", **size})
    Path("coco.json").write_text(json.dumps(coco))
    return "--data", "images"
