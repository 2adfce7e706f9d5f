"""Turns recordings into samples: whole, in a model's windows, or in a stream's chunks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ort_data.errors import OWN_FUNCTION, DataError, reason
from ort_data.items import Item, Maker, Sample
from ort_data.model_files import PROCESSORS, ModelFiles, load_processor, processor_name
from ort_data.own_function import OwnFunction
from ort_data.request import Input, Request
from ort_data.roles import RATE_NAMES, main_input
from ort_data.tensors import fitted, shaped, typed
from ort_data.waveform import Waveform, padded, read_sound, side_arrays

# By the rate: the new samples in each call of Silero VAD, and the old ones before them.
SILERO_CHUNKS = {16000: (512, 64), 8000: (256, 32)}


def _is_silero(request: Request) -> bool:
    """From its fifth version on, which takes old samples again."""
    return "stateN" in request.output_ranks and any(one.name == "input" for one in request.inputs)


def _stated_rate(
    request: Request, files: ModelFiles, target: Input | None
) -> tuple[int, str] | None:
    """With where it is from."""
    if request.flags.sample_rate:
        return round(request.flags.sample_rate), "--sample-rate"
    if request.metadata.get("sample_rate", "").isdigit():
        return int(request.metadata["sample_rate"]), "the model's metadata"
    for name in (*PROCESSORS, "config.json"):
        config = files.read(name)
        if isinstance(rate := config.get("sampling_rate", config.get("sample_rate")), int):
            return rate, name
    if _is_silero(request) or any(one.name.lower() in RATE_NAMES for one in request.inputs):
        is_narrow = (
            _is_silero(request) and target and target.fixed_length == sum(SILERO_CHUNKS[8000])
        )
        return 8000 if is_narrow else 16000, "a rate that the model takes"
    return None


class WindowMaker(Maker):
    """A recording that is longer than the model's window gives a sample for each."""

    def __init__(self, request: Request, how: str, rate: int, window: int | None) -> None:
        super().__init__(how, facts={"sample_rate": rate})
        self.request, self.rate, self.window = request, rate, window

    def arrays(self, sound: Any, source: str) -> dict[str, Any]:
        raise NotImplementedError

    def samples(self, item: Item) -> Iterator[Sample]:
        sound, rate = read_sound(item.path, self.rate)
        window = self.window or len(sound)
        is_long = len(sound) > window
        if is_long and self.request.labels:
            raise DataError(
                f"'{item.path}' lasts {len(sound) / rate:.1f} s, and the model hears "
                f"{window / rate:g} s at a time, so its label would not fit what is heard. "
                "Cut it and its label into shorter parts, or leave out --labels"
            )
        note = f"Long recordings were cut into windows of {window / rate:g} s, which gave {{}}."
        for start in range(0, len(sound), window):
            part = sound[start : start + window]
            source = f"{item.source}@{start / rate:g}s" if start else item.source
            arrays = fitted(self.arrays(part, source), self.request.inputs, source)
            length_ms = 1000 * len(part) / rate
            yield Sample(arrays, source, media_ms=length_ms, note=note if is_long else None)


class WaveformMaker(WindowMaker):
    def __init__(self, request: Request, wave: Waveform, rate: int, origin: str) -> None:
        silence = f", padded with silence to {wave.length:,} samples" if wave.length else ""
        super().__init__(request, f"{wave.how(rate, origin)}{silence}.", rate, wave.length)
        self.wave = wave

    def arrays(self, sound: Any, source: str) -> dict[str, Any]:
        length = self.window or len(sound)
        return {
            **side_arrays(self.request.inputs, self.rate, len(sound)),
            "attention_mask": np.arange(length) < len(sound),
            self.wave.declared.name: self.wave.values(padded(sound, length)).reshape(
                self.wave.shape
            ),
        }


class ExtractorMaker(WindowMaker):
    """By the model's own feature extractor, from transformers."""

    def __init__(self, request: Request, extractor: Any, target: Input) -> None:
        self.extractor, self.target = extractor, target
        self.name = processor_name(extractor)
        rate = extractor.sampling_rate
        if request.flags.sample_rate not in (None, rate):
            raise DataError(f"the model's processor takes {rate:,} Hz. Leave out --sample-rate")
        self.options: dict[str, Any] = {"sampling_rate": rate, "return_tensors": "np"}
        if any(one.name == "attention_mask" for one in request.inputs):
            self.options["return_attention_mask"] = True
        window = getattr(extractor, "n_samples", None) or getattr(extractor, "nb_max_samples", None)
        if not window and getattr(extractor, "max_length", None):
            window = extractor.max_length * rate // 100  # It counts frames of 10 ms.
        if not window and len(target.shape or ()) == 2 and (window := target.fixed_length):
            self.options.update(padding="max_length", max_length=window)
        how = f"By the model's own {self.name}, from mono sound at {rate:,} Hz."
        super().__init__(request, how, rate, window)

    def arrays(self, sound: Any, source: str) -> dict[str, Any]:
        try:
            made = dict(self.extractor(sound, **self.options))
            return {**made, self.target.name: made[self.extractor.model_input_names[0]]}
        except Exception as error:
            raise DataError(
                f"{self.name} failed on '{source}': {reason(error)}. You can {OWN_FUNCTION}"
            ) from None


class ChunkMaker(Maker):
    """Each recording gives one sample, whose arrays have a row for each call of the stream."""

    def __init__(self, request: Request, wave: Waveform, rate: int, origin: str) -> None:
        self.inputs, self.wave, self.rate = request.inputs, wave, rate
        chunk_ms = request.flags.chunk_ms
        new, old = SILERO_CHUNKS.get(rate, (None, 0)) if _is_silero(request) else (None, 0)
        if chunk_ms:
            new = round(chunk_ms * rate / 1000)
        elif wave.length:
            new = wave.length - old if wave.length != new else new
        is_guess = not new and not wave.length
        new = wave.planned_length if is_guess else new
        if not new or new < 0:
            raise DataError(
                f"nothing says how much sound {wave.declared} takes in each call. "
                "Give it with --chunk, as in --chunk 32ms"
            )
        self.new, self.old = new, wave.length - new if wave.length else old
        if self.old < 0:
            raise DataError(
                f"--chunk is {new:,} samples at {rate:,} Hz, and {wave.declared} holds fewer. "
                "Give a shorter --chunk, or check --sample-rate"
            )
        context = f", each after the {self.old:,} before it" if self.old else ""
        context += " (a typical length; --chunk sets it)" if is_guess else ""
        how = f"{wave.how(rate, origin)}, in chunks of {new:,} samples{context}."
        super().__init__(how, facts={"sample_rate": rate, "chunk_ms": 1000 * new / rate})

    def samples(self, item: Item) -> Iterator[Sample]:
        sound, rate = read_sound(item.path, self.rate)
        length = self.old + self.new
        whole = self.wave.values(np.pad(sound, (self.old, -len(sound) % self.new)))
        chunks = np.lib.stride_tricks.sliding_window_view(whole, length)[:: self.new]
        chunks = typed(
            chunks.reshape(len(chunks), *self.wave.shape), self.wave.declared, item.source
        )
        arrays = fitted(side_arrays(self.inputs, rate, length), self.inputs, item.source)
        arrays[self.wave.declared.name] = chunks
        yield Sample(arrays, item.source, media_ms=1000 * len(sound) / rate)


class OwnSoundMaker(Maker):
    def __init__(self, request: Request, function: OwnFunction, rate: int | None) -> None:
        heard = "" if function.takes_path else f", from mono sound at {rate:,} Hz" if rate else ""
        super().__init__(f"By {function.name}{heard}.", False, facts={"sample_rate": rate})
        self.request, self.function, self.rate = request, function, rate
        if not rate and not function.takes_path and len(function.parameters) < 2:
            raise DataError(
                f"nothing says which sample rate {function.name} expects. Give --sample-rate, or "
                "let it take each recording's own rate as a second argument"
            )

    def _chunks(self, array: Any, one: Input, source: str) -> Any:
        if one.shape is not None and array.ndim and one.shape != ():
            return array.reshape(len(array), *shaped(array[0], one, source).shape)
        return array

    def samples(self, item: Item) -> Iterator[Sample]:
        sound, rate = read_sound(item.path, self.rate)
        arguments = (item.path if self.function.takes_path else sound, rate)
        made = self.function(item.source, *arguments[: max(1, len(self.function.parameters))])
        inputs = self.request.inputs
        arrays = fitted(side_arrays(inputs, rate, None), inputs, item.source)
        if self.request.use != "stream":
            arrays.update(fitted(made, inputs, item.source))
        else:
            for one in (one for one in inputs if one.name in made):
                array = typed(made[one.name], one, item.source)
                arrays[one.name] = self._chunks(array, one, item.source)
        yield Sample(arrays, item.source, media_ms=1000 * len(sound) / rate)


def sound_maker(request: Request, files: ModelFiles) -> Maker:
    target = main_input("sound", request.inputs)
    stated = _stated_rate(request, files, target)
    if request.flags.preprocess:
        function = OwnFunction(request.flags.preprocess, request.inputs)
        return OwnSoundMaker(request, function, stated[0] if stated else None)
    assert target
    if request.use != "stream" and (extractor := load_processor("AutoFeatureExtractor", files)):
        return ExtractorMaker(request, extractor, target)
    wave = Waveform(target)
    if not stated:
        raise DataError(
            f"nothing says which sample rate {target} takes. If it takes plain sound in -1..1, "
            f"give --sample-rate, as in --sample-rate 16000. Otherwise {OWN_FUNCTION}"
        )
    return (ChunkMaker if request.use == "stream" else WaveformMaker)(request, wave, *stated)
