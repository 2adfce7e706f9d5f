"""Fetches Android archives (AARs) with Maven's own client, so that the user's mirrors apply."""

from __future__ import annotations

import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from devtool.common import PINS, DevError, output_of
from devtool.toolchain import environment, install_once, verify_checksum

COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
EVALUATE = "org.apache.maven.plugins:maven-help-plugin:3.4.0:evaluate"


class NotPublishedError(DevError):
    """The repository answered, and has no such file."""


def _mvn(folder: Path, *arguments: str) -> None:
    command: list[str | Path] = ["mvn"]
    if not shutil.which("mvn"):
        prefix = environment("maven")
        command = ["env", f"JAVA_HOME={prefix / 'lib/jvm'}", prefix / "bin/mvn"]
    # Without --update-snapshots, Maven repeats an earlier "not found" for a day.
    flags = ["--batch-mode", "--quiet", "--update-snapshots"]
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


def recorded_pin(name: str) -> dict[str, str]:
    pin: dict[str, str] = PINS["aars"][name]
    if "sha256" not in pin:
        raise DevError(
            f"pins.json has no checksum for {pin['maven']} yet. "
            "Run `./dev pin` on a machine that reaches Maven Central, and commit the result."
        )
    return pin


def unpacked_aar(name: str) -> Path:
    pin = recorded_pin(name)

    def install(folder: Path) -> None:
        aar = download(pin["maven"], folder)
        verify_checksum(aar, pin["sha256"])
        with zipfile.ZipFile(aar) as archive:
            archive.extractall(folder)
        aar.unlink()

    return install_once(f"aar-{name}", pin, install)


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
