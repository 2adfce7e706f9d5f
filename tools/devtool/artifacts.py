"""The names of what a release holds. Unlike most of ./dev, this works on every system."""

from __future__ import annotations

from devtool.common import PINS
from ort_device import __version__
from ort_device.targets import LINUX_MACHINES, MACOS_MACHINES, WINDOWS_MACHINES

CHECKSUMS = "SHA256SUMS"
# These are released only after their tests have passed on the system itself.
NATIVELY_TESTED = (*WINDOWS_MACHINES, *MACOS_MACHINES)
WHEEL_TARGETS = (*LINUX_MACHINES, *NATIVELY_TESTED)
KITS = "kits"  # in dist/
# In a kit: what it was built from, and the same with checksums once its tests have passed.
KIT_RECORD, PASS_RECORD = "kit.json", "passed.json"


def zip_name(target: str) -> str:
    return f"ort_runner-v{__version__}-{target}-ort{PINS['onnxruntime']['version']}.zip"


def wheel_tag(target: str) -> str:
    """That of Microsoft's wheel, whose library asks more of a system than the program does."""
    return f"py3-none-{PINS['onnxruntime']['wheels'][target]['platform']}"


def wheel_name(target: str) -> str:
    return f"ort_runner-{__version__}-{wheel_tag(target)}.whl"


def released_names(target: str) -> list[str]:
    return [zip_name(target), *([wheel_name(target)] if target in WHEEL_TARGETS else [])]
