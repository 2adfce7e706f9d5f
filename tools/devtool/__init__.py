"""The commands behind ./dev. Standard library only, Python 3.9 and later."""
