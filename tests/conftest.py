import signal
import sys

import pytest


def pytest_ignore_collect(collection_path, config):
    """With `-m platform` the other modules are not even imported, since many need Linux."""
    if config.getoption("markexpr") != "platform" or collection_path.suffix != ".py":
        return None
    return "mark.platform" not in collection_path.read_text(encoding="utf-8") or None


@pytest.fixture(scope="session", autouse=True)
def children_heed_signals():
    """`nohup` and `&` ignore some signals, and every program that a test starts would too."""
    if sys.platform == "win32":
        return
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_IGN:
            # This process still survives the signal, but exec resets a handler to the default.
            signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
