"""A stand-in board: the real sshd on loopback, reached by the real ssh through a config file."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from devtool.device_tests import openssh
from tests.device.rigs import common

# As root, sshd wants a system account and folders of its own. Posing as a user spares it those.
AS_A_USER = """
mount --bind "$1" /etc/passwd && shift && exec unshare --user --map-user=2001 --map-group=2001 "$@"
"""


@dataclass
class Board:
    port: int
    folder: Path
    process: subprocess.Popen[bytes]
    environment: dict[str, str]
    address: str = "ssh://board"

    @property
    def work(self) -> Path:
        return self.folder / "the cache/ort_runner"

    def connect(self) -> None:
        """Nothing to do: each use of ssh connects anew."""

    def is_running(self, pid: int) -> bool:
        return os.path.exists(f"/proc/{pid}/cwd")

    def disconnect(self) -> None:
        for login in common.children(self.process.pid):
            for pid in (*common.children(login), login):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)


def _configure(folder: Path, port: int, user_line: str) -> None:
    for key in ("host_key", "user_key"):
        keygen = [str(openssh() / "bin/ssh-keygen"), "-q", "-t", "ed25519", "-N", ""]
        subprocess.check_call([*keygen, "-f", str(folder / key)])
    files = {
        "passwd": f"pi:*:2001:2001::{folder}:/bin/bash\n",
        # Login scripts that print are common, and must not end up in results.
        ".bashrc": "echo Welcome to the board\n",
        "known_hosts": f"board {(folder / 'host_key.pub').read_text(encoding='utf-8')}",
        "sshd_config": f"""
            ListenAddress 127.0.0.1:{port}
            HostKey {folder}/host_key
            AuthorizedKeysFile {folder}/user_key.pub
            AuthenticationMethods publickey
            StrictModes no
            PidFile none
            SetEnv "XDG_CACHE_HOME={folder}/the cache" PATH={folder}/overrides:/usr/bin:/bin
        """,
        "ssh_config": f"""
            Host behind-a-gateway
                ProxyJump board
            Host board behind-a-gateway
                HostName 127.0.0.1
                Port {port}
                {user_line}
                HostKeyAlias board
                UserKnownHostsFile {folder}/known_hosts
                IdentityFile {folder}/user_key
                IdentityAgent none
                RequestTTY force
                BatchMode yes
        """,
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    # ssh finds ~/.ssh/config through the password database, which a test cannot redirect.
    ssh = quote(str(openssh() / "bin/ssh"))
    common.write_script(folder / "bin/ssh", f'exec {ssh} -F {quote(str(folder))}/ssh_config "$@"')


@contextlib.contextmanager
def open_board(folder: Path) -> Iterator[Board]:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = [str(openssh() / "bin/sshd"), "-D", "-e", "-f", str(folder / "sshd_config")]
    as_root = os.geteuid() == 0
    if as_root:
        common.require_namespaces("--mount")
        common.require_namespaces("--user")
        posing = ["unshare", "--mount", "sh", "-c", AS_A_USER, "sh", str(folder / "passwd")]
        command = [*posing, *command]
    _configure(folder, port, "User pi" if as_root else "")
    log = folder / "sshd.log"
    process = common.start(command, log)
    board = Board(port, folder, process, {"PATH": f"{folder / 'bin'}:/usr/bin:/bin"})
    try:
        common.wait_until(lambda: b"listening" in log.read_bytes(), f"sshd (see {log})")
        yield board
    finally:
        board.disconnect()
        common.stop(process)
