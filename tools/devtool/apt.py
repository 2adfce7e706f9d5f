"""Unpacks Debian packages into a folder, without root and without touching apt's own state."""

from __future__ import annotations

import shutil
from pathlib import Path

from devtool.common import call


def unpack_packages(tree: Path, selection: list[str], sources: str | None = None) -> None:
    """`selection` is what follows `apt-get install`; `sources` replaces the system's list."""
    apt = tree / "apt"
    for folder in ("lists/partial", "archives/partial", "empty"):
        (apt / folder).mkdir(parents=True)
    private = {"Dir::State::Lists": apt / "lists", "Dir::Cache": apt, "Debug::NoLocking": "1"}
    if sources:
        (apt / "sources.list").write_text(sources, encoding="utf-8")
        private["Dir::Etc::SourceList"] = apt / "sources.list"
        private["Dir::Etc::SourceParts"] = apt / "empty"
    apt_get = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in private.items())]
    call([*apt_get, "update"])
    only_files = ["--download-only", "--reinstall", "--no-install-recommends"]
    call([*apt_get, "install", *only_files, *selection])
    for package in (apt / "archives").glob("*.deb"):
        call(["dpkg-deb", "--extract", package, tree])
    shutil.rmtree(apt)
