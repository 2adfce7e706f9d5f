"""Installs the pinned tools of pins.json into .toolchain/, each of them once."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import hashlib
import importlib.util
import json
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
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


@contextlib.contextmanager
def pip_command() -> Iterator[list[str | Path]]:
    """The user's pip, so that their index and proxy settings apply."""
    if importlib.util.find_spec("pip"):
        yield [sys.executable, "-m", "pip"]
    elif importlib.util.find_spec("ensurepip"):
        with tempfile.TemporaryDirectory() as venv:
            call([sys.executable, "-m", "venv", venv])
            yield [Path(venv, "bin/python"), "-m", "pip"]
    else:
        raise DevError(
            f"{sys.executable} has neither pip nor ensurepip, and ./dev needs one of them "
            "(on Debian and Ubuntu: the package python3-pip or python3-venv)"
        )


def pip(*arguments: str | Path) -> None:
    quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}
    quiet |= {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"}
    with pip_command() as command:
        call([*command, *arguments], quiet)


def pip_package(name: str, requirement: str) -> Path:
    """Returns a folder with one package from PyPI and what it needs."""
    flags = ["--quiet", "--no-compile", "--target"]
    return install_once(name, requirement, lambda to: pip("install", *flags, to, requirement))


def pip_wheel(requirement: str, platform: str, python_version: str, folder: Path) -> Path:
    """Downloads one wheel, which need not suit this computer, into a folder that has no other."""
    selection = ["--platform", platform, "--python-version", python_version]
    only_wheel = ["--quiet", "--no-deps", "--only-binary=:all:"]
    pip("download", *only_wheel, *selection, "--dest", folder, requirement)
    (wheel,) = folder.glob("*.whl")
    return wheel


@contextlib.contextmanager
def pinned_wheel(package: str, pin: Mapping[str, str]) -> Iterator[zipfile.ZipFile]:
    """Opens the wheel that an entry of pins.json describes, having verified it."""
    with tempfile.TemporaryDirectory() as scratch:
        requirement = f"{package}=={pin['version']}"
        wheel = pip_wheel(requirement, pin["wheel_platform"], pin["wheel_python"], Path(scratch))
        verify_checksum(wheel, pin["wheel_sha256"])
        with zipfile.ZipFile(wheel) as archive:
            yield archive


def sha256_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def verify_checksum(file: Path, sha256: str) -> None:
    actual = sha256_of(file)
    if actual != sha256:
        raise DevError(
            f"{file.name} has SHA-256 {actual}, but pins.json expects {sha256}; it was not used"
        )


def _install_conda_packages(prefix: Path, specs: list[str], platform: str | None) -> None:
    sys.path.insert(0, str(pip_package("installer", PINS["installer"])))
    import rattler

    async def solve_and_install() -> None:
        cache = TOOLCHAIN / "cache"
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            platforms=[platform, "noarch"] if platform else None,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) // 1_000_000
        say(f"  {len(records)} conda-forge packages, {megabytes} MB")
        # Unless told, it writes the prefix into Windows programs too, where a long one won't fit.
        system = rattler.Platform(platform) if platform else None
        await rattler.install(records, prefix, cache_dir=cache / "packages", platform=system)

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
        _install_conda_packages(prefix, pin["conda"], pin.get("platform"))
        if "pip" in pin:
            say(f"  {len(pin['pip'])} Python packages")
            flags = ["--quiet", "--root-user-action=ignore", "--no-warn-script-location"]
            call([prefix / "bin/python", "-I", "-m", "pip", "install", *flags, *pin["pip"]])

    return install_once(name, pin, install)


def python() -> Path:
    """The interpreter that runs tests, linters and benchmarks."""
    return environment("python") / "bin/python"
