"""Text by lines and in tables, as editors and spreadsheets save it."""

from pathlib import Path

import pytest

STRINGS = {"x": ("string", [-1])}
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad", "film"]


def tokens(length=-1):
    names = ("input_ids", "attention_mask", "token_type_ids")
    return dict.fromkeys(names, ("int64", [-1, length]))


@pytest.fixture
def bert(prepare):
    Path("model/vocab.txt").write_text("\n".join(WORDS))
    prepare.describe("tokenizer_config.json", tokenizer_class="BertTokenizer", model_max_length=6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_in_any_encoding(prepare, encoding, end):
    Path("data/a.TXT").write_bytes(end.join(["café", "", "a, b "]).encode(encoding))
    made = prepare("data", STRINGS)
    assert made.all("text") == ["café", "a, b"]
    assert made.all("source") == ["data/a.TXT:1", "data/a.TXT:3"]
    assert made.array().tolist() == ["café"]
    assert ("Windows-1252" in made.notes) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text,label\n"""A"", b",1\nc,0\n'),
        ("a.csv", '\ufeffLabel, Text \r\n1, """A"", b"\r\n\r\n0,c,\r\n,\r\n'),
        ("a.csv", 'sep=;\nid;words;class\n7;"""A"", b";1\n8;c;0'),
        ("a.tsv", 'sentence\tlabel\n"A", b\t1\nc\t0\n'),
        ("a.tsv", 'sentence\tlabel\n"""A"", b"\t1\nc\t0\n'),
        ("a.jsonl", '{"text": "\\"A\\", b", "label": 1}\n\n{"label": false, "text": "c"}\n'),
        ("a.json", '[{"text": "\\"A\\", b", "label": 1},\n{"label": "0", "text": "c"}]'),
    ],
)
def test_tables(prepare, name, content):
    Path(name).write_bytes(content.encode())
    made = prepare(name, STRINGS)
    assert made.all("text") == ['"A", b', "c"]
    assert made.all("label") == ["1", "0"]
    assert name in made.manifest["labels_from"]


def test_loose_quotes_between_tabs_swallow_no_row(prepare):
    Path("a.tsv").write_text('text\tlabel\n"one\t1\ntwo"\t0\n')
    assert prepare("a.tsv", STRINGS).all("text") == ['"one', 'two"']


def test_columns_by_flag(prepare):
    Path("a.csv").write_text("title,body,stars\na,b,5\nc,,1\n")
    assert "--text-column" in prepare.error("a.csv", STRINGS)
    made = prepare("a.csv", STRINGS, text_column="body", labels="stars")
    assert (made.all("text"), made.all("label")) == (["b"], ["5"])
    assert "1 row of 'a.csv' with no text" in made.notes


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text,label\ngood, really,1\n", "line 2 of 'a.csv': it has 3 cells"),
        ("a.csv", 'text,label\n"good,1\nbad,0\n', "cannot read line 3"),
        ("a.csv", "text,label\ngood,1\nbad\n", "line 3 of 'a.csv' has no 'label'"),
        ("a.csv", "good film\nbad film\n", "not clear which column"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2 of 'a.jsonl'"),
        ("a.jsonl", '{"text": "a"}\n{"other": "a"}', "line 2 of 'a.jsonl' has no 'text'"),
        ("a.txt", "\n \n", "holds no text"),
    ],
)
def test_a_faulty_table_is_explained(prepare, name, content, cause):
    Path(name).write_text(content)
    assert cause in prepare.error(name, STRINGS)


def test_folders_name_the_classes_of_their_lines(prepare):
    for name, content in (("neg/1.txt", "bad"), ("pos/1.txt", "good\nfine"), ("README.txt", "x")):
        Path("data", name).parent.mkdir(exist_ok=True)
        Path("data", name).write_text(content)
    assert prepare("data", STRINGS).all("class") == ["neg", "pos", "pos"]


@pytest.mark.usefixtures("bert")
def test_text_that_is_cut_is_counted(prepare):
    Path("a.txt").write_text("Good film\nbad bad bad bad\nbad bad bad bad film\n")
    made = prepare("a.txt", tokens())
    assert made.arrays()["input_ids"].tolist() == [[2, 5, 7, 3]]
    assert made.arrays(2)["input_ids"].tolist() == [[2, 6, 6, 6, 6, 3]]
    assert "6 tokens that the model takes in 1 sample of 3, such as 'a.txt:3'" in made.notes


@pytest.mark.usefixtures("bert")
def test_a_pair_is_padded_to_a_fixed_length(prepare):
    Path("a.csv").write_text("premise,hypothesis\ngood,bad\n")
    arrays = prepare("a.csv", tokens(7), model="other.onnx", processor="model").arrays()
    assert arrays["input_ids"].tolist() == [[2, 5, 3, 6, 3, 0, 0]]
    assert arrays["attention_mask"].tolist() == [[1, 1, 1, 1, 1, 0, 0]]
    assert arrays["token_type_ids"].tolist() == [[0, 0, 0, 1, 1, 0, 0]]


def test_a_tokeniser_is_never_made_up_from_a_configuration(prepare):
    prepare.describe("config.json", model_type="bert")
    Path("a.txt").write_text("good")
    assert "has no tokeniser" in prepare.error("a.txt", tokens())


def test_a_tokenizer_json_alone_is_enough(prepare):
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokeniser = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokeniser.pre_tokenizer = pre_tokenizers.Whitespace()
    tokeniser.enable_padding(length=16)
    tokeniser.save("model/tokenizer.json")
    Path("a.txt").write_text("bad film")
    assert prepare("a.txt", {"ids": ("int32", [1, -1])}).array().tolist() == [[6, 7]]
    prepare.describe("config.json", model_type="bert")
    assert prepare("a.txt", {"ids": ("int32", [1, -1])}).array().tolist() == [[6, 7]]


def test_a_function_of_the_users(prepare):
    Path("a.txt").write_text("ab")
    Path("mine.py").write_text("def codes(text): return list(text.encode())")
    made = prepare("a.txt", {"ids": ("int64", [1, -1])}, preprocess="mine.py:codes")
    assert made.array().tolist() == [[97, 98]]


def test_a_table_that_excel_saved_as_unicode_text(prepare):
    Path("data/a.txt").write_text("Text\tLabel\r\ngood film\t1\r\n", encoding="utf-16")
    made = prepare("data", STRINGS)
    assert (made.all("text"), made.all("label")) == (["good film"], ["1"])
