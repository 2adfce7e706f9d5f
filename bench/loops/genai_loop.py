"""onnxruntime-genai's own greedy generator. It runs in the `genai` environment of pins.json."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime_genai as genai

from bench.loops import timing


def load(folder: Path, threads: int) -> Any:
    described = json.loads((folder / "genai_config.json").read_text(encoding="utf-8"))
    size = described["model"]["vocab_size"]
    decoder = {"session_options": {"intra_op_num_threads": threads}}
    # Nothing in the prompt may be masked as padding. Some token must end the loop, so the last
    # and rarest does; min_length would suppress a token, and so change the others.
    changes = {"eos_token_id": size - 1, "pad_token_id": size, "decoder": decoder}
    config = genai.Config(str(folder))
    config.overlay(json.dumps({"model": changes}))
    return genai.Model(config)


def greedy(model: Any, prompt: Any, new_tokens: int) -> Iterator[int]:
    settings = genai.GeneratorParams(model)
    length = prompt.size + new_tokens
    settings.set_search_options(do_sample=False, repetition_penalty=1.0, max_length=length)
    generator = genai.Generator(model, settings)
    generator.append_tokens(prompt)
    while not generator.is_done():
        generator.generate_next_token()
        yield int(generator.get_next_tokens()[0])


def loaded_runtime() -> dict[str, str]:
    mappings = Path("/proc/self/maps").read_text(encoding="utf-8").splitlines()
    (library,) = {line.split(maxsplit=5)[5] for line in mappings if "/libonnxruntime.so" in line}
    return {"library": library, "version": library.rpartition(".so.")[2]}


def main() -> None:
    flags = timing.arguments(__doc__)
    model = load(flags.folder, flags.threads)
    prompt = np.load(flags.inputs)["input_ids"].astype(np.int32).ravel()
    timing.measure(lambda: greedy(model, prompt, flags.new_tokens), flags, **loaded_runtime())


if __name__ == "__main__":
    main()
