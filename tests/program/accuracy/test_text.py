"""Text from a CTC head and from a decoder, judged by its words."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from tests.program.accuracy.test_language import COARSE, pair
from tests.program.data.files import recording
from tests.program.graphs import Graph
from tests.program.loops import decoders
from tests.program.loops.decoders import START, VOCABULARY

LETTERS = "abcdT,你好"
FRAMES = 24
SOURCES = np.random.default_rng(3).integers(0, VOCABULARY, (6, 5))


def reader(folder, classes, swapped=(), characters=None):
    """Passes its input on as scores, with two classes in each other's place."""
    order = np.arange(classes)
    order[list(swapped)] = order[list(swapped)[::-1]]
    g = Graph()
    model = onnx.load(g.save(g.Gather(g.input("x", ["batch", FRAMES, classes]), order, axis=2)))
    if characters:
        onnx.helper.set_model_props(model, {"character": "\n".join(characters)})
    Path(folder).mkdir(exist_ok=True)
    onnx.save(model, f"{folder}/model.onnx")
    return f"{folder}/model.onnx"


def frames_of(texts, alphabet):
    """Each letter lasts two frames, and a blank follows it. The blank is written _."""
    rows = ["".join(2 * letter + "_" for letter in text).ljust(FRAMES, "_") for text in texts]
    classes = [[alphabet.index(letter) for letter in row] for row in rows]
    np.save("x.npy", np.eye(len(alphabet), dtype="f")[classes])
    return "--data", "x.npy"


def transcripts(*lines):
    Path("labels.txt").write_text("\n".join(lines), encoding="utf-8")
    return "--labels", "labels.txt"


def character_accuracy(case):
    return {one["metric"]: one["value"] for one in case["score"]["others"]}["character_accuracy"]


@pytest.mark.parametrize("layout", ["metadata", "metadata, blank last", "vocab.json"])
def test_ctc_gives_words_and_their_errors(runner, layout):
    alphabet = f"_{LETTERS} " if layout == "metadata" else f"{LETTERS} _"
    listed = None if layout == "vocab.json" else LETTERS
    swapped = [alphabet.index(letter) for letter in "cd"]
    both = reader("a", len(alphabet), (), listed), reader("b", len(alphabet), swapped, listed)
    if layout == "vocab.json":
        names = [{" ": "|", "_": "<pad>"}.get(letter, letter) for letter in alphabet]
        Path("a/vocab.json").write_text(json.dumps({name: at for at, name in enumerate(names)}))
    data = frames_of(["aab, Ta", "cab a b", "你好"], alphabet)
    result = runner("accuracy", *both, *data, *transcripts("AAB ta.", "cab a", "你好。"))
    reference, case = result.report["cases"]
    assert (case["task"], case["answers"], case["answers_kept"]) == ("text", 7, 6)
    assert reference["score"]["value"] == pytest.approx(1 - 1 / 6)
    assert case["score"]["drop"] == pytest.approx(1 / 6)
    assert character_accuracy(case) == pytest.approx(1 - 3 / 13)
    worst = case["worst_samples"][0]
    assert (worst["reference_answer"], worst["answer"]) == ("cab a b", "dab a b")


def test_any_frames_are_tokens_when_asked_and_insertions_count(runner):
    both, data = (reader("a", 4), reader("b", 4, (2, 3))), frames_of(["aab", "", "a"], "_abc")
    case = runner("accuracy", *both, *data, "--task", "text").report["cases"][1]
    assert (case["answers_are"], case["agreement"]) == ("tokens", 3 / 4)
    words = transcripts("a a b", "b", "a")
    assert "vocab.json" in runner("accuracy", *both, *data, *words, "--task", "text", code=2).err

    # Its blanks become a letter, so it keeps every token, and adds one between each two.
    babbler = reader("c", 4, (0, 3))
    gate = ("--task", "text", "--min-agreement", "90%")
    case = runner("accuracy", both[0], babbler, *data, *gate, code=3).report["cases"][1]
    assert (case["answers_kept"], case["answers_added"], case["agreement"]) == (4, 5, 4 / 9)


def with_words(folder, **rules):
    vocabulary = {f"\u2581w{token}": token for token in range(VOCABULARY)}
    Path(folder, "vocab.json").write_text(json.dumps(vocabulary))
    Path(folder, "generation_config.json").write_text(json.dumps(rules))


def words_of(tokens):
    return " ".join(f"w{token}" for token in tokens)


def written(opening, source, end, head=decoders.HEAD):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoders, "HEAD", head)
        tokens = decoders.greedy(opening, 12, source)
    return words_of(tokens[: tokens.index(end) + 1] if end in tokens else tokens)


@pytest.mark.parametrize("decoder", ["merged", "split"])
def test_a_decoder_writes_each_answer_until_its_end(runner, decoder):
    exact, coarse = pair(decoders.encoder_decoder)
    end = decoders.greedy([START, 3], 4, SOURCES[0])[-1]
    with_words(exact, eos_token_id=end, forced_decoder_ids=[[1, 3]])
    np.savez("data.npz", input_ids=SOURCES, attention_mask=np.ones_like(SOURCES))
    wanted = [written([START, 3], source, end) for source in SOURCES]
    flags = ("--data", "data.npz", *transcripts(*wanted), "--new-tokens", 12, "--decoder", decoder)
    result = runner("accuracy", exact, coarse, *flags, "--min-agreement", "98%", code=3)
    reference, case = result.report["cases"]
    assert (reference["score"]["value"], case["language"]) == (1, None)
    assert case["answers"] == sum(len(text.split()) for text in wanted) < 12 * len(SOURCES)
    worst = case["worst_samples"][0]
    assert worst["answer"] == written([START, 3], SOURCES[worst["sample"]], end, COARSE)


def test_a_decoder_chooses_its_language_and_avoids_suppressed_tokens(runner):
    folder, source = decoders.encoder_decoder("model"), SOURCES[:1]
    np.savez("data.npz", input_ids=source, attention_mask=np.ones_like(source))
    chosen = decoders.greedy([START], 1, source[0])[0]
    languages = {"<|a|>": (chosen + 1) % VOCABULARY, "<|b|>": chosen}
    text = written([START, chosen, 5], source[0], None)

    def score(*flags, **more):
        with_words(folder, lang_to_id=languages, task_to_id={"transcribe": 5}, **more)
        flags += ("--data", "data.npz", *transcripts(text), "--new-tokens", 12)
        return runner("accuracy", folder, folder, *flags).report["cases"][0]["score"]["value"]

    assert score() == score("--value", f"decoder_input_ids={START},{chosen},5", language="a") == 1
    assert score(language="a") < 1
    assert score(begin_suppress_tokens=[int(text.split()[0][1:])]) < 1
    assert score(suppress_tokens=[int(text.split()[-1][1:])]) < 1


def test_compare_judges_the_words_of_given_inputs(runner):
    exact, coarse = pair(decoders.encoder_decoder)
    with_words(exact, eos_token_id=decoders.greedy([START], 6, SOURCES[0])[-1])
    np.savez("one.npz", input_ids=SOURCES[:1])
    flags = ("--inputs", "one.npz", "--new-tokens", 8, "--time-budget", 1, "--fail-on-mismatch")
    assert "words" in runner("compare", exact, coarse, *flags, code=3).out


def test_a_generation_prints_its_text_up_to_the_end(runner):
    model, tokens = decoders.growing("model.onnx"), decoders.greedy([1, 2], 8)
    with_words(".", eos_token_id=tokens[4])
    result = runner(model, "--generate", "--value", "input_ids=1,2", "--new-tokens", 8)
    text = words_of(tokens[: tokens.index(tokens[4])])
    assert result.report["generation"]["tokens"] == tokens
    assert result.report["generation"]["text"] == text != ""
    assert f'"{text}"' in result.out


def test_a_recording_is_timed_for_the_tokens_that_it_has(runner):
    folder, tokens = decoders.encoder_decoder("model"), decoders.greedy([START], 6, SOURCES[0])
    with_words(folder, eos_token_id=tokens[-1])
    recording("clips/a.wav", 0.5)
    Path("hear.py").write_text(f"def hear(sound, rate): return [{SOURCES[0].tolist()}]")
    flags = ("--data", "clips", "--preprocess", "hear.py", "--max-real-time-factor", 100)
    report = runner(folder, *flags).report
    assert report["generation"]["new_tokens"] == max(tokens.index(tokens[-1]) + 1, 2)
    assert report["real_time"]["media_ms"] == 500
    assert runner(folder, *flags, "--new-tokens", 9).report["generation"]["new_tokens"] == 9
