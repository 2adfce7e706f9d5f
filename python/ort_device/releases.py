"""Released bundles: where they are published, and the copies in the cache."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ort_device import settings
from ort_device.console import say
from ort_device.download import download, install_zip, scratch_folder
from ort_device.errors import DeviceError, UsageError
from ort_device.targets import TARGETS, program_name
from ort_device.transport import call

PROGRAM = "ort_runner"
INDEX_LINE = re.compile(
    r"^(?P<sha256>[0-9A-Fa-f]{64}) [ *](?:\./)?"
    rf"(?P<name>ort_runner-v[\w.+-]+?-(?P<target>{'|'.join(TARGETS)})-ort[\w.+-]+)\.zip$",
    re.MULTILINE,
)
GITHUB_REMOTE = re.compile(
    r"(?:\w+://)?(?:[^@/]+@)?github\.com(?::\d+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?"
)


@dataclass(frozen=True)
class Release:
    name: str
    sha256: str
    address: str
    target: str

    @property
    def folder(self) -> Path:
        return settings.cache_folder() / "prebuilt" / self.target / self.sha256[:16]

    @property
    def program(self) -> Path:
        return self.folder / program_name(self.target)


def github_address(remote: str) -> str | None:
    match = GITHUB_REMOTE.fullmatch(remote.strip())
    return f"https://github.com/{match[1]}" if match else None


def chosen_address(flag: str | None) -> str | None:
    address = flag or os.environ.get("ORT_DEVICE_RELEASE_URL")
    if address and not address.startswith(("https://", "http://")):
        raise UsageError(f"the release address '{address}' must start with https:// or http://")
    return address.rstrip("/") if address else None


def remote_of(clone: Path) -> str:
    """Empty without git, or without an origin."""
    git = shutil.which("git")
    query = ["-C", str(clone), "config", "remote.origin.url"]
    return call([git, *query], settings.deadline()).out.strip() if git else ""


def _origin_address() -> str:
    if (recorded := settings.INSTALLED / settings.ORIGIN_FILE).is_file():
        return recorded.read_text(encoding="utf-8").strip()
    clone = settings.checkout()
    if clone and (address := github_address(remote_of(clone))):
        return address
    raise UsageError(
        "there is no clone with a GitHub origin to take releases from. Give the repository's "
        "address with --release-url or ORT_DEVICE_RELEASE_URL, or use `./dev build TARGET`."
    )


def _record(target: str) -> Path:
    return settings.cache_folder() / "prebuilt" / f"{target}.json"


def cached(target: str) -> Release | None:
    try:
        release = Release(**json.loads(_record(target).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return release if release.program.is_file() else None


def _published(address: str) -> dict[str, Release]:
    with scratch_folder() as scratch:
        try:
            download(f"{address}/releases/latest/download/SHA256SUMS", scratch / "index")
        except DeviceError as error:
            raise DeviceError(
                f"{error}\nCheck the network, and that {address} has a public release; "
                "--release-url sets another address."
            ) from None
        index = (scratch / "index").read_text(encoding="utf-8-sig", errors="replace")
    # Of several zips for one target, the one with the highest versions comes last and wins.
    lines = sorted(
        INDEX_LINE.finditer(index), key=lambda m: [int(n) for n in re.findall(r"\d+", m["name"])]
    )
    if not lines:
        raise DeviceError(f"SHA256SUMS at {address} lists no ort_runner zip; check the address")
    return {m["target"]: Release(m["name"], m["sha256"], address, m["target"]) for m in lines}


def _install(release: Release) -> None:
    have = cached(release.target)
    if have and have.sha256 == release.sha256:
        say(f"already have {release.name}")
    else:
        say(f"downloading {release.name}.zip from {release.address}")
        url = f"{release.address}/releases/latest/download/{release.name}.zip"
        install_zip(url, release.sha256, release.name, release.folder)
        if not release.program.is_file():
            raise DeviceError(f"{url} holds no {release.program.name}; it was packaged wrongly")
        release.program.chmod(0o755)
        if have:
            shutil.rmtree(have.folder, ignore_errors=True)
    _record(release.target).write_text(json.dumps(vars(release)), encoding="utf-8")


def fetch(targets: Sequence[str], address: str | None) -> list[Release]:
    """Brings the targets (if none is named, all that are published) up to the latest release."""
    published = _published(address or _origin_address())
    for target in targets:
        if target not in published:
            raise DeviceError(
                f"the latest release has no {target}, only {', '.join(published)}; "
                f"build it with `./dev build {target}` on x86-64 Linux"
            )
    wanted = [published[target] for target in targets or published]
    for release in wanted:
        _install(release)
    return wanted
