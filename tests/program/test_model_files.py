"""Models as people really have them: awkward names, external data, and files that are no model."""

import io
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.program import models

EXTERNAL = {"save_as_external_data": True, "size_threshold": 0}


def torch_checkpoint():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({}, 2))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (torch_checkpoint(), "PyTorch"),
        (pickle.dumps({}, 2), "PyTorch"),
        (b"\x1c\0\0\0TFL3" + bytes(40), "TFLite"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"\0\0\0\0ORTM\xff\xff", "damaged"),
    ],
    ids=["empty", "lfs", "torch-zip", "torch-pickle", "tflite", "html", "ort"],
)
def test_a_file_that_is_no_model_is_named_for_what_it_is(runner, contents, cause):
    Path("model.onnx").write_bytes(contents)
    result = runner("model.onnx", code=2)
    assert cause in result.err
    assert result.out == ""


def test_missing_truncated_or_a_folder(runner):
    assert "No such file" in runner("absent.onnx", code=2).err
    assert "holds no .onnx" in runner(".", code=2).err
    model = models.matmul()
    model.write_bytes(model.read_bytes()[:5000])
    assert "truncated" in runner(model, code=2).err


@pytest.mark.parametrize("version", [{"opset": 99}, {"ir": 99}])
def test_a_model_that_is_too_new(runner, each_runtime, version):
    result = runner(models.relu(**version), *each_runtime, code=1)
    assert "too new" in result.err
    assert "--ort-dylib" in result.err
    assert result.report["error"]["phase"] == "load"


def test_an_input_that_is_declared_twice_does_not_crash_the_tool(runner):
    inputs = [models.value("i", [2], TensorProto.INT64)] * 2
    table = [models.weight("table", np.ones(3, np.float32))]
    nodes = [models.node("Gather", ["table", "i"], ["y"])]
    model = models.save(nodes, inputs, [models.value("y", [2])], table)
    assert runner(model, code=1).report["error"]["phase"] == "load"


def test_awkward_paths_and_names(runner):
    name, axis = 'in/put "é" = 模型\x1b[2J', "ba tch=é"
    inputs = models.value(name, [axis, 2]), models.value("y'z", [None])
    model = models.identity(*inputs, path='a b/it\'s "模型" $(x).onnx')
    result = runner(model, "--dim", f"{axis}=3", "--shape", "y'z=5")
    assert [(i["name"], i["shape"]) for i in result.report["inputs"]] == [
        (name, [3, 2]),
        ("y'z", [5]),
    ]
    assert result.saved[0].name.startswith('it\'s "模型" $(x)-')
    assert "\x1b" not in result.out + runner(model, "--list-io").out


def test_a_path_that_is_not_utf8_or_has_the_wrong_extension(runner):
    for path in ("caf\udce9.onnx", "model.ort", "model"):
        Path(path).write_bytes(models.relu().read_bytes())
        assert runner(path).report["status"] == "ok"


def test_weights_listed_as_inputs_are_not_generated(runner):
    inputs = [models.value("x", [2]), models.value("w", [2])]
    weights = [models.weight("w", np.ones(2, np.float32))]
    nodes = [models.node("Add", ["x", "w"], ["y"])]
    model = models.save(nodes, inputs, [models.value("y", [2])], weights, opset=9, ir=3)
    assert [i["name"] for i in runner(model).report["inputs"]] == ["x"]


def test_external_data_in_a_subfolder_and_a_subgraph(runner, each_runtime):
    def branch(name):
        nodes = [models.node("Add", ["x", name], [f"{name}_sum"])]
        weights = [models.weight(name, np.ones(512, np.float32))]
        return helper.make_graph(nodes, name, [], [models.value(f"{name}_sum", [512])], weights)

    Path("net/data").mkdir(parents=True)
    nodes = [models.node("If", ["c"], ["y"], then_branch=branch("a"), else_branch=branch("b"))]
    inputs = [models.value("c", [], TensorProto.BOOL), models.value("x", [512])]
    outputs = [models.value("y", [512])]
    model = models.save(
        nodes, inputs, outputs, path="net/m.onnx", location="data/w.bin", **EXTERNAL
    )
    (data,) = runner(model, *each_runtime).report["model"]["external_data"]
    assert (data["path"], data["size_bytes"]) == (str(runner.folder / "net/data/w.bin"), 4096)

    Path("net/data/w.bin").unlink()
    assert "net/data/w.bin" in runner(model, code=2).err
    assert "x: shape=[512]" in runner(model, "--list-io").out


def test_external_data_behind_links(runner):
    models.matmul(path="blobs/m.onnx", location="w.bin", **EXTERNAL)
    Path("alone.onnx").symlink_to("blobs/m.onnx")
    assert runner("alone.onnx").report["status"] == "ok"

    # As in a Hugging Face cache: every file is a link to a blob with another name.
    Path("snapshot").mkdir()
    for name, blob in (("m.onnx", "1f"), ("w.bin", "2e")):
        Path("blobs", name).rename(f"blobs/{blob}")
        Path("snapshot", name).symlink_to(f"../blobs/{blob}")
    assert runner("snapshot/m.onnx").report["status"] == "ok"


def test_tract_reads_a_hubs_cache(runner):
    model = models.matmul(path="made/model.onnx", location="w.bin", **EXTERNAL)
    snapshot, blobs = Path("models--org--net/snapshots/9f/onnx"), Path("models--org--net/blobs")
    for folder in (snapshot, blobs, Path("tmp")):
        folder.mkdir(parents=True)
    for name, blob in ((model.name, "1f"), ("w.bin", "2e")):
        model.with_name(name).rename(blobs / blob)
        (snapshot / name).symlink_to(f"../../../blobs/{blob}")
    runner.environment["TMPDIR"] = str(runner.folder / "tmp")
    flags = ("--engine", "tract", "--fill", "ones", "--save-outputs", "y.npz")
    assert runner(snapshot / model.name, *flags).saved[0].name.startswith("net-")
    assert np.load("y.npz")["y"].tolist() == [list(range(96, 32, -1))]
    assert list(Path("tmp").iterdir()) == []

    # Only the cache's own files are followed.
    (blobs / "2e").rename("elsewhere")
    (blobs / "2e").symlink_to("../../elsewhere")
    assert "cp -rL" in runner(snapshot / model.name, *flags, code=1).err


@pytest.mark.parametrize("saved", ["out/o.onnx", "out/o.ort", "net/o.onnx"])
def test_an_optimised_model_needs_none_of_its_sources_files(runner, saved):
    model = models.matmul(path="net/m.onnx", location="o.onnx.data", **EXTERNAL)
    Path("out").mkdir()
    source = Path("net/o.onnx.data")
    before = source.stat().st_ino
    runner(model, "--optimized-model-path", saved, "--iterations", 1)
    assert source.stat().st_ino == before
    source.unlink()
    runner(saved, "--fill", "ones", "--save-outputs", "y.npz", "--iterations", 1)
    assert np.load("y.npz")["y"].tolist() == [list(range(96, 32, -1))]


def test_an_old_runtime_writes_no_optimised_model_that_lacks_its_weights(runner, oldest_runtime):
    model = models.matmul(path="net/m.onnx", location="w.bin", **EXTERNAL)
    flags = (model, "--ort-dylib", oldest_runtime, "--iterations", 1, "--optimized-model-path")
    assert "in that model's folder" in runner(*flags, "o.onnx", code=1).err
    assert not Path("o.onnx").exists()
    runner(*flags, "net/o.onnx")
    assert runner("net/o.onnx", "--iterations", 1).report["status"] == "ok"
