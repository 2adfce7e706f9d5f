"""Runs ort_runner on the device, with live output, for as long as the device answers.

The shell's stdin stays open as a lifeline. A watcher on the device answers pings on it, passes on
signals, and hangs the run up when the line closes. That works alike over adb and ssh, and needs no
terminal, which would merge stdout with stderr.
"""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import IO

from ort_device import settings
from ort_device.errors import NoAnswerError
from ort_device.plan import OUTPUT, WRITTEN
from ort_device.transport import DETACHED, POLL_SECONDS, Transport, encode

Sink = Callable[[bytes], None]
MARK_START = "\x1e"
PINGS_PER_DEADLINE = 3

# ort_runner stays in the foreground, since a shell makes background jobs ignore SIGINT. The
# watcher uses built-ins only, so that it starts no process during the measurement.
SCRIPT = """{{
trap : HUP PIPE
echo {mark}start
if mkdir -p {folders} && cd {output}; then
    exec 3<&0
    (
        tell() {{
            until [ -s ../pid ]; do sleep 1 || exit; done
            read -r pid < ../pid; kill -s "$1" "$pid"
        }}
        trap '' HUP PIPE
        while read -r word; do
            if [ "$word" = ping ]; then echo {mark}alive; else tell "$word"; fi
        done
        tell HUP
    ) <&3 >&2 2>/dev/null &
    watcher=$!
    {environment} sh -c 'echo $$ > ../pid && exec "$@"' sh {command} </dev/null 3<&-
    code=$?
    kill -s KILL $watcher 2>/dev/null
else
    code=1
fi
echo {mark}exit$code
exit
}}
"""


def run_script(
    mark: str, folder: str, written: int, environment: Mapping[str, str], command: Sequence[str]
) -> str:
    output = f"{folder}/{OUTPUT}"
    return SCRIPT.format(
        mark=shlex.quote(mark),
        folders=shlex.join([output, *(f"{folder}/{WRITTEN}/{n}" for n in range(written))]),
        output=shlex.quote(output),
        environment=" ".join(f"{name}={shlex.quote(v)}" for name, v in environment.items()),
        command=shlex.join(command),
    )


def without_carriage_returns(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Takes one from before each line feed, wherever the chunks are cut."""
    held = b""
    for chunk in chunks:
        text = held + chunk
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held).replace(b"\r\n", b"\n")
    yield held


class MarkFilter:
    """Separates the script's marks from the program's output, wherever the chunks are cut."""

    def __init__(self, mark: str, on_mark: Callable[[str], None], on_output: Sink) -> None:
        self._mark = encode(mark)
        self._complete = re.compile(re.escape(self._mark) + rb"(\w+)\r?\n")
        self._on_mark, self._on_output = on_mark, on_output
        self._held = b""

    def feed(self, chunk: bytes) -> None:
        *pieces, rest = self._complete.split(self._held + chunk)
        for output, word in zip(pieces[::2], pieces[1::2]):
            self._on_output(output)
            self._on_mark(word.decode())
        before, start, after = rest.rpartition(encode(MARK_START))
        may_become_mark = start and self._mark.startswith((start + after)[: len(self._mark)])
        self._held = start + after if may_become_mark else b""
        self._on_output(before if may_become_mark else rest)


class LiveRun:
    def __init__(
        self,
        link: Transport,
        stdout: Sink,
        stderr: Sink,
        on_question: Callable[[], None] = lambda: None,
    ) -> None:
        self.mark = f"{MARK_START}{secrets.token_hex(8)}:"
        self._link, self._stdout, self._stderr = link, stdout, stderr
        self._on_question = on_question
        self._started = False
        self._unanswered = 0
        self._exit_code: int | None = None

    def _on_mark(self, word: str) -> None:
        self._started |= word == "start"
        self._unanswered = 0
        if word == "ask":
            self._on_question()
        if word.startswith("exit"):
            self._exit_code = int(word.removeprefix("exit"))

    def _on_stdout(self, data: bytes) -> None:
        if self._started:  # Anything earlier is a login banner.
            self._stdout(data)

    def _relay(self, stream: IO[bytes] | None, sink: Sink) -> threading.Thread:
        assert stream is not None
        marks = MarkFilter(self.mark, self._on_mark, sink)

        def pump() -> None:
            chunks: Iterable[bytes] = iter(lambda: os.read(stream.fileno(), 1 << 16), b"")
            if self._link.adds_carriage_returns:
                chunks = without_carriage_returns(chunks)
            with stream:
                for chunk in chunks:
                    marks.feed(chunk)

        thread = threading.Thread(target=pump, daemon=True)
        thread.start()
        return thread

    def _supervise(self, tell: Sink, output: threading.Thread, signals: Sequence[int]) -> None:
        interval = settings.deadline() / PINGS_PER_DEADLINE
        next_ping = time.monotonic() + interval
        passed_on = 0
        # Pings are counted, not seconds, so that a host that slept does not blame the device.
        while output.is_alive() and self._exit_code is None:
            output.join(POLL_SECONDS)
            # Until it has started, the shell would take these lines for more of its script.
            if self._started and passed_on < len(signals):
                name = "KILL" if passed_on else signal.Signals(signals[0]).name[3:]
                tell(encode(f"{name}\n"))
                passed_on += 1
            if time.monotonic() >= next_ping:
                if self._unanswered >= PINGS_PER_DEADLINE - 1 or len(signals) > 1:
                    return
                self._unanswered += 1
                next_ping = time.monotonic() + interval
                if self._started:
                    tell(b"ping\n")

    def run(self, script: str, signals: Sequence[int]) -> int:
        """Returns the remote exit code. `signals` grows as the user interrupts."""
        pipe = subprocess.PIPE
        command = self._link.shell_command()
        client = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **DETACHED)
        lifeline = client.stdin
        assert lifeline is not None

        def tell(data: bytes) -> None:
            with contextlib.suppress(OSError):  # The missing exit mark will say so.
                lifeline.write(data)
                lifeline.flush()

        output = self._relay(client.stdout, self._on_stdout)
        errors = self._relay(client.stderr, self._stderr)
        try:
            tell(encode(script))
            self._supervise(tell, output, signals)
        finally:
            with contextlib.suppress(OSError):
                lifeline.close()
            if self._exit_code is not None or not output.is_alive():
                errors.join(settings.deadline())
            client.kill()
            client.wait()
        if self._exit_code is None:
            raise NoAnswerError(f"lost the connection to {self._link.name} during the run")
        return self._exit_code
