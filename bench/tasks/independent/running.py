"""Runs a model on its samples, with ONNX Runtime's Python package or with Optimum."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from optimum.onnxruntime import ORTModelForCausalLM, ORTModelForSpeechSeq2Seq
from transformers import AutoTokenizer

from bench.tasks.subjects import NEW_TOKENS, Subject


def one_thread() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return options


def feeds_of(subject: Subject) -> Iterator[dict[str, Any]]:
    return (dict(np.load(file)) for file in sorted(subject.tensors.glob("*.npz")))


def streamed(session: Any, frames: Any) -> list[Any]:
    """GTCRN's first input and output are a frame, and the others are its state, in one order."""
    signal, *caches = session.get_inputs()
    states, made = [np.zeros(cache.shape, np.float32) for cache in caches], []
    for frame in frames:
        feed = {cache.name: state for cache, state in zip(caches, states)}
        cleaned, *states = session.run(None, feed | {signal.name: frame})
        made.append(cleaned)
    return [np.stack(made)]


def outputs_of(subject: Subject, folder: Path) -> Iterator[list[Any]]:
    session = onnxruntime.InferenceSession(folder / "model.onnx", one_thread())
    for feed in feeds_of(subject):
        yield (
            streamed(session, feed["mix"]) if subject.task == "signal" else session.run(None, feed)
        )


def generated(subject: Subject, folder: Path) -> Iterator[str]:
    listens = (folder / "encoder_model.onnx").exists()
    kind = ORTModelForSpeechSeq2Seq if listens else ORTModelForCausalLM
    model = kind.from_pretrained(folder, session_options=one_thread())
    tokeniser = AutoTokenizer.from_pretrained(folder)
    for feed in feeds_of(subject):
        given = {name: torch.from_numpy(array) for name, array in feed.items()}
        tokens = model.generate(**given, max_new_tokens=NEW_TOKENS, do_sample=False)[0]
        prompt = 0 if listens else feed["input_ids"].size
        yield tokeniser.decode(tokens[prompt:], skip_special_tokens=True)
