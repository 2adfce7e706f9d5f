"""What the stand-in phone and board share."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Callable
from pathlib import Path


class UnavailableError(Exception):
    """This machine cannot run the rig; the message says why."""


def wait_until(condition: Callable[[], object], what: str, seconds: float = 20) -> None:
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)


def write_script(path: Path, body: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def require_namespaces(*kinds: str) -> None:
    attempt = subprocess.run(["unshare", *kinds, "true"], capture_output=True, text=True)
    if attempt.returncode != 0:
        raise UnavailableError(f"needs root, for namespaces ({attempt.stderr.strip()})")


def start(
    command: list[str],
    log: Path,
    env: dict[str, str] | None = None,
    confine: Callable[[], None] | None = None,
) -> subprocess.Popen[bytes]:
    with log.open("ab") as file:
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=env, preexec_fn=confine
        )


def stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def children(pid: int) -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{pid}\n".encode() in status.read_bytes():
                found.append(int(status.parent.name))
        except OSError:  # It ended meanwhile.
            continue
    return found
