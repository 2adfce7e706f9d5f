"""Turns texts into samples, with the model's own tokeniser."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ort_data.errors import OWN_FUNCTION, DataError, reason
from ort_data.items import Item, Maker, Sample
from ort_data.model_files import VOCABULARIES, ModelFiles, load_from_transformers, processor_name
from ort_data.own_function import OwnFunction
from ort_data.request import Input, Request
from ort_data.roles import LENGTH_ENDINGS, main_input
from ort_data.tensors import fitted

NO_LIMIT = 10**9  # transformers gives a tokeniser that has none a far larger one.
# These number their positions from 2 on.
LATE_POSITIONS = ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer")


def _load_tokeniser(vocabulary: Path) -> Any:
    has_settings = vocabulary.with_name("tokenizer_config.json").is_file()
    if vocabulary.name == "tokenizer.json" and not has_settings:
        # It is complete, and the defaults of the model's class would override it.
        return load_from_transformers("PreTrainedTokenizerFast", vocabulary)
    if has_settings or vocabulary.with_name("config.json").is_file():
        return load_from_transformers("AutoTokenizer", vocabulary)
    raise DataError(
        f"'{vocabulary}' does not say how a text is cut into its tokens. "
        "Put the model's tokenizer.json or tokenizer_config.json beside it"
    )


def _most_tokens(tokeniser: Any, files: ModelFiles) -> int:
    config = files.read("config.json")
    positions = config.get("max_position_embeddings", config.get("n_positions"))
    if isinstance(positions, int) and config.get("model_type") in LATE_POSITIONS:
        positions -= 2
    stated = files.read("sentence_bert_config.json").get("max_seq_length")
    limits = (tokeniser.model_max_length, positions, stated, NO_LIMIT)
    return min(limit for limit in limits if isinstance(limit, int) and limit > 0)


class TextMaker(Maker):
    """For a model that takes strings, or with the user's function."""

    def __init__(self, how: str, inputs: list[Input], function: OwnFunction | None = None) -> None:
        super().__init__(how, is_thread_safe=False)
        self.inputs, self.function = inputs, function

    def arrays(self, item: Item) -> tuple[dict[str, Any], str | None]:
        """With a note for the user."""
        if self.function:
            return self.function(item.source, *item.texts), None
        names = [one.name for one in self.inputs if one.type == "string"]
        if len(names) < len(item.texts):
            raise DataError(
                f"'{item.source}' is a pair of texts, and the model takes one. "
                "Choose it with --text-column"
            )
        return {name: [text] for name, text in zip(names, item.texts)}, None

    def samples(self, item: Item) -> Iterator[Sample]:
        arrays, note = self.arrays(item)
        arrays = fitted(arrays, self.inputs, item.source)
        yield Sample(arrays, item.source, text="\n".join(item.texts), note=note)


class TokenMaker(TextMaker):
    def __init__(self, request: Request, files: ModelFiles, target: Input) -> None:
        vocabulary = files.find(*VOCABULARIES)
        if not vocabulary:
            raise DataError(
                f"{target} takes tokens, and '{files.folders[0]}' has no tokeniser, such as "
                f"tokenizer.json. Give its folder with --processor, or {OWN_FUNCTION}"
            )
        self.tokeniser = _load_tokeniser(vocabulary)
        self.target = target
        self.most = min(_most_tokens(self.tokeniser, files), target.fixed_length or NO_LIMIT)
        stated = files.read("config.json").get("pad_token_id")
        ids = (self.tokeniser.pad_token_id, stated, self.tokeniser.eos_token_id, 0)
        self.pad_token = next(token for token in ids if token is not None and token >= 0)
        length = f", padded to {target.fixed_length:,} tokens" if target.fixed_length else ""
        super().__init__(
            f"By the model's own {processor_name(self.tokeniser)}{length}.", request.inputs
        )
        self.facts = {"pad_token": self.pad_token}

    def _encode(self, item: Item, **options: Any) -> Any:
        try:
            return self.tokeniser(*item.texts, return_token_type_ids=True, verbose=False, **options)
        except Exception as error:
            raise DataError(f"the tokeniser failed on '{item.source}': {reason(error)}") from None

    def arrays(self, item: Item) -> tuple[dict[str, Any], str | None]:
        made, note = self._encode(item), None
        if len(made["input_ids"]) > self.most:
            made = self._encode(item, truncation=True, max_length=self.most)
            note = f"The text was cut to the {self.most:,} tokens that the model takes in {{}}."
        count = len(made["input_ids"])
        if not count:
            raise DataError(f"'{item.source}' gives no tokens. Remove that line")
        spare = (self.target.fixed_length or count) - count
        sides = (spare, 0) if self.tokeniser.padding_side == "left" else (0, spare)
        arrays = {
            self.target.name: np.pad(made["input_ids"], sides, constant_values=self.pad_token)
        }
        for one in self.inputs:
            name = one.name.lower()
            if "mask" in name:
                arrays[one.name] = np.pad(np.ones(count, int), sides)
            elif "token_type" in name or "segment_ids" in name:
                arrays[one.name] = np.pad(made["token_type_ids"], sides)
            elif "position_ids" in name:
                arrays[one.name] = np.pad(np.arange(count), sides)
            elif name.endswith(LENGTH_ENDINGS):
                arrays[one.name] = np.array(count)
        return arrays, note


def text_maker(request: Request, files: ModelFiles) -> Maker:
    if request.flags.preprocess:
        function = OwnFunction(request.flags.preprocess, request.inputs)
        return TextMaker(f"By {function.name}.", request.inputs, function)
    target = main_input("text", request.inputs)
    assert target
    if target.type == "string":
        return TextMaker("As strings, which the model takes.", request.inputs)
    return TokenMaker(request, files, target)
