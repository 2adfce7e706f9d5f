"""Fetches Android archives (AARs) with Maven's own client, so that the user's mirrors apply."""

from __future__ import annotations

import json
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from devtool.common import PINS, DevError, output_of, say
from devtool.toolchain import environment, install_once, sha256_of, verify_checksum

COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
EVALUATE = "org.apache.maven.plugins:maven-help-plugin:3.4.0:evaluate"
CHECKSUM_FILE = "aar.sha256"


class NotPublishedError(DevError):
    """The repository answered, and has no such file."""


def _mvn(folder: Path, *arguments: str) -> None:
    command: list[str | Path] = ["mvn"]
    if not shutil.which("mvn"):
        prefix = environment("maven")
        command = ["env", f"JAVA_HOME={prefix / 'lib/jvm'}", prefix / "bin/mvn"]
    # Without --update-snapshots, Maven repeats an earlier "not found" for a day.
    flags = ["--batch-mode", "--quiet", "--update-snapshots", "--strict-checksums"]
    output_of([*command, *flags, *arguments], cwd=folder)


def download(coordinates: str, folder: Path) -> Path:
    _, artifact, version = coordinates.split(":")
    try:
        _mvn(folder, COPY, f"-Dartifact={coordinates}:aar", f"-DoutputDirectory={folder}")
    except DevError as error:
        if f"Could not find artifact {coordinates.rpartition(':')[0]}:" in str(error):
            raise NotPublishedError(f"your Maven repository has no {coordinates}") from None
        raise
    return folder / f"{artifact}-{version}.aar"


def require_pins() -> None:
    for pin in PINS["aars"].values():
        if "sha256" not in pin:
            raise DevError(
                f"a release needs a checksum for {pin['maven']} in pins.json. "
                "Run `./dev pin` on a machine that reaches Maven Central, and commit the result."
            )


def unpacked_aar(name: str) -> Path:
    """Maven checks it against the repository's checksum, and this against a pinned one."""
    pin = PINS["aars"][name]

    def install(folder: Path) -> None:
        say(f"  {pin['maven']}, whose licence applies to you")
        aar = download(pin["maven"], folder)
        if "sha256" in pin:
            verify_checksum(aar, pin["sha256"])
        with zipfile.ZipFile(aar) as archive:
            archive.extractall(folder)
        (folder / CHECKSUM_FILE).write_text(sha256_of(aar), encoding="utf-8")
        aar.unlink()

    return install_once(f"aar-{name}", pin, install)


def complete_pin(name: str) -> dict[str, str]:
    """Where pins.json has no checksum, the AAR is downloaded for its own."""
    pin: dict[str, str] = PINS["aars"][name]
    if "sha256" in pin:
        return pin
    return {**pin, "sha256": (unpacked_aar(name) / CHECKSUM_FILE).read_text(encoding="utf-8")}


def suggest_pins(names: list[str]) -> None:
    if unpinned := [name for name in names if "sha256" not in PINS["aars"][name]]:
        lines = "".join(f'\n    "{name}": {json.dumps(complete_pin(name))}' for name in unpinned)
        say(
            "these AARs were checked against their repository's checksums only. To pin them, "
            f'run `./dev pin`, or put this under "aars" in pins.json:{lines}'
        )


def central_address() -> str:
    """Maven's own address of Central, rather than the user's mirror, which may be private."""

    def ask(folder: Path) -> None:
        listing = folder / "repositories.xml"
        _mvn(folder, EVALUATE, "-Dexpression=project.repositories", f"-Doutput={listing}")
        address = ElementTree.parse(listing).findtext("*[id='central']/url")
        if not address:
            raise DevError("Maven knows no repository 'central'; check your settings.xml")
        (folder / "address").write_text(address, encoding="utf-8")

    return (install_once("maven-central", EVALUATE, ask) / "address").read_text(encoding="utf-8")
