import sys

import pytest

from tests.program.conftest import setting
from tests.program.runner import BUNDLE, ROOT, WINE, Runner

LAUNCHER = "import sys; from ort_device.launcher import main; sys.exit(main())"


class Python(Runner):
    """Starts the Python of the tested system, where a Runner would start the program."""

    def __init__(self, folder):
        super().__init__(folder)
        self.program = setting("ORT_RUNNER_TEST_WINDOWS_PYTHON") if WINE else sys.executable
        self.environment.pop("PYTHONUTF8", None)  # Few users have it.
        self.environment |= {
            "PYTHONPATH": str(ROOT / "python"),
            "ORT_RUNNER_BUNDLE": str(BUNDLE),
            "ORT_DEVICE_CACHE": str(folder / "cache"),
        }

    def script(self, text, *arguments):
        """Under Wine the script gets --allow-emulation as its last argument."""
        return self("-S", "-c", text, *arguments).out


@pytest.fixture
def python(tmp_path, monkeypatch):
    folder = tmp_path / "папка 一"
    folder.mkdir()
    monkeypatch.chdir(folder)
    python = Python(folder)
    yield python
    python.kill_leftovers()
