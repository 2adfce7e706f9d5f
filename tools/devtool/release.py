"""What the release workflow and the daily one do."""

from __future__ import annotations

import json
import shutil
import sys

from devtool import bundle, kits, maven, pinning
from devtool.artifacts import CHECKSUMS, NATIVELY_TESTED, released_names
from devtool.common import PINS, ROOT, DevError, call, output_of, say
from devtool.package import write_checksums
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


def _check_and_package() -> list[str]:
    """Returns the targets that the release is to have."""
    maven.require_pins()
    built_here = [target for target in TARGETS if target not in NATIVELY_TESTED]
    # Each step is a new process, which reads pins.json as it now is.
    for step in (["check"], ["test"], ["check-targets"], ["package", *built_here]):
        call([sys.executable, ROOT / "dev", *step], {"ORT_RUNNER_TEST_REQUIRE_AARS": "1"})
    included = list(built_here)
    for target in NATIVELY_TESTED:
        if objection := kits.objection_to(target):
            say(f"leaving out {target}: {objection}")
            continue
        # The very files that were tested, which a second build might not give.
        for name in released_names(target):
            shutil.copyfile(kits.folder_of(target) / name, bundle.DIST / name)
        included.append(target)
    write_checksums(bundle.DIST, included)
    return included


def _notes(included: list[str]) -> str:
    usage = "Unzip the file for your device and run `ort_runner`, or give a wheel to `pip install`."
    lines = [usage, ""]
    for target in LINUX_MACHINES:
        needs = json.loads((bundle.DIST / target / MANIFEST).read_bytes())["requires"]
        lines.append(
            f"- {target}: the program needs glibc {needs['program_glibc']}, its ONNX Runtime "
            f"glibc {needs['library_glibc']} and GLIBCXX_{needs['library_glibcxx']}."
        )
    lines.append("- Android: version 7 (API 24) or later.")
    for target in NATIVELY_TESTED:
        if target in included:
            lines.append(f"- {target}: its platform tests passed on {kits.tested_on(target)}.")
        else:
            lines.append(f"- {target} is left out, as its tests have not passed on that system.")
    return "\n".join(lines)


def _publish(included: list[str]) -> None:
    names = [name for target in included for name in released_names(target)]
    files = [bundle.DIST / name for name in (*names, CHECKSUMS)]
    commit, notes = _git("rev-parse", "HEAD"), _notes(included)
    details = ["--target", commit, "--title", _tag(), "--notes", notes]
    call(["gh", "release", "create", _tag(), *files, "--latest", *details])


def release(publish: bool) -> None:
    if publish:
        _require_publishable()
        if _is_published():
            raise DevError(f"{_tag()} is already released; raise the version first")
    included = _check_and_package()
    if publish:
        _publish(included)


def update(publish: bool) -> None:
    if publish:
        _require_publishable()
    if not pinning.pin("latest"):
        return
    included = _check_and_package()
    if publish:
        subject = f"Pin ONNX Runtime {PINS['onnxruntime']['version']}"
        _git("commit", "-m", subject, "-m", "It is the latest with Android AARs.", "pins.json")
        _git("push", "origin", "HEAD")
        _publish(included)
