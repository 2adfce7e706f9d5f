import re
from pathlib import Path

import onnx
import pytest
from onnx import TensorProto, helper

from devtool.common import ROOT
from ort_device import memo
from ort_device.errors import UsageError
from ort_device.plan import files_under
from tests.device.rigs.models import save_matmul


def tensor(location, where=TensorProto.EXTERNAL):
    entries = [{"key": "offset", "value": "0"}, {"key": "location", "value": location}]
    return TensorProto(
        name="t", data_type=TensorProto.FLOAT, data_location=where, external_data=entries
    )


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
    main.initializer[-1].float_data.append(1)
    main.sparse_initializer.append(sparse("initializer"))
    function = onnx.FunctionProto(
        node=[helper.make_node("Constant", [], [], value=tensor("function"))],
        attribute_proto=[helper.make_attribute("a", tensor("default"))],
    )
    return helper.make_model(main, functions=[function]).SerializeToString()


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def test_external_data_is_found_wherever_a_tensor_can_be(folder_device):
    Path("m.onnx").write_bytes(model_with_data_everywhere())
    plain = ["größe", "t", "tensors", "g", "nested", "graphs", "function", "default", "context"]
    sparse_ones = [
        f"{owner} {part}"
        for owner in ("attribute", "attributes", "initializer")
        for part in ("values", "indices")
    ]
    touch(*plain, *sparse_ones, "since moved inside")
    folder_device.prepare("m.onnx")
    assert folder_device.files("work") == {"m.onnx", *plain, *sparse_ones}


def test_a_compiled_model_travels_with_the_contexts_that_it_does_not_embed(folder_device, capsys):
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
    touch("first.bin", "npu/second.bin", "embedded", "embedded by default", "not a context")
    folder_device.prepare("m.onnx")
    assert folder_device.files("work") == {"m.onnx", "first.bin", "npu/second.bin"}
    assert "warning" not in capsys.readouterr().err


def test_a_damaged_model_is_left_for_the_run_to_explain(folder_device):
    Path("m.onnx").write_bytes(model_with_data_everywhere()[:100])
    code, _, errors = folder_device.run("m.onnx")
    assert code == 2
    assert "truncated, damaged or not an ONNX model" in errors


def test_a_hugging_face_cache_keeps_its_snapshot_names(folder_device):
    snapshot = save_matmul(Path("snapshot/model.onnx"), external="data/w.bin").parent
    for number, name in enumerate(["model.onnx", "data/w.bin"]):
        blob = (snapshot / name).rename(f"blob{number}")
        (snapshot / name).symlink_to(blob.absolute())
    assert folder_device.run("snapshot/model.onnx --iterations 1")[0] == 0
    above = "/".join(snapshot.resolve().parts[-4:])
    assert folder_device.files(above) == {"model.onnx", "data/w.bin"}


def test_a_model_cannot_make_other_files_travel(folder_device, capsys):
    touch("private", "m/m.onnx")
    locations = ["../private", str(Path("private").absolute()), "a/../../private", "\x1b[2Jgone"]
    Path("m/m.onnx").write_bytes(helper.make_model(graph(*locations, "\0")).SerializeToString())
    folder_device.prepare("m/m.onnx")
    assert folder_device.pushed == ["ort_runner", "m.onnx"]
    warnings = capsys.readouterr().err
    # Two of the three are one file.
    assert warnings.count("outside the model's folder") == 2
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
def test_a_file_that_comes_back_replaces_none_that_the_run_uses(folder_device, words, what):
    save_matmul(Path("m.onnx"), external="w.bin")
    Path("link").symlink_to("m.onnx")
    touch("x.npz")
    with pytest.raises(UsageError, match=f"would overwrite a file of (the )?{what}"):
        folder_device.prepare(words)


@pytest.mark.parametrize(
    ("more", "warns"),
    [
        ("", True),
        ("--compiled-model-path c.onnx", False),
        ("--session-config ep.context_file_path=c.onnx", False),
    ],
)
def test_a_compiled_model_that_would_stay_on_the_device_is_announced(
    folder_device, capsys, more, warns
):
    folder_device.prepare(f"device:m.onnx --session-config ep.context_enable=1 {more}")
    assert ("--compiled-model-path FILE" in capsys.readouterr().err) == warns


def test_links_in_a_folder_are_followed_but_not_in_circles(tmp_path):
    (tmp_path / "in/a").mkdir(parents=True)
    (tmp_path / "in/a/f").write_text("")
    (tmp_path / "in/b").symlink_to("a")
    (tmp_path / "in/a/up").symlink_to("..")
    assert sorted(files_under(tmp_path / "in")) == ["a/f", "b/f"]


def test_a_file_is_read_again_only_while_young_or_after_a_change(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DEVICE_CACHE", str(tmp_path / "cache"))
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


def test_files_that_describe_a_model_travel_in_the_layout_that_they_have(folder_device):
    source = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("src/**/*.[ch]pp"))
    shared = set(re.findall(r'"(\w*config\.json)"', source))
    assert "preprocessor_config.json" in shared
    needed = {*shared, *(f"onnx/{name}" for name in (*shared, "model.onnx.json", "model.json"))}
    needed.add("tokenizer.json")
    touch(*(f"net/{name}" for name in (*needed, "special_tokens_map.json", "README.md")))
    save_matmul(Path("net/onnx/model.onnx"))
    folder_device.prepare("net/onnx/model.onnx")
    assert folder_device.files("net") == {*needed, "onnx/model.onnx"}
