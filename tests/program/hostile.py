"""A model whose every name would do harm if it were not kept as text."""

import onnx

from tests.program import models
from tests.program.graphs import filled

MARKUP = '</title></svg><script>alert(1)</script><img src="http://localhost:9/x"> ![a](b) *b* | `c'
FORMULA = "=1+1;@SUM(A1)"
ESCAPE = "\x1b]0;title\x07\x1b[31m\u202e\n# heading"


def hostile_model(path="=<b>&.onnx"):
    name = MARKUP + ESCAPE
    nodes = [models.node("MatMul", [name, "w" + name], ["y"], name="n" + name)]
    ends = [models.value(name, [ESCAPE + "<i>", 8])], [models.value("y", None)]
    model = onnx.load(models.save(nodes, *ends, [models.weight("w" + name, filled(8, 8))], path))
    model.graph.name, model.producer_name, model.doc_string = FORMULA, "-2+3", name
    onnx.helper.set_model_props(model, {name: name, "long": "x" * 3_000_000})
    onnx.save(model, path)
    return path
