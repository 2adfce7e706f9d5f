"""Labels of prepared data."""

import json
from pathlib import Path

import pytest

from tests.program.data import files

NAMES = ("red", "green", "blue")


def judged(runner, data, names=None, code=0):
    pair = files.colour_model(names=names), files.colour_model("copy.onnx", weight=1.01)
    return runner("accuracy", *pair, *data, "--threads", 1, code=code)


def score(result):
    found = result.report["cases"][0]["score"]
    return found and found["value"]


def test_folders_are_matched_to_the_models_names(runner):
    result = judged(runner, files.pictures(), NAMES)
    assert score(result) == 1
    assert result.report["data"]["paths"] == ["pets"]
    assert "id2label" in result.report["data"]["labels"]
    assert result.report["cases"][1]["data"]["preparation"]


def test_a_number_may_stand_among_names(runner):
    assert score(judged(runner, files.pictures(rename={"green": "1"}), NAMES)) == 1


def test_a_folder_that_is_no_class_among_others_that_are_is_refused(runner):
    assert "gren" in judged(runner, files.pictures(rename={"green": "gren"}), NAMES, code=2).err


def test_folders_that_are_no_classes_give_no_labels(runner):
    days = {"red": "monday", "green": "tuesday", "blue": "friday"}
    result = judged(runner, files.pictures(rename=days), NAMES)
    assert score(result) is None
    assert "No labels were taken" in result.out + result.err


@pytest.mark.parametrize(
    ("folders", "origin"),
    [(("0", "1", "2"), "as the numbers"), (("ant", "bee", "cat"), "ant=0, bee=1")],
)
def test_without_names_the_numbering_is_shown(runner, folders, origin):
    result = judged(runner, files.pictures(rename=dict(zip(NAMES, folders))))
    assert score(result) == 1
    assert origin in result.report["data"]["labels"]


def test_a_table_names_the_original_files(runner):
    data = files.pictures()
    rows = [f"{name}{n}.png,{NAMES.index(name) * (1 - n)}" for name in NAMES for n in (1, 0)]
    Path("pets/truth.csv").write_text("\n".join(["file,label", *rows]))
    result = judged(runner, (*data, "--labels", "pets/truth.csv"))
    assert score(result) == pytest.approx(4 / 6)
    assert result.report["cases"][0]["data"]["passed_over"] == 0


def test_a_model_with_another_processor_is_not_given_the_references_tensors(runner):
    files.pictures()
    for folder, mean in (("a", 0.5), ("b", 0.1)):
        processor = {
            "image_processor_type": "ViTImageProcessor",
            "size": {"height": 8, "width": 8},
            "image_mean": [mean] * 3,
        }
        model = files.colour_model(f"{folder}/model.onnx")
        model.with_name("preprocessor_config.json").write_text(json.dumps(processor))
    assert "in another way" in runner("accuracy", "a", "b", "--data", "pets", code=2).err
