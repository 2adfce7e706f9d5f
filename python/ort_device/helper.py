"""Runs ort_data on this computer for the program on a device."""

from __future__ import annotations

import contextlib
import functools
import json
import subprocess
import threading
import time
from pathlib import Path

from ort_device import guardian, local
from ort_device.console import say
from ort_device.errors import DeviceError

# Not `-m`, with which a file in the working directory could stand in for a library.
START = """import json, sys
sys.path[:] = [*filter(None, sys.path), sys.argv.pop()]
import ort_data
reply = ort_data.serve(json.loads(sys.stdin.read()), lambda done, total: print("\\nprogress"))
print("\\nreply", json.dumps(reply))"""
OUT_OF_TIME = json.dumps({"error": "the time ran out", "cause": "time"})


@functools.cache  # Each round of planning asks again, and so does each device.
def ask(request: str, folder: Path) -> str:
    return run(request, folder, threading.TIMEOUT_MAX)


def run(request: str, folder: Path, seconds: float) -> str:
    """The reply, as one line of JSON. The request's paths start at `folder`."""
    environment = local.environment()
    packages = str(Path(__file__).parents[1])
    reply, printed, has_said = "", [], False
    command = [environment[local.HELPER_PYTHON], "-u", "-c", START, packages]
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    assert process.stdin
    assert process.stdout
    start, alarm = time.monotonic(), threading.Timer(seconds, process.kill)
    alarm.daemon = True
    alarm.start()
    with process, guardian.watching(process.pid):
        try:
            with contextlib.suppress(OSError), process.stdin:  # Its last words say why it ended.
                process.stdin.write(request)
            for line in process.stdout:
                kind, _, rest = line.rstrip().partition(" ")
                if kind == "reply":
                    reply = rest
                elif kind == "note:":
                    say(rest)
                elif kind != "progress":
                    printed.append(line)
                elif not has_said:
                    is_hub = json.loads(request)["action"] == "hub"
                    say("fetching the model" if is_hub else "preparing the data")
                    has_said = True
        except BaseException:
            process.kill()
            raise
        finally:
            alarm.cancel()
    if not reply and time.monotonic() - start >= seconds:
        return OUT_OF_TIME
    if not reply:
        raise DeviceError(
            f"the helper for data and models ended with {process.returncode} "
            f"under '{command[0]}'.\n{''.join(printed[-12:])}"
        )
    return reply
