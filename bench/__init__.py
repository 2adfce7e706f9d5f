"""Measures the published targets. Each module has a main(); see ./dev bench --help."""
