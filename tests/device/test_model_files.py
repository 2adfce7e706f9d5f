import random
from pathlib import Path

import onnx
import pytest
from onnx import TensorProto, helper

from ort_device import external_data, memo
from ort_device.errors import UsageError
from ort_device.plan import files_under, make_plan
from tests.device.rigs.host import command_line
from tests.device.rigs.models import save_matmul


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DEVICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


def tensor(location, where=TensorProto.EXTERNAL):
    entries = [{"key": "offset", "value": "0"}, {"key": "location", "value": location}]
    return TensorProto(name="t", data_location=where, external_data=entries)


def graph(*locations, nodes=()):
    return helper.make_graph(nodes, "g", [], [], [tensor(location) for location in locations])


def sparse(name):
    return helper.make_sparse_tensor(tensor(f"{name} values"), tensor(f"{name} indices"), [1])


def context(content, op_type="EPContext", **mode):
    return helper.make_node(
        op_type, [], [], "", None, "com.microsoft", ep_cache_context=content, **mode
    )


def model_with_data_everywhere():
    deep = helper.make_node("If", [], [], then_branch=graph("nested"))
    node = helper.make_node(
        *("Op", [], []),
        t=tensor("t"),
        tensors=[tensor("tensors")],
        g=graph("g", nodes=[deep]),
        graphs=[graph("graphs")],
        sparse=sparse("attribute"),
        sparses=[sparse("attributes")],
        number=1.5,
    )
    main = graph("größe", "größe", nodes=[node, context("context", embed_mode=0)])
    main.initializer.append(tensor("since moved inside", TensorProto.DEFAULT))
    main.sparse_initializer.append(sparse("initializer"))
    function = onnx.FunctionProto(
        node=[helper.make_node("Constant", [], [], value=tensor("function"))],
        attribute_proto=[helper.make_attribute("a", tensor("default"))],
    )
    return helper.make_model(main, functions=[function]).SerializeToString()


def sent(*words):
    (files,) = make_plan(command_line(*words), "/device", "/device/run").folders.values()
    return files


def test_external_data_is_found_wherever_a_tensor_can_be(tmp_path):
    (tmp_path / "m.onnx").write_bytes(model_with_data_everywhere())
    plain = ["größe", "t", "tensors", "g", "nested", "graphs", "function", "default", "context"]
    sparse_ones = [
        f"{owner} {part}"
        for owner in ("attribute", "attributes", "initializer")
        for part in ("values", "indices")
    ]
    assert external_data.locations(tmp_path / "m.onnx") == sorted(plain + sparse_ones)


def test_a_compiled_model_travels_with_the_contexts_that_it_does_not_embed(tmp_path, capsys):
    branch = graph(nodes=[context("npu/second.bin", embed_mode=0)])
    nodes = [
        context("first.bin", embed_mode=0),
        context("", embed_mode=0, main_context=0),
        helper.make_node("If", [], [], then_branch=branch),
        context("embedded", embed_mode=1),
        context("embedded by default"),
        context("not a context", "Other", embed_mode=0),
    ]
    onnx.save(helper.make_model(graph(nodes=nodes)), "m.onnx")
    (tmp_path / "npu").mkdir()
    for name in ("first.bin", "npu/second.bin"):
        (tmp_path / name).touch()
    assert list(sent("m.onnx")) == ["m.onnx", "first.bin", "npu/second.bin"]
    assert capsys.readouterr().err == ""


def test_a_damaged_model_is_left_for_ort_runner_to_explain(tmp_path):
    whole, file = model_with_data_everywhere(), tmp_path / "m.onnx"
    file.write_bytes(whole)
    everything = set(external_data.locations(file))
    for size in range(len(whole)):
        file.write_bytes(whole[:size])
        assert set(external_data.locations(file)) <= everything
    chance = random.Random(1)
    for _ in range(500):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        file.write_bytes(damaged)
        assert len(external_data.locations(file)) <= len(everything) + 1


def test_a_hugging_face_cache_keeps_its_snapshot_names(tmp_path):
    snapshot = save_matmul(tmp_path / "snapshot/model.onnx", external="data/w.bin").parent
    for number, name in enumerate(["model.onnx", "data/w.bin"]):
        blob = (snapshot / name).rename(tmp_path / f"blob{number}")
        (snapshot / name).symlink_to(blob)
    files = {name: file.resolve().name for name, file in sent("snapshot/model.onnx").items()}
    above = "/".join(Path("snapshot").resolve().parts[-4:])
    assert files == {f"{above}/model.onnx": "blob0", f"{above}/data/w.bin": "blob1"}


def test_a_model_cannot_make_other_files_travel(tmp_path, capsys):
    (tmp_path / "private").write_text("")
    (tmp_path / "m").mkdir()
    locations = ["../private", str(tmp_path / "private"), "a/../../private", "\x1b[2Jgone", "\0"]
    (tmp_path / "m/m.onnx").write_bytes(helper.make_model(graph(*locations)).SerializeToString())
    assert list(sent("m/m.onnx")) == ["m.onnx"]
    warnings = capsys.readouterr().err
    assert warnings.count("outside the model's folder") == 3
    assert "\\x1b[2Jgone is missing" in warnings


@pytest.mark.parametrize(
    ("words", "what"),
    [
        ("m.onnx --compiled-model-path m.onnx", "model"),
        ("--optimized-model-path link m.onnx", "model"),
        ("m.onnx --save-outputs w.bin", "model"),
        ("m.onnx --inputs x.npz --save-outputs ./x.npz", "--inputs"),
        ("m.onnx --save-inputs new.npz --save-outputs new.npz", "--save-inputs"),
    ],
)
def test_a_file_that_comes_back_replaces_none_that_the_run_uses(tmp_path, words, what):
    save_matmul(tmp_path / "m.onnx", external="w.bin")
    (tmp_path / "link").symlink_to("m.onnx")
    (tmp_path / "x.npz").touch()
    with pytest.raises(UsageError, match=f"would overwrite a file of (the )?{what}"):
        make_plan(command_line(*words.split()), "/device", "/device/run")


@pytest.mark.parametrize(
    ("more", "warns"),
    [
        ("", True),
        ("--compiled-model-path c.onnx", False),
        ("--session-config ep.context_file_path=c.onnx", False),
    ],
)
def test_a_compiled_model_that_would_stay_on_the_device_is_announced(tmp_path, capsys, more, warns):
    save_matmul(tmp_path / "m.onnx")
    sent("m.onnx", "--session-config", "ep.context_enable=1", *more.split())
    assert ("--compiled-model-path FILE" in capsys.readouterr().err) == warns


def test_links_in_a_folder_are_followed_but_not_in_circles(tmp_path):
    (tmp_path / "in/a").mkdir(parents=True)
    (tmp_path / "in/a/f").write_text("")
    (tmp_path / "in/b").symlink_to("a")
    (tmp_path / "in/a/up").symlink_to("..")
    assert sorted(files_under(tmp_path / "in")) == ["a/f", "b/f"]


def test_a_file_is_read_again_only_while_young_or_after_a_change(tmp_path, monkeypatch):
    file, reads = tmp_path / "f", []

    def content(path):
        reads.append(path.read_text())
        return reads[-1]

    file.write_text("one")
    memo.remembered(content, file)
    monkeypatch.setattr(memo, "SETTLED_NS", -1)
    assert [memo.remembered(content, file) for _ in range(2)] == ["one", "one"]
    file.write_text("three")
    assert memo.remembered(content, file) == "three"
    assert reads == ["one", "one", "three"]


def test_files_that_state_sizes_travel_in_the_layout_that_they_have(tmp_path):
    save_matmul(tmp_path / "net/onnx/model.onnx")
    for name in ("config.json", "tokenizer.json", "onnx/model.onnx.json", "onnx/model.json"):
        (tmp_path / "net" / name).write_text("{}")
    plan = make_plan(command_line("net/onnx/model.onnx"), "/root", "/run")
    ((folder, files),) = plan.folders.items()
    sent = {name.rpartition("/net/")[2] for name in files}
    assert sent == {"config.json", "onnx/model.onnx", "onnx/model.onnx.json", "onnx/model.json"}
    assert plan.words[0].removeprefix(f"/root/{folder}/") in files
