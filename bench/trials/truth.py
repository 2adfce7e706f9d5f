"""What a model really does, from Python's onnxruntime alone. Nothing here knows ort_runner.

Run as a script, it prints what a fresh process grows by, in bytes.
"""

from __future__ import annotations

import ctypes
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

Arrays = dict[str, Any]
CALLS = 100
ROUNDS = 5


@dataclass(frozen=True)
class Job:
    inputs: str
    states: dict[str, str]
    operators: str

    def session(self, model: Path) -> Any:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.register_custom_ops_library(self.operators)
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def calls(self, session: Any, count: int) -> Iterator[tuple[Arrays, float]]:
        """Each call's outputs and seconds. A stream starts from a state of zeros."""
        given = dict(np.load(self.inputs))
        names = [value.name for value in session.get_outputs()]
        carried = {
            value.name: np.zeros([n if isinstance(n, int) else 1 for n in value.shape], "f")
            for value in session.get_inputs()
            if value.name in self.states.values()
        }
        for call in range(count):
            cut = {name: a[call % len(a)] for name, a in given.items() if carried and a.ndim}
            feed = given | cut | carried
            start = time.perf_counter()
            values = session.run(names, feed)
            seconds = time.perf_counter() - start
            outputs = dict(zip(names, values))
            carried = {into: outputs[out] for out, into in self.states.items()}
            yield outputs, seconds

    def call_ms(self, model: Path) -> float:
        return 1000 * statistics.median(
            seconds for _, seconds in self.calls(self.session(model), 30)
        )

    def slowdowns(self, old: Path, new: Path) -> list[float]:
        """One ratio for each round. Only one session lives at a time, since idle threads spin."""
        return sorted(self.call_ms(new) / self.call_ms(old) for _ in range(ROUNDS))

    def memory_bytes(self, model: Path) -> int:
        command = [sys.executable, __file__, json.dumps(asdict(self)), str(model)]
        return int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def outputs(self, model: Path) -> list[Arrays]:
        return [outputs for outputs, _ in self.calls(self.session(model), CALLS)]

    def error(self, old: Path, new: Path) -> float:
        """The size of the change in the answers over a whole stream, as a share of their size."""
        before, after = self.outputs(old), self.outputs(new)
        shares = []
        for name in before[0].keys() - self.states.keys():
            a, b = (np.stack([call[name] for call in side]) for side in (before, after))
            shares.append(np.linalg.norm(b - a) / np.linalg.norm(a))
        return float(np.nan_to_num(np.max(shares), nan=np.inf))


def status_bytes(field: str) -> int:
    found = re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())
    return int(found[0]) * 1024


def growth_bytes(job: Job, model: Path) -> int:
    """From before the session to the peak of its calls, without what loading used and gave back."""
    give_back = ctypes.CDLL(None).malloc_trim
    give_back(0)
    before = status_bytes("RssAnon")
    session = job.session(model)
    give_back(0)
    Path("/proc/self/clear_refs").write_text("5")
    for _ in job.calls(session, CALLS):
        pass
    return status_bytes("VmHWM") - status_bytes("RssFile") - before


if __name__ == "__main__":
    print(growth_bytes(Job(**json.loads(sys.argv[1])), Path(sys.argv[2])))
