"""Presses Ctrl-C on a script that is measuring model.onnx from memory."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import pathlib, ort_runner
try:
    model = pathlib.Path("model.onnx").read_bytes()
    ort_runner.measure(model, rate=200, duration=8, progress=True, target={target!r})
except KeyboardInterrupt as interruption:
    print(interruption.result.status, interruption.result.latency.sample_count > 0)
    raise
"""


def interrupt(send, target, environment):
    """Returns its exit code and what it printed."""
    command = [sys.executable, "-S", "-c", SCRIPT.format(target=target)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as script:
        next(line for line in script.stderr if " 10%" in line)
        send(script.pid, signal.SIGINT)
        output, _ = script.communicate(timeout=60)
    return script.returncode, output


def processes_naming(folder):
    """Those that have it in their environment, as all that a test starts do."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.fsencode(folder) in (process / "environ").read_bytes():
                found.append(process.name)
    return found
