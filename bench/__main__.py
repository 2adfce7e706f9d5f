"""Runs benchmarks by name. The exit code is 1 if any target is missed."""

import argparse
import importlib
import sys

from bench import harness

BENCHMARKS: tuple[str, ...] = ("timer", "memory", "startup", "own_memory", "scaling")
BENCHMARKS += ("backend", "real_models", "typical_sizes", "graph_size")
BENCHMARKS += ("quiet_runs", "show", "history_steps", "history_size")
BENCHMARKS += ("loop_tokens", "loop_streams", "loop_speed", "loop_memory")
BENCHMARKS += (
    "verdicts",
    "process_spread",
    "planted",
    "trials",
    "tuning",
    "engines",
    "device_overhead",
)
BENCHMARKS += ("suite", "python_call", "python_delivery")
BENCHMARKS += ("accuracy", "accuracy_memory", "tasks", "blame", "blame_speed", "cure")
BENCHMARKS += ("optimize", "edit_cycle", "earlier_build")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or BENCHMARKS
    for name in names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark {name!r}")
    for name in names:
        print(f"\n{name}", flush=True)
        importlib.import_module(f"bench.{name}").main()
    return 1 if harness.missed else 0


sys.exit(main())
