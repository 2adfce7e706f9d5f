"""Has another process stop our measurements and remove our scratch files if this one is killed.

That process runs sweep.py. It starts when it is first needed, and learns of our end from its stdin.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Union

from ort_device.transport import DETACHED

Ward = Union[int, Path]  # the id of a process to stop, or a file or folder to remove
SECONDS_TO_WAIT_AT_EXIT = 5


class _Guardian:
    def __init__(self) -> None:
        self.wards: set[Ward] = set()
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()  # A finalizer may run at any moment.

    def _start(self) -> None:
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sweep.py"))]
        nowhere = subprocess.DEVNULL
        self._process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
            cwd=os.path.abspath(os.sep),  # Windows removes no folder that a process works in.
            **DETACHED,
        )

    def _tell(self, is_watched: bool, ward: Ward) -> None:
        if self._process and self._process.stdin:
            line = json.dumps([is_watched, ward if isinstance(ward, int) else str(ward)])
            self._process.stdin.write(f"{line}\n".encode())

    def watch(self, ward: Ward) -> None:
        # The call is worth more than its guardian. A frozen app has no interpreter to start.
        with self._lock, contextlib.suppress(OSError):
            self.wards.add(ward)
            if self._process and self._process.poll() is None:
                self._tell(True, ward)
            elif sys.executable and not getattr(sys, "frozen", False):
                self._hang_up()
                self._start()
                for each in list(self.wards):
                    self._tell(True, each)

    def release(self, ward: Ward) -> None:
        with self._lock, contextlib.suppress(OSError):
            self.wards.discard(ward)
            self._tell(False, ward)

    def _hang_up(self) -> subprocess.Popen[bytes] | None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
        return process

    def finish(self) -> None:
        """Leaves to it whatever is still watched."""
        if process := self._hang_up():
            if process.poll() is None:
                self.wards.clear()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_TO_WAIT_AT_EXIT)

    def leave_to_parent(self) -> None:
        """A forked child must neither keep the line open nor remove what is its parent's."""
        self._lock = threading.RLock()
        self.wards.clear()
        if process := self._hang_up():
            process.poll()  # It finds no such child, and so does not warn that one is running.


_GUARDIAN = _Guardian()
watch, release = _GUARDIAN.watch, _GUARDIAN.release
atexit.register(_GUARDIAN.finish)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_GUARDIAN.leave_to_parent)


def is_watched(ward: Ward) -> bool:
    return ward in _GUARDIAN.wards


@contextlib.contextmanager
def watching(ward: Ward) -> Iterator[None]:
    """A path must be absolute."""
    watch(ward)
    try:
        yield
    finally:
        release(ward)
