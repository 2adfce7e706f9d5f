"""Installs the pinned tools of pins.json into .toolchain/, each of them once."""

from __future__ import annotations

import asyncio
import fcntl
import hashlib
import importlib.util
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from devtool.common import PINS, TOOLCHAIN, DevError, call, say


def install_once(name: str, pin: object, install: Callable[[Path], None]) -> Path:
    """Returns .toolchain/<name>, calling `install` on it unless it is complete and current."""
    folder = TOOLCHAIN / name
    stamp = TOOLCHAIN / f"{name}.installed"
    # The path is part of the stamp because conda packages have their location written in.
    wanted = json.dumps([pin, str(folder)], sort_keys=True)
    TOOLCHAIN.mkdir(exist_ok=True)
    with stamp.open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if file.read() != wanted or not folder.is_dir():
            say(f"installing {name} into {TOOLCHAIN.name}/ (once)")
            file.truncate(0)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            file.write(wanted)
    return folder


def pip(*arguments: str | Path) -> None:
    """Runs the user's pip, so that their index and proxy settings apply."""
    quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
    quiet |= {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"}
    if importlib.util.find_spec("pip"):
        call([sys.executable, "-m", "pip", *arguments], quiet)
    elif importlib.util.find_spec("ensurepip"):
        with tempfile.TemporaryDirectory() as venv:
            call([sys.executable, "-m", "venv", venv])
            call([Path(venv, "bin/python"), "-m", "pip", *arguments], quiet)
    else:
        raise DevError(
            f"{sys.executable} has neither pip nor ensurepip, and ./dev needs one of them "
            "(on Debian and Ubuntu: the package python3-pip or python3-venv)"
        )


def verify_checksum(file: Path, sha256: str) -> None:
    actual = hashlib.sha256(file.read_bytes()).hexdigest()
    if actual != sha256:
        raise DevError(
            f"{file.name} has SHA-256 {actual}, but pins.json expects {sha256}; it was not used"
        )


def _install_conda_packages(prefix: Path, specs: list[str]) -> None:
    pin = PINS["installer"]
    installer = install_once(
        "installer", pin, lambda folder: pip("install", "--quiet", "--target", folder, pin)
    )
    sys.path.insert(0, str(installer))
    import rattler

    async def solve_and_install() -> None:
        cache = TOOLCHAIN / "cache"
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) // 1_000_000
        say(f"  {len(records)} conda-forge packages, {megabytes} MB")
        await rattler.install(records, prefix, cache_dir=cache / "packages")

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's exceptions share no narrower base
        raise DevError(
            f"could not install {prefix.name} from conda-forge: {error}\n"
            "Check the network and run the command again."
        ) from error


def environment(name: str) -> Path:
    """Returns the prefix of one of pins.json's environments."""
    pin = PINS["environments"][name]

    def install(prefix: Path) -> None:
        _install_conda_packages(prefix, pin["conda"])
        if "pip" in pin:
            say(f"  {len(pin['pip'])} Python packages")
            flags = ["--quiet", "--root-user-action=ignore", "--no-warn-script-location"]
            call([prefix / "bin/python", "-I", "-m", "pip", "install", *flags, *pin["pip"]])

    return install_once(name, pin, install)


def python() -> Path:
    """The interpreter that runs tests, linters and benchmarks."""
    return environment("python") / "bin/python"
