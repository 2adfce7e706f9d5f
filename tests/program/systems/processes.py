"""Workers that hang, on any system."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.program import models
from tests.program.runner import WINE

# As a terminal starts a program, so that an interrupt reaches its group and not the tests.
OWN_GROUP = (
    {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    if sys.platform == "win32"
    else {"start_new_session": True}
)


def interrupt(process):
    if sys.platform == "win32":
        process.send_signal(signal.CTRL_BREAK_EVENT)  # Ctrl-C cannot be sent to one group.
    else:
        os.killpg(process.pid, signal.SIGINT)


def is_running(pid):
    if sys.platform == "win32":
        query = ["tasklist", "/fi", f"PID eq {pid}", "/fo", "csv"]
        return f'"{pid}"'.encode() in subprocess.check_output(query)
    if sys.platform == "darwin":
        state = subprocess.run(["ps", "-o", "state=", "-p", str(pid)], capture_output=True).stdout
        return state.strip()[:1] not in (b"", b"Z")
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def ends_soon(pid):
    deadline = time.monotonic() + 20
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    return not is_running(pid)


def _worker_under_wine(folder):
    """A Windows program knows only Wine's number for its process."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").samefile(folder) and b"--worker" in (
                process / "cmdline"
            ).read_bytes():
                return int(process.name)
    raise AssertionError("there is no worker")


def start_hanging(runner, fault_ops, at_call, *flags, **options):
    """Returns once the worker is stuck, with the worker's process id."""
    model = models.fault("hang", at_call)
    process = runner.start(model, *fault_ops, "--progress", "off", *flags, **options)
    line = next(line for line in process.stderr if "hanging in process" in line)
    return process, _worker_under_wine(runner.folder) if WINE else int(line.split()[-1])


def counts(report):
    return len(report["latency"]["warmup_ms"]), len(report["latency"]["samples_ms"])
