"""What the release workflow and the daily one do."""

from __future__ import annotations

import json
import shutil
import sys

from devtool import bundle, maven, pinning
from devtool.common import PINS, ROOT, DevError, call, output_of
from devtool.package import CHECKSUMS, zip_name
from ort_device import __version__
from ort_device.bundles import MANIFEST
from ort_device.targets import LINUX_MACHINES, TARGETS


def _tag() -> str:
    return f"v{__version__}-ort{PINS['onnxruntime']['version']}"


def _git(*arguments: str) -> str:
    return output_of(["git", *arguments], cwd=ROOT).strip()


def _require_publishable() -> None:
    if not shutil.which("gh"):
        raise DevError("publishing needs GitHub's `gh` command")
    if _git("status", "--porcelain"):
        raise DevError("the checkout has changes, which the release would not name; commit them")


def _is_published() -> bool:
    return bool(_git("ls-remote", "--tags", "origin", f"refs/tags/{_tag()}"))


def _check_and_package() -> None:
    maven.require_pins()
    # Each step is a new process, which reads pins.json as it now is.
    for step in (["check"], ["test"], ["check-targets"], ["package", *TARGETS]):
        call([sys.executable, ROOT / "dev", *step], {"ORT_RUNNER_TEST_REQUIRE_AARS": "1"})


def _notes() -> str:
    lines = ["Unzip the file for your device and run `ort_runner`, or use `ort_device`.", ""]
    for target in LINUX_MACHINES:
        needs = json.loads((bundle.DIST / target / MANIFEST).read_bytes())["requires"]
        lines.append(
            f"- {target}: the program needs glibc {needs['program_glibc']}, its ONNX Runtime "
            f"glibc {needs['library_glibc']} and GLIBCXX_{needs['library_glibcxx']}."
        )
    return "\n".join([*lines, "- Android: version 7 (API 24) or later."])


def _publish() -> None:
    files = [bundle.DIST / name for name in (*map(zip_name, TARGETS), CHECKSUMS)]
    details = ["--target", _git("rev-parse", "HEAD"), "--title", _tag(), "--notes", _notes()]
    call(["gh", "release", "create", _tag(), *files, "--latest", *details])


def release(publish: bool) -> None:
    if publish:
        _require_publishable()
        if _is_published():
            raise DevError(f"{_tag()} is already released; raise the version first")
    _check_and_package()
    if publish:
        _publish()


def update(publish: bool) -> None:
    if publish:
        _require_publishable()
    if not pinning.pin("latest"):
        return
    _check_and_package()
    if publish:
        subject = f"Pin ONNX Runtime {PINS['onnxruntime']['version']}"
        _git("commit", "-m", subject, "-m", "It is the latest with Android AARs.", "pins.json")
        _git("push", "origin", "HEAD")
        _publish()
