"""Downloads with a deadline, and checks what arrived."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ort_device import settings
from ort_device.errors import DeviceError
from ort_device.memo import sha256


def download(url: str, file: Path) -> None:
    # These take longer to import than the rest of the tool, and most runs download nothing.
    import http.client
    import urllib.request

    start = time.monotonic()
    try:
        response = urllib.request.urlopen(url, timeout=settings.deadline())
        with response, file.open("wb") as output:
            while block := response.read1(1 << 20):
                output.write(block)
                if time.monotonic() - start > settings.deadline(output.tell()):
                    raise TimeoutError("too slow; ORT_DEVICE_TIMEOUT=SECONDS allows more time")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise DeviceError(f"could not download {url}: {error}") from None


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder from which things can be renamed into the cache."""
    settings.cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=settings.cache_folder()) as folder:
        yield Path(folder)


def install_zip(url: str, checksum: str, inner_folder: str, destination: Path) -> None:
    """Makes `destination` appear, whole or not at all, with one folder of a verified archive."""
    with scratch_folder() as scratch:
        file = scratch / "archive.zip"
        download(url, file)
        if (actual := sha256(file)) != checksum.lower():
            raise DeviceError(
                f"{url} has SHA-256 {actual}, but {checksum} was expected, so it was not used. "
                "Retry; if that gives the same, the published file is damaged."
            )
        try:
            with zipfile.ZipFile(file) as archive:
                members = [n for n in archive.namelist() if n.startswith(f"{inner_folder}/")]
                archive.extractall(scratch / "unpacked", members)
        except zipfile.BadZipFile as error:
            raise DeviceError(f"{url} is not a usable zip file: {error}") from None
        if not members:
            raise DeviceError(f"{url} has no folder {inner_folder}/; it was packaged wrongly")
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(destination, ignore_errors=True)
        (scratch / "unpacked" / inner_folder).rename(destination)
