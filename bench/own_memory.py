"""The peak resident size of ort_runner's own process, beside models of 2 GB and 1 GB."""

from __future__ import annotations

import ctypes
import os
import signal
from pathlib import Path

import numpy as np
from onnx import TensorProto

from bench import models
from bench.harness import MIB, RUNNER, scratch, verdict

MOST_MIB = 32
PTRACE_TRACEME, PTRACE_CONT, PTRACE_SETOPTIONS = 0, 7, 0x4200
TRACE_EXIT_OPTION, EXIT_EVENT = 0x40, 6


def peak_mib(folder: Path, *arguments: str) -> float:
    """Stops the program as it exits to read its own peak; getrusage would add its worker's."""
    ptrace = ctypes.CDLL(None).ptrace
    ptrace.argtypes = [ctypes.c_long] * 4
    pid = os.fork()
    if pid == 0:
        os.chdir(folder)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        ptrace(PTRACE_TRACEME, 0, 0, 0)
        os.execv(RUNNER, [str(RUNNER), *arguments])
    os.waitpid(pid, 0)
    ptrace(PTRACE_SETOPTIONS, pid, 0, TRACE_EXIT_OPTION)
    status_text, pending = "", 0
    while True:
        ptrace(PTRACE_CONT, pid, 0, pending)
        _, status = os.waitpid(pid, 0)
        if not os.WIFSTOPPED(status):
            break
        pending = 0 if os.WSTOPSIG(status) == signal.SIGTRAP else os.WSTOPSIG(status)
        if status >> 16 == EXIT_EVENT:
            status_text = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    if status != 0:
        raise RuntimeError(f"ort_runner {arguments} ended with status {status}")
    return int(status_text.split("VmHWM:")[1].split()[0]) / 1024


def external_model(folder: Path, width: int, count: int) -> Path:
    size = width * width * 4
    weights = []
    with (folder / "weights.bin").open("wb") as data:
        for i in range(count):
            weight = TensorProto(name=f"w{i}", data_type=TensorProto.FLOAT, dims=[width, width])
            weight.data_location = TensorProto.EXTERNAL
            for key, value in {
                "location": "weights.bin",
                "offset": i * size,
                "length": size,
            }.items():
                weight.external_data.add(key=key, value=str(value))
            weights.append(weight)
            data.write(np.full(width * width, 1 / width, np.float32).tobytes())
    return models.save(folder / "external.onnx", models.matmul_nodes(count), [1, width], weights)


def main() -> None:
    with scratch() as folder:
        cases = {
            "2 GB of external data": external_model(folder, 4096, 2048 * MIB // (4096 * 4096 * 4)),
            "1 GB inside, in 1,024 tensors": models.matmul_chain(folder / "in.onnx", 1, 512, 1024),
        }
        for label, model in cases.items():
            for what, flag in (("a run", "--iterations=3"), ("--list-io", "--list-io")):
                peak = peak_mib(folder, str(model), flag, "--progress", "off")
                verdict(
                    f"{label}, {what}, under {MOST_MIB} MiB", f"{peak:.1f} MiB", peak < MOST_MIB
                )
