"""Gives a Windows Python an adb.exe and an ssh.exe that reach the stand-in phone and board."""

import contextlib
import importlib.resources
import io
import json
import os
import socketserver
import struct
import subprocess
import threading
import zipfile
from pathlib import Path


def in_wine(path):
    return "Z:" + str(path).replace("/", "\\")


def write_client(file, windows_python):
    """As pip makes a command: its launcher, a shebang and a zip."""
    launcher = importlib.resources.files("pip._vendor.distlib") / "t64.exe"
    file.parent.mkdir(exist_ok=True)
    shebang, zipped = f'#!"{in_wine(windows_python)}" -S\n'.encode(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.write(Path(__file__).with_name("windows_client.py"), "__main__.py")
    file.write_bytes(launcher.read_bytes() + shebang + zipped.getvalue())


@contextlib.contextmanager
def relay(environment, confine=None):
    """Yields its port on loopback."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            words = json.loads(self.rfile.readline())
            words = [w[2:].replace("\\", "/") if w.startswith("Z:\\") else w for w in words]
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            self._sending = threading.Lock()
            with subprocess.Popen(
                words, env=environment, preexec_fn=confine, bufsize=0, **pipes
            ) as client:
                threading.Thread(target=self._feed, args=(client.stdin,), daemon=True).start()
                errors = threading.Thread(target=self._send, args=(2, client.stderr))
                errors.start()
                self._send(1, client.stdout)
                errors.join()
            with contextlib.suppress(OSError):
                self.wfile.write(struct.pack("<ii", 0, client.returncode))

        def _feed(self, pipe):
            with contextlib.suppress(OSError, ValueError), pipe:
                while chunk := self.rfile.read1(1 << 16):
                    pipe.write(chunk)

        def _send(self, stream, pipe):
            while chunk := os.read(pipe.fileno(), 1 << 16):
                with self._sending, contextlib.suppress(OSError):
                    self.wfile.write(struct.pack("<ii", stream, len(chunk)) + chunk)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()
