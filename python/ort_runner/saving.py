"""Writes a file whole or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from ort_device import guardian


def write_whole(file: Path, data: bytes) -> None:
    if file.exists() and not file.is_file():  # A rename would replace /dev/stdout or a pipe.
        file.write_bytes(data)
        return
    target = file.resolve()  # A link stays a link.
    partial = target.with_name(f".ort_runner-{os.urandom(6).hex()}")
    with guardian.watching(partial):
        try:
            with partial.open("xb") as opened:
                with contextlib.suppress(FileNotFoundError):
                    shutil.copymode(target, partial)
                opened.write(data)
            partial.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(file)) from None
        finally:
            partial.unlink(missing_ok=True)
