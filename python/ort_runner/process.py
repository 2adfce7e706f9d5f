"""Runs one command to its end, or stops it in a way that keeps what it has measured."""

from __future__ import annotations

import codecs
import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ort_device import guardian
from ort_device.transport import POLL_SECONDS
from ort_runner.errors import Error, RunError, error_for

if sys.platform == "win32":
    from ort_device import windows

SECONDS_TO_SAVE = 60  # A device has to send its report back.
SECONDS_TO_DIE = 3
LABELLED = re.compile(
    r"^(?:ort_device: )?(error|warning|gate|report|profile): |^ort_device: ", re.M
)


@dataclass(frozen=True)
class Finished:
    exit_code: int
    stdout: str
    stderr: str
    interruption: KeyboardInterrupt | None

    def said(self, label: str) -> list[str]:
        """The messages of that kind, each with the lines that follow it."""
        _, *parts = LABELLED.split(re.sub(r"(?m)^.*\r(?!\n)", "", self.stderr))
        return [text.strip() for its, text in zip(parts[::2], parts[1::2]) if its == label]

    def error(self) -> Error:
        message = "\n".join([*self.said("error"), *self.said("gate")])
        if not message:
            how = f"signal {-self.exit_code}" if self.exit_code < 0 else f"code {self.exit_code}"
            message = f"ort_runner ended with {how}\n{self.stderr[-2000:]}".strip()
        error = error_for(self.exit_code, message)
        error.stderr = self.stderr
        return error


class _Listener(threading.Thread):
    """Collects stderr. It echoes through sys.stderr, since a notebook shows nothing else."""

    def __init__(self, process: subprocess.Popen[bytes], echoes: bool) -> None:
        super().__init__(daemon=True)
        self.pieces: list[str] = []
        self.ended = threading.Event()
        self._pipe, self._echoes = process.stderr, echoes

    def run(self) -> None:
        assert self._pipe is not None
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), 1 << 16):
                self.pieces.append(decoder.decode(chunk))
                if self._echoes:
                    with contextlib.suppress(OSError, ValueError):
                        print(self.pieces[-1], end="", file=sys.stderr, flush=True)
        self.ended.set()


@contextlib.contextmanager
def _hearing_only_us(is_remote: bool) -> Iterator[dict[str, Any]]:
    """Popen's options. ort_device gives up the report if it hears both the terminal and us."""
    if sys.platform == "win32":
        # Also for the program itself: only a group of its own can be asked to stop.
        window = 0 if windows.has_console() else subprocess.CREATE_NO_WINDOW
        yield {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | window}
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT] if is_remote else [])
        try:
            yield {}
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _stop(process: subprocess.Popen[bytes], request: signal.Signals) -> None:
    """Asks, then insists. Each further Ctrl-C cuts a wait short."""
    for number, seconds in ((request, SECONDS_TO_SAVE), (signal.SIGTERM, SECONDS_TO_DIE)):
        with contextlib.suppress(KeyboardInterrupt):
            if process.poll() is not None:
                return
            if sys.platform != "win32":
                process.send_signal(number)
            elif not windows.press_ctrl_break(process.pid):
                break
            end = time.monotonic() + seconds
            while process.poll() is None and time.monotonic() < end:
                time.sleep(POLL_SECONDS)
    process.kill()
    process.wait()


def run(
    command: Sequence[str], environment: Mapping[str, str], *, echoes: bool, is_remote: bool
) -> Finished:
    process = listener = interruption = None
    with tempfile.TemporaryFile() as stdout, contextlib.ExitStack() as guarded:
        try:
            with _hearing_only_us(is_remote) as options:
                process = subprocess.Popen(
                    command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=subprocess.PIPE,
                    **options,
                )
            guarded.enter_context(guardian.watching(process.pid))
            listener = _Listener(process, echoes)
            listener.start()
            while not listener.ended.wait(POLL_SECONDS) and process.poll() is None:
                pass
            process.wait()
        except BaseException as reason:
            if process is not None:
                _stop(process, signal.SIGTERM if is_remote else signal.SIGINT)
            elif isinstance(reason, OSError):
                raise RunError(f"could not start {command[0]}: {reason.strerror}") from None
            if process is None or listener is None or not isinstance(reason, KeyboardInterrupt):
                raise
            interruption = reason
        guarded.close()
        listener.ended.wait(SECONDS_TO_DIE)
        stdout.seek(0)
        output = stdout.read().decode("utf-8", "replace")
    return Finished(process.returncode, output, "".join(listener.pieces), interruption)
