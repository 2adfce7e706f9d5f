"""What adb and ssh have in common: a POSIX shell, file transfer, and calls with a deadline."""

from __future__ import annotations

import contextlib
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from ort_device import settings
from ort_device.errors import DeviceError, NoAnswerError

# On Windows, one long wait would not notice Ctrl-C.
POLL_SECONDS = 0.05
# Keeps the terminal's Ctrl-C from a child, which has to outlive it to bring the results back.
DETACHED: dict[str, Any]
# Does the same for a login, which needs the terminal to ask for a password. A login through a jump
# host leaves an ssh running, which must outlive Ctrl-C too.
ON_THE_TERMINAL: dict[str, Any]
if sys.platform == "win32":
    # A hidden console of its own, since a process group would still get Ctrl-Break.
    DETACHED = {"creationflags": subprocess.CREATE_NO_WINDOW}
    ON_THE_TERMINAL = {}
else:
    DETACHED = {"start_new_session": True}
    ON_THE_TERMINAL = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape").replace(os.linesep, "\n")


@dataclass(frozen=True)
class Reply:
    code: int
    out: str
    err: str


def _finishes_within(seconds: float, child: subprocess.Popen[bytes], data: bytes | None) -> bool:
    # subprocess's own timeout notices the end up to 50 ms late, in each of a run's many calls.
    waiter = threading.Thread(target=child.communicate, args=(data,), daemon=True)
    end = time.monotonic() + seconds
    try:
        waiter.start()
        while waiter.is_alive() and time.monotonic() < end:
            waiter.join(POLL_SECONDS)
        return not waiter.is_alive()
    finally:
        child.terminate()  # Gently first, so that a password prompt restores the terminal.
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(1)
        child.kill()


def call(
    command: Sequence[str],
    seconds: float,
    stdin: bytes | IO[bytes] = b"",
    stdout: IO[bytes] | None = None,
    may_prompt: bool = False,
) -> Reply:
    # Files, not pipes: the servers that adb and ssh leave behind would hold a pipe open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE if isinstance(stdin, bytes) else stdin,
            stdout=stdout or out,
            stderr=err,
            **(ON_THE_TERMINAL if may_prompt else DETACHED),
        )
        if not _finishes_within(seconds, child, stdin if isinstance(stdin, bytes) else None):
            raise NoAnswerError(
                f"{Path(command[0]).name} gave no answer within {seconds:.0f} s. Check the "
                "connection; ORT_DEVICE_TIMEOUT=SECONDS allows a slow one more time."
            )
        out.seek(0)
        err.seek(0)
        return Reply(child.returncode, decode(out.read()), decode(err.read()).strip())


class Transport(ABC):
    """A connection to one device."""

    name: str
    adds_carriage_returns = False  # before each line feed that the device's shell prints

    @abstractmethod
    def shell_command(self) -> list[str]:
        """The command that starts a shell on the device, reading its script from stdin.

        A script on stdin has no length limit, and passes through neither the host's argument
        quoting nor the user's login shell.
        """

    @abstractmethod
    def push(self, local: Path, remote: str) -> None: ...

    @abstractmethod
    def pull(self, remote: str, local: Path, size: int) -> None: ...

    def shell(self, script: str) -> str:
        """Runs a script, which stops at its first failing command, and returns its stdout."""
        # The first mark cuts off a login banner. The second proves that the script ended, since
        # adb exits with 0 when the device is lost. The braces keep half a script from running.
        mark = secrets.token_hex(8)
        framed = f"{{ echo {mark}; (set -e\n{script}\n) </dev/null; echo {mark}$?; exit; }}\n"
        reply = call(self.shell_command(), settings.deadline(len(script)), encode(framed))
        parts = reply.out.split(mark)
        if len(parts) != 3 or not parts[2].endswith("\n"):
            cause = f" ({reply.err})" if reply.err else ""
            raise NoAnswerError(f"lost the connection to {self.name}{cause}; reconnect and retry")
        if parts[2].strip() != "0":
            raise DeviceError(f"a command failed on {self.name}: {reply.err}")
        return parts[1].removeprefix("\n")
