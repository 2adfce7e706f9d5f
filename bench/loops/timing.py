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
    for count in ("--new-tokens", "--threads", "--warmup"):
        parser.add_argument(count, type=int, required=True)
    return parser.parse_args()


def measure(generate: Callable[[], Iterator[int]], flags: argparse.Namespace, **more: str) -> None:
    """Times one generation. As in ort_runner, the decode rate is that of tokens 2 to N."""
    for _ in range(flags.warmup):
        list(islice(generate(), flags.new_tokens))
    stream = generate()
    tokens = [next(stream)]
    start = time.perf_counter()
    tokens += islice(stream, flags.new_tokens - 1)
    seconds = time.perf_counter() - start
    if len(tokens) != flags.new_tokens:
        raise RuntimeError(f"the reference stopped after {len(tokens)} tokens")
    answer = {"tokens": tokens, "decode_tokens_per_s": (len(tokens) - 1) / seconds, **more}
    flags.answer.write_text(json.dumps(answer), encoding="utf-8")
