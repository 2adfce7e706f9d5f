"""The guardian's own program. It waits for the end of its stdin, and clears up what is left.

Each line is JSON: whether to watch or to release, and a process's id or a path.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import sys
import time

SECONDS_TO_STOP = 60  # A device has to send its report back.
SECONDS_TO_LET_GO = 10  # On Windows, a process that is dying still holds its files.
POLL_SECONDS = 0.05


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError:
        return False
    # In a container, there may be nobody to collect a process that has ended.
    with contextlib.suppress(OSError), open(f"/proc/{process}/stat", "rb") as state:
        return not state.read().rpartition(b") ")[2].startswith(b"Z")
    return True


def _stop(processes: list[int]) -> None:
    for process in processes:
        with contextlib.suppress(OSError):
            os.kill(process, signal.SIGTERM)  # On Windows, that ends it at once.
    if sys.platform != "win32":
        end = time.monotonic() + SECONDS_TO_STOP
        while (processes := list(filter(_is_running, processes))) and time.monotonic() < end:
            time.sleep(POLL_SECONDS)
        for process in processes:
            with contextlib.suppress(OSError):
                os.kill(process, signal.SIGKILL)


def _remove(path: str) -> None:
    end = time.monotonic() + SECONDS_TO_LET_GO
    while os.path.lexists(path) and time.monotonic() < end:
        try:
            shutil.rmtree(path) if os.path.isdir(path) else os.remove(path)
            return  # By now, the name may be another call's.
        except OSError:
            time.sleep(POLL_SECONDS)


def main() -> None:
    wards: set[int | str] = set()
    for line in sys.stdin.buffer:
        if line.endswith(b"\n"):
            is_watched, ward = json.loads(line)
            (wards.add if is_watched else wards.discard)(ward)
    _stop([ward for ward in wards if isinstance(ward, int)])
    for ward in wards:
        if isinstance(ward, str):
            _remove(ward)


if __name__ == "__main__":
    main()
