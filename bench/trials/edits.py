"""Changes to a model's graph. Each keeps its inputs and outputs, and no optimiser can undo one."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Edit:
    def __init__(self, path: Path) -> None:
        self.model = onnx.load(path)
        self.graph = self.model.graph
        self.answer = self.graph.output[0].name

    def constant(self, value: Any) -> str:
        name = f"planted_constant_{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        name = f"planted_{len(self.graph.node)}"
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.graph.node.append(helper.make_node(kind, names, [name], name, **attributes))
        return name

    def detach(self, output: str) -> str:
        """Gives an output's value another name, so that `attach` can put nodes between the two."""
        inner = f"{output}_planted_{len(self.graph.node)}"
        for node in self.graph.node:
            for names in (node.input, node.output):
                names[:] = [inner if name == output else name for name in names]
        return inner

    def attach(self, value: str, output: str) -> None:
        self.graph.node.append(helper.make_node("Identity", [value], [output]))

    def zero_after(self, value: str) -> str:
        """A 0 that is known only once the value is."""
        return self.node("Mul", self.node("ReduceMax", value, keepdims=0), np.float32(0))

    def add_to_answer(self, work: Any) -> None:
        """`work` makes any tensor from a 0. The answer waits for it, and keeps its values."""
        inner = self.detach(self.answer)
        done = self.zero_after(work(self.zero_after(inner)))
        self.attach(self.node("Add", inner, done), self.answer)

    def filled(self, zero: str, *shape: int) -> str:
        return self.node("Expand", self.node("Add", zero, np.float32(0.5)), np.array(shape))

    def add_matrix_product(self, rows: int) -> None:
        weight = np.eye(256, dtype=np.float32) + np.float32(0.01)
        self.add_to_answer(lambda zero: self.node("MatMul", self.filled(zero, rows, 256), weight))

    def add_sines(self, count: int) -> None:
        self.add_to_answer(lambda zero: self.node("Sin", self.filled(zero, count)))

    def add_activation(self, size: int) -> None:
        self.add_to_answer(lambda zero: self.filled(zero, size // 4))

    def add_weight(self, size: int) -> None:
        table = np.random.default_rng(0).random(size // 4, np.float32)
        self.add_to_answer(
            lambda zero: self.node("Gather", table, self.node("Cast", zero, to=TensorProto.INT64))
        )

    def add_kernel(self, action: str, amount: int) -> None:
        """An operator of tests/libraries/fault_ops.cpp."""
        self.model.opset_import.append(helper.make_opsetid("test", 1))
        self.add_to_answer(
            lambda zero: self.node(
                "Fault", self.filled(zero, 1), domain="test", action=action, at_call=amount
            )
        )

    def spoil_state(self, output: str, above: float, factor: float) -> None:
        """Scales a state in each call in which the sum of its magnitudes is above a limit."""
        inner = self.detach(output)
        size = self.node("ReduceL1", inner, keepdims=0)
        is_late = self.node("Greater", size, np.float32(above))
        scale = self.node("Where", is_late, np.float32(factor), np.float32(1))
        self.attach(self.node("Mul", inner, scale), output)

    def pass_through_identity(self, output: str) -> None:
        self.attach(self.detach(output), output)

    def rename_nodes(self) -> None:
        for index, node in enumerate(self.graph.node):
            node.name = f"node_{index}"

    def save(self, path: Path) -> Path:
        onnx.save(self.model, path)
        return path
