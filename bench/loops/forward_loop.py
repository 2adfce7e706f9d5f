"""A greedy loop over the forward pass of Optimum's model, or of transformers' own in PyTorch.

It does less for each token than their generate(), which also suppresses tokens and stops early.
It runs in the `optimum` environment of pins.json.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers

from bench.loops import timing


def load(folder: Path, threads: int) -> Any:
    """Optimum's model if the folder is an export, and transformers' if it is a checkpoint."""
    config = transformers.AutoConfig.from_pretrained(folder)
    if type(config) in transformers.MODEL_FOR_SPEECH_SEQ_2_SEQ_MAPPING:
        task = "SpeechSeq2Seq"
    else:
        task = "Seq2SeqLM" if config.is_encoder_decoder else "CausalLM"
    if not any(folder.glob("*.onnx")):
        torch.set_num_threads(threads)
        return getattr(transformers, f"AutoModelFor{task}").from_pretrained(folder)

    import optimum.onnxruntime

    # PyTorch's idle threads would compete with the runtime's.
    torch.set_num_threads(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    kind = getattr(optimum.onnxruntime, f"ORTModelFor{task}")
    return kind.from_pretrained(folder, session_options=options)


def decoder_only(model: Any, inputs: Any) -> Iterator[int]:
    tokens, cache, depth = torch.from_numpy(inputs["input_ids"]), None, 0
    while True:
        positions = torch.arange(depth, depth + tokens.shape[1])[None]
        depth += tokens.shape[1]
        mask = torch.ones((1, depth), dtype=torch.int64)
        result = model(tokens, attention_mask=mask, position_ids=positions, past_key_values=cache)
        tokens, cache = result.logits[:, -1:].argmax(-1), result.past_key_values
        yield int(tokens)


def encoder_decoder(model: Any, inputs: Any) -> Iterator[int]:
    source = torch.from_numpy(inputs[model.main_input_name])
    mask = None if source.is_floating_point() else torch.ones_like(source)
    encoded = model.get_encoder()(source, attention_mask=mask)
    tokens, cache = torch.tensor([[model.config.decoder_start_token_id]]), None
    while True:
        result = model(
            encoder_outputs=encoded,
            attention_mask=mask,
            decoder_input_ids=tokens,
            past_key_values=cache,
        )
        tokens, cache = result.logits[:, -1:].argmax(-1), result.past_key_values
        yield int(tokens)


def runtime() -> dict[str, str]:
    """The package has the runtime built in, and ships the same build as a library."""
    (library,) = Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*")
    return {"library": str(library), "version": onnxruntime.__version__}


def main() -> None:
    flags = timing.arguments(__doc__)
    torch.set_grad_enabled(False)
    model = load(flags.folder, flags.threads)
    greedy = encoder_decoder if model.config.is_encoder_decoder else decoder_only
    inputs = dict(np.load(flags.inputs))
    timing.measure(lambda: greedy(model, inputs), flags, **runtime())


if __name__ == "__main__":
    main()
