"""The command line, the clock and the answer of a reference loop. Every environment can run it."""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("inputs", type=Path, help="what --save-inputs wrote")
    parser.add_argument("answer", type=Path, help="the JSON file to write")
    for count in ("--new-tokens", "--threads", "--iterations"):
        parser.add_argument(count, type=int, required=True)
    return parser.parse_args()


def timed(stream: Iterator[int], new_tokens: int) -> tuple[float, list[int]]:
    """As in ort_runner, the time of decoding is that of tokens 2 to N."""
    tokens = [next(stream)]
    start = time.perf_counter()
    tokens += islice(stream, new_tokens - 1)
    seconds = time.perf_counter() - start
    if len(tokens) != new_tokens:
        raise RuntimeError(f"the reference stopped after {len(tokens)} tokens")
    return seconds, tokens


def measure(generate: Callable[[], Iterator[int]], flags: argparse.Namespace, **more: str) -> None:
    """Answers with the fastest generation."""
    seconds, tokens = min(timed(generate(), flags.new_tokens) for _ in range(flags.iterations))
    answer = {"tokens": tokens, "decode_tokens_per_s": (len(tokens) - 1) / seconds, **more}
    flags.answer.write_text(json.dumps(answer), encoding="utf-8")
