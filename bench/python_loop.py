"""What a user would write in place of ort_runner: the reference for the time of a whole run."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime


def main() -> None:
    session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
    random = np.random.default_rng(42)
    feed = {value.name: random.random(value.shape, np.float32) for value in session.get_inputs()}
    samples = []
    for _ in range(3 + 100):
        start = time.perf_counter()
        session.run(None, feed)
        samples.append((time.perf_counter() - start) * 1000)
    report = {"p50_ms": sorted(samples[3:])[49], "samples_ms": samples[3:]}
    Path("python_report.json").write_text(json.dumps(report), encoding="utf-8")
    print(report["p50_ms"])


if __name__ == "__main__":
    main()
