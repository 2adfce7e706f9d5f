import sys

import pytest


@pytest.fixture(autouse=True)
def helper(runner):
    """This Python has the libraries, and each test has a cache of its own."""
    runner.environment["ORT_RUNNER_HELPER_PYTHON"] = sys.executable
    runner.environment["ORT_DATA_CACHE"] = str(runner.folder / "cache")
