import signal

import pytest

SENT_BY_TESTS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


@pytest.fixture(scope="session", autouse=True)
def children_heed_signals():
    """`nohup` and `&` ignore some signals, and every program that a test starts would too."""
    for number in SENT_BY_TESTS:
        if signal.getsignal(number) == signal.SIG_IGN:
            # This process still survives the signal, but exec resets a handler to the default.
            signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
