"""Sizes that a model states: in its metadata, in a file beside it, or through a fixed twin."""

import json
import os
from pathlib import Path

import onnx
import pytest

from tests.program.graphs import INT, SMALLEST, Graph, derived, filled, shapes
from tests.program.test_derived_sizes import unet
from tests.program.test_typical_sizes import TYPICAL, conv, notes

OPEN = ["batch", 3, "height", "width"]


def image_model(shape=OPEN, path="model.onnx", name="x", **metadata):
    g = Graph()
    x = g.input(name, shape)
    colours_first = x if shape[1] == 3 else g.Transpose(x, perm=[0, 3, 1, 2])
    return with_metadata(g.save(conv(g, colours_first), path=path), **metadata)


def with_metadata(path, **metadata):
    model = onnx.load(path)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("flags", [(), TYPICAL])
@pytest.mark.parametrize(
    "text",
    [
        *("[48, 80]", "48x80", "(1, 3, 48, 80)", "[48, 80, 3]", "[48.0, 80.0]", "48X80\n"),
        *("[-1, 3, 48, 80]", "(None, 3, 48, 80)", "{'width': 80, 'height': 48}"),
    ],
)
def test_metadata_gives_the_size(runner, text, flags):
    result, _ = derived(runner, image_model(imgsz=text), *flags)
    assert (shapes(result), notes(result)) == ([[1, 3, 48, 80]], set())
    assert "height=48 is imgsz in the model's metadata" in result.report["inputs"][0]["reason"]


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ([1, None, None, 3], [1, 48, 80, 3]),
        ([1, None, None, None], [1, 48, 80, 3]),
        ([1, 48, None, None], [1, 48, 80, 3]),
        ([1, 3, 48, None], [1, 3, 48, 80]),
        ([1, 3, None, 80], [1, 3, 48, 80]),
    ],
)
def test_height_and_width_find_their_axes(runner, declared, expected):
    assert shapes(derived(runner, image_model(declared, imgsz="[48, 80]"))[0]) == [expected]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("--dim", "width=8"), [1, 3, 48, 8]),
        (("--shape", "x=2x3x4x6"), [2, 3, 4, 6]),
        (("--default-dim", 2), [2, 3, 2, 2]),
    ],
)
def test_a_flag_overrides_what_is_stated(runner, flags, expected):
    assert shapes(derived(runner, image_model(imgsz="48"), *flags)[0]) == [expected]


@pytest.mark.parametrize("text", ["", "large", "-64", "0", "1e3", "9" * 30, "[1, 2, 3, 4, 5]"])
def test_metadata_that_is_no_size_is_passed_over(runner, text):
    assert notes(derived(runner, image_model(imgsz=text))[0]) == {"typical_sizes"}


def test_a_stated_size_that_the_graph_rejects_is_not_used(runner):
    result, _ = derived(runner, with_metadata(unet(5), imgsz="100"), *SMALLEST)
    assert shapes(result) == [[1, 1, 32, 32]]
    assert "toy_size" in result.warnings


CONFIGS = [
    ("config.json", {"image_size": 40, "size": 7}),
    ("config.json", {"pretrained_cfg": {"input_size": [3, 40, 40]}}),
    ("config.json", {"vision_config": {"image_size": 40}}),
    ("config.json", {"image_size": 40, "limits": [float("nan"), -float("inf")]}),
    ("model.json", {"imgsz": [40, 40]}),
    ("preprocessor_config.json", {"size": {"max_height": 40, "max_width": 40}}),
    ("preprocessor_config.json", {"size": 40, "pad_size": 8}),
    (
        "preprocessor_config.json",
        {"size": {"longest_edge": 32}, "pad_size": {"height": 40, "width": 40}},
    ),
    ("model.onnx.json", {"input_shape": [1, 3, 40, 40]}),
    ("preprocessor_config.json", {"size": {"shortest_edge": 40, "longest_edge": 99}}),
    ("preprocessor_config.json", {"size": 56, "crop_size": {"height": 40, "width": 40}}),
    ("preprocessor_config.json", {"size": 40, "crop_size": 24, "do_center_crop": False}),
]


@pytest.mark.parametrize(("file", "config"), CONFIGS)
def test_a_configuration_file_gives_the_size(runner, file, config):
    Path(file).write_text(json.dumps(config))
    result, _ = derived(runner, image_model())
    assert (shapes(result), notes(result)) == ([[1, 3, 40, 40]], set())
    assert f" in {file}" in result.report["inputs"][0]["reason"]


def test_a_hub_snapshot_has_its_files_one_folder_up(runner):
    link = Path("snapshot/onnx/model.onnx")
    link.parent.mkdir(parents=True)
    link.symlink_to(image_model(path="blobs/00aa").resolve())
    Path("snapshot/config.json").write_text('{"image_size": 99}')
    Path("snapshot/preprocessor_config.json").write_text('{"size": {"height": 24, "width": 40}}')
    assert shapes(derived(runner, link)[0]) == [[1, 3, 24, 40]]


def test_a_size_goes_only_to_an_axis_of_its_role(runner):
    config = {"nb_max_frames": 3000, "image_size": 40, "max_position_embeddings": 512}
    Path("config.json").write_text(json.dumps(config))
    g = Graph()
    heard = g.Conv(g.input("a", [1, 80, None]), filled(2, 80, 3))
    model = g.save(heard, g.Gather(filled(9, 4), g.input("b", [1, None], INT)))
    assert shapes(derived(runner, model)[0]) == [[1, 80, 3000], [1, 128]]


@pytest.mark.parametrize(
    "content", [b'{"image_size": 4', b"\xff\x00", b"[]", b"", b"[" * 10**5], ids=len
)
def test_a_damaged_file_is_named_and_stops_nothing(runner, content):
    Path("preprocessor_config.json").write_bytes(content)
    assert (
        "preprocessor_config.json" in derived(runner, image_model())[0].warnings["damaged_config"]
    )
    Path("config.json").write_text('{"image_size": 40}')
    result, _ = derived(runner, image_model())
    assert shapes(result) == [[1, 3, 40, 40]]
    assert "damaged_config" not in result.warnings


def test_a_pipe_or_a_folder_is_no_configuration(runner):
    os.mkfifo("config.json")
    Path("preprocessor_config.json").mkdir()
    assert shapes(derived(runner, image_model())[0]) == [[1, 3, 512, 512]]


def compared(runner, open_first, *flags):
    """The reports of the open model and of the fixed one, and all of their warnings' codes."""
    pair = [image_model(path="open.onnx", imgsz="64"), image_model([2, 3, 24, 40], "fix.onnx", "y")]
    step = 1 if open_first else -1
    report = runner("compare", *pair[::step], "--repeat", 1, "--iterations", 1, *flags).report
    runs = report["cases"][::step]
    return *runs, {warning["code"] for run in (report, *runs) for warning in run["warnings"]}


@pytest.mark.parametrize("flags", [(), TYPICAL, ("--dim", "height=24")])
@pytest.mark.parametrize("open_first", [True, False])
def test_a_fixed_twin_gives_the_size_in_either_order(runner, open_first, flags):
    opened, fixed, codes = compared(runner, open_first, *flags)
    assert opened["inputs"][0]["shape"] == fixed["inputs"][0]["shape"] == [2, 3, 24, 40]
    assert "fixed in" in opened["inputs"][0]["reason"]
    assert not codes & {"inputs_differ", "unknown_dim", "toy_size", "typical_sizes"}


@pytest.mark.parametrize("open_first", [True, False])
def test_a_flag_overrides_a_twin_in_either_order(runner, open_first):
    opened, _, codes = compared(runner, open_first, "--dim", "height=8")
    assert opened["inputs"][0]["shape"] == [2, 3, 8, 40]
    assert "inputs_differ" in codes


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_configuration_may_come_from_windows(runner, encoding):
    Path("config.json").write_text('{"image_size": 40}\r\n', encoding)
    assert shapes(derived(runner, image_model())[0]) == [[1, 3, 40, 40]]


def test_many_channels_take_the_models_own_size_but_not_a_repositorys(runner):
    g = Graph()
    model = g.save(conv(g, g.input("x", [1, 6, None, None]), 6))
    Path("config.json").write_text('{"image_size": 40}')
    assert shapes(derived(runner, model)[0]) == [[1, 6, 64, 64]]
    Path("config.json").write_text('{"image_size": 40, "num_channels": 6}')
    assert shapes(derived(runner, model)[0]) == [[1, 6, 40, 40]]
    stating = with_metadata(model, input_shape="[6, 48, 80]")
    assert shapes(derived(runner, stating)[0]) == [[1, 6, 48, 80]]


@pytest.mark.parametrize("source", ["metadata", "file", "flag"])
@pytest.mark.parametrize("step", [1, -1])
def test_what_sizes_one_twin_sizes_both_in_either_order(runner, source, step):
    metadata = {"imgsz": "24x40"} if source == "metadata" else {}
    pair = [image_model([None, 3, None, None], "a.onnx"), image_model(path="b.onnx", **metadata)]
    if source == "file":
        Path("b.json").write_text('{"imgsz": [24, 40]}')
    flags = ("--dim", "height=24,width=40") if source == "flag" else ()
    report = runner("compare", *pair[::step], "--repeat", 1, "--iterations", 1, *flags).report
    assert [case["inputs"][0]["shape"] for case in report["cases"]] == [[1, 3, 24, 40]] * 2
    codes = {warning["code"] for run in (report, *report["cases"]) for warning in run["warnings"]}
    assert not codes & {"inputs_differ", "unknown_dim", "toy_size"}
