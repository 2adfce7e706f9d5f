"""The models and the reference loops that the loop_* benchmarks share."""
