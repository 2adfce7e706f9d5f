"""Failures whose message names the cause and the next step. Exit codes are ort_runner's."""


class DeviceError(Exception):
    exit_code = 1


class UsageError(DeviceError):
    """Bad flags or bad input files."""

    exit_code = 2


class NoAnswerError(DeviceError):
    """A call did not finish: the device is gone, or the deadline passed."""
