"""Linux boards, through the system's ssh and the user's own configuration."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from ort_device import settings
from ort_device.errors import DeviceError, NoAnswerError, UsageError
from ort_device.transport import Transport, call, encode

ADDRESS = re.compile(
    r"ssh://(?:(?P<user>\w[\w.@-]*)@)?"
    r"(?:(?P<host>\w[\w.-]*)|\[(?P<ipv6>[0-9A-Fa-f:.]+(?:%\w+)?)\])"
    r"(?::(?P<port>[0-9]{1,5}))?/?"
)
# Settings meant for the user's interactive logins would break a scripted one.
SCRIPTED = ["-T", "-oRemoteCommand=none", "-oClearAllForwardings=yes"]
SECONDS_TO_TYPE_A_PASSWORD = 90


def destination_arguments(address: str) -> list[str]:
    match = ADDRESS.fullmatch(address)
    if not match or not 0 < int(match["port"] or 22) < 65536:
        raise UsageError(f"'{address}' is not of the form ssh://[user@]host[:port]")
    user = ["-l", match["user"]] if match["user"] else []
    port = ["-p", match["port"]] if match["port"] else []
    return [*user, *port, match["host"] or match["ipv6"]]


class Ssh(Transport):
    def __init__(self, name: str, command: list[str]) -> None:
        self.name = name
        self._command = command

    def shell_command(self) -> list[str]:
        return [*self._command, "sh"]

    def push(self, local: Path, remote: str) -> None:
        # cat, because small boards often have no SFTP server.
        with local.open("rb") as file:
            seconds = settings.deadline(local.stat().st_size)
            reply = call([*self._command, f"cat > {quote(remote)}"], seconds, stdin=file)
        if reply.code != 0:
            raise DeviceError(f"could not push {local} ({self.name}): {reply.err}")

    def pull(self, remote: str, local: Path, size: int) -> None:
        mark = secrets.token_hex(8)
        script = encode(f"echo {mark}; exec cat {quote(remote)}\n")
        with tempfile.TemporaryFile(dir=local.parent) as received:
            reply = call(self.shell_command(), settings.deadline(size), script, stdout=received)
            if reply.code != 0:
                raise DeviceError(f"could not pull {remote} ({self.name}): {reply.err}")
            received.seek(0)
            for line in received:  # Whatever the user's login scripts print comes first.
                if line.endswith(encode(f"{mark}\n")):
                    break
            with local.open("wb") as file:
                shutil.copyfileobj(received, file)


@contextlib.contextmanager
def connect(address: str) -> Iterator[Ssh]:
    """Logs in once; later calls share that connection where ssh can do so (not on Windows)."""
    destination = destination_arguments(address)
    ssh = shutil.which("ssh")
    if not ssh:
        raise DeviceError("ssh was not found on PATH; install the OpenSSH client")
    seconds = settings.deadline()
    options = [*SCRIPTED, f"-oConnectTimeout={max(1, round(seconds))}"]

    def control(request: str) -> bool:
        with contextlib.suppress(NoAnswerError):
            return call([ssh, *options, "-O", request, *destination], seconds).code == 0
        return False

    with contextlib.ExitStack() as cleanup:
        if sys.platform != "win32" and not control("check"):
            # Not TMPDIR, which can be too long for a socket's address.
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
            options += ["-oControlMaster=auto", f"-oControlPath={folder}/s", "-oControlPersist=600"]
            cleanup.callback(control, "exit")
        command = [ssh, *options, *destination]
        typing = SECONDS_TO_TYPE_A_PASSWORD if os.isatty(0) else 0
        login = call([*command, "exit"], seconds + typing, may_prompt=True)
        if login.code != 0:
            raise DeviceError(
                f"could not log in to {address}: {login.err}\n"
                f"Make `ssh {' '.join(destination)}` work first; the same settings apply here."
            )
        if sys.platform == "win32":
            command = [ssh, "-oBatchMode=yes", *options, *destination]
            if (again := call([*command, "exit"], seconds)).code != 0:
                raise DeviceError(
                    f"could not log in to {address} unattended: {again.err}\n"
                    "On Windows every step logs in anew, so set up a key, and give it to "
                    "`ssh-add` if it has a passphrase."
                )
        yield Ssh(address, command)
