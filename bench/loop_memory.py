"""cache_bytes against the models' dimensions, and total_bytes against what the kernel counts."""

from __future__ import annotations

import subprocess
import time
from pathlib import Path
from typing import Any

from bench.harness import MIB, RUNNER, Word, missed_on_failure, scratch, verdict
from bench.loops.models import from_genai, from_optimum
from bench.loops.sides import generated
from bench.loops.tiny_decoder import tiny_decoder

TOLERANCE = 0.05
# The last token is never fed back, so the cache ends at a depth of 1,000.
DEEP = ("--prompt-tokens", 900, "--new-tokens", 101)
# Layers x (key and value) x heads x head size x float32, from each publisher's config.json.
BYTES_PER_POSITION = {
    "distilgpt2": 6 * 2 * 12 * 64 * 4,
    "smollm2-int4": 30 * 2 * 3 * 64 * 4,
    "t5-small": 6 * 2 * 8 * 64 * 4,
    "whisper-tiny": 4 * 2 * 6 * 64 * 4,
}
WHISPER_ENCODER_POSITIONS = 1500


def check_cache(what: str, name: str, generation: dict[str, Any], positions: int) -> None:
    reported, true = generation["cache_bytes"], positions * BYTES_PER_POSITION[name]
    result = f"{reported:,} of {true:,} bytes ({generation['cache_mode']})"
    verdict(f"{what} has an exact cache_bytes", result, reported == true)


def peak_of_worker(command: list[Word], settle_s: float, watch_s: float, folder: Path) -> int:
    """Its largest resident size during `watch_s`, once `settle_s` have passed."""
    words, quiet = [str(word) for word in command], subprocess.DEVNULL
    with subprocess.Popen(words, cwd=folder, stdout=quiet, stderr=quiet) as runner:
        try:
            time.sleep(settle_s)
            children = Path(f"/proc/{runner.pid}/task/{runner.pid}/children")
            workers = children.read_text(encoding="utf-8").split()
            if len(workers) != 1:
                raise RuntimeError(f"the run has {len(workers)} workers, where one was expected")
            # Resets the high-water mark, which would otherwise be that of loading.
            Path(f"/proc/{workers[0]}/clear_refs").write_text("5", encoding="utf-8")
            time.sleep(watch_s)
            status = Path(f"/proc/{workers[0]}/status").read_text(encoding="utf-8")
        finally:
            runner.kill()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def reported_and_real(model: Path, folder: Path) -> tuple[dict[str, Any], int]:
    """Returns a run's figures, and the peak size of an endless run in the midst of its loop."""
    start = time.perf_counter()
    generation = generated(model, folder, *DEEP, "--iterations", 1)["generation"]
    # By then a second run is past everything that comes before its loop.
    whole_run_s = time.perf_counter() - start
    decoding_s = (generation["new_tokens"] - 1) / generation["decode_tokens_per_s"]
    generation_s = generation["first_token_ms"] / 1000 + decoding_s
    endless: list[Word] = [RUNNER, model, "--generate", *DEEP, "--duration", 3600]
    return generation, peak_of_worker(endless, whole_run_s + 1, 2 * generation_s, folder)


def check_deep(name: str, model: Path, folder: Path) -> None:
    # The program and the runtime, with next to no model.
    empty = reported_and_real(tiny_decoder(folder / "tiny.onnx"), folder)[1]
    generation, peak = reported_and_real(model, folder)
    # A shared buffer has room for the last token too.
    positions = 1001 if "shared" in generation["cache_mode"] else 1000
    check_cache(f"{name} at a depth of 1,000", name, generation, positions)
    reported, growth = generation["total_bytes"], peak - empty
    result = f"{reported / growth:.3f}x, {reported / MIB:.0f} of {growth / MIB:.0f} MiB"
    met = abs(reported - growth) <= TOLERANCE * growth
    verdict(f"{name}'s total_bytes is within {TOLERANCE:.0%} of the real growth", result, met)


def check_with_encoder(name: str, decoder: str, folder: Path) -> None:
    """The state is the cross-attention cache, and a position for each step of the decoder."""
    flags = ("--decoder", decoder, "--new-tokens", 8, "--warmup", 0, "--iterations", 1)
    generation = generated(from_optimum(name), folder, *flags)["generation"]
    encoded = WHISPER_ENCODER_POSITIONS if name == "whisper-tiny" else generation["prompt_tokens"]
    check_cache(f"{name}, {decoder},", name, generation, encoded + generation["new_tokens"])


def main() -> None:
    with scratch() as folder:
        for name, export in (("distilgpt2", from_optimum), ("smollm2-int4", from_genai)):
            with missed_on_failure(f"{name} reaches a depth of 1,000"):
                check_deep(name, export(name), folder)
        for name in ("t5-small", "whisper-tiny"):
            for decoder in ("merged", "split"):
                with missed_on_failure(f"{name}, {decoder}, generates"):
                    check_with_encoder(name, decoder, folder)
