"""What every converter is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Feed = dict[str, Any]


class Samples:
    """The calibration samples. Each is read when it is needed, so only one is in memory."""

    def __init__(self, archive: Path, count: int, inputs: list[str]) -> None:
        self._archive, self._count, self._inputs = archive, count, inputs
        self._left = iter(self)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Feed]:
        import numpy as np

        with np.load(self._archive) as arrays:
            for number in range(self._count):
                yield {name: arrays[f"{number}/{name}"] for name in self._inputs}

    def get_next(self) -> Feed | None:
        """As ONNX Runtime's calibration reads them."""
        return next(self._left, None)


@dataclass(frozen=True)
class Job:
    model: Path
    output: Path
    samples: Samples
    is_large: bool  # Its weights do not fit in an .onnx file.

    @staticmethod
    def from_json(request: dict[str, Any]) -> Job:
        archive, count = Path(request.get("samples", "")), request.get("sample_count", 0)
        samples = Samples(archive, count, request.get("inputs", []))
        return Job(Path(request["model"]), Path(request["output"]), samples, request["is_large"])

    def load(self) -> Any:
        import onnx

        return onnx.load(self.model)

    def check(self) -> None:
        """The copy must pass ONNX's checker, unless its source does not."""
        import onnx

        def complaint_about(path: Path) -> Exception | None:
            try:
                onnx.checker.check_model(path)
            except onnx.checker.ValidationError as error:
                return error
            return None

        if (complaint := complaint_about(self.output)) and not complaint_about(self.model):
            raise complaint

    def save(self, model: Any) -> None:
        import onnx

        side_file = f"{self.output.name}.data"
        self.output.with_name(side_file).unlink(missing_ok=True)  # onnx would append to it.
        onnx.save(model, self.output, save_as_external_data=self.is_large, location=side_file)
