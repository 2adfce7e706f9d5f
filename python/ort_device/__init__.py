"""Runs ort_runner on a phone or a board. Standard library only, Python 3.9 and later."""

__version__ = "0.1.0"
