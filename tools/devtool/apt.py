"""Unpacks Debian packages into a folder, without root and without touching apt's own state."""

from __future__ import annotations

import shutil
from pathlib import Path

from devtool.common import DevError, call, output_of


def is_debian() -> bool:
    return "ID=debian" in Path("/etc/os-release").read_text(encoding="utf-8").split()


def require_apt(purpose: str) -> None:
    if not shutil.which("apt-get"):
        raise DevError(f"{purpose} from apt; use Debian or Ubuntu")


def _private_apt(tree: Path, sources: str | None) -> list[str]:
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
    return apt_get


def unpack_source(tree: Path, package: str) -> None:
    """The maker's own archive of a source package, from where this system gets its packages."""
    release = output_of(["sh", "-c", '. /etc/os-release; printf %s "$VERSION_CODENAME"'])
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    mirrors = output_of([*query, f"Release: {release}", "Component: main"]).split()
    if not mirrors:
        raise DevError(f"apt has no source for '{release}', which is needed for {package}")
    # Ubuntu's keyring is not among those that apt trusts unasked.
    names = ("debian-archive-keyring.gpg", "ubuntu-archive-keyring.gpg")
    keyrings = [file for name in names if (file := Path("/usr/share/keyrings", name)).exists()]
    signed = f"[signed-by={','.join(map(str, keyrings))}] " if keyrings else ""
    apt_get = _private_apt(tree, f"deb-src {signed}{mirrors[0]} {release} main\n")
    call([*apt_get, "source", "--download-only", package], cwd=tree / "apt")
    archive = min((tree / "apt").glob("*.orig.tar.*"))  # a signature may lie beside it
    call(["tar", "--extract", "--strip-components=1", "--file", archive], cwd=tree)
    shutil.rmtree(tree / "apt")


def unpack_packages(tree: Path, selection: list[str], sources: str | None = None) -> None:
    """`selection` is what follows `apt-get install`; `sources` replaces the system's list."""
    apt, apt_get = tree / "apt", _private_apt(tree, sources)
    only_files = ["--download-only", "--reinstall", "--no-install-recommends"]
    call([*apt_get, "install", *only_files, *selection])
    for package in (apt / "archives").glob("*.deb"):
        call(["dpkg-deb", "--extract", package, tree])
    shutil.rmtree(apt)
