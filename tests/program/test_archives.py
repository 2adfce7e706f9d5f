"""--inputs, with archives as numpy and zip tools write them."""

import importlib
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from onnx import TensorProto

from tests.program import models
from tests.program.runner import ROOT

ARRAYS = {
    "in/image é": np.arange(24, dtype=np.float32).reshape(2, 3, 4),
    "count": np.array(7, np.int64),
}


@pytest.fixture
def feed(runner):
    model = models.identity(
        models.value("in/image é", ["n", 3, 4]), models.value("count", [], TensorProto.INT64)
    )
    return lambda *flags, code=0: runner(model, "--inputs", "in.npz", *flags, code=code)


def npy(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version)
    return buffer.getvalue()


def zip_of(entries, method=zipfile.ZIP_STORED, file="in.npz"):
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)


def entries(prefix="", version=None):
    return {f"{prefix}{name}.npy": npy(array, version) for name, array in ARRAYS.items()}


def converted(convert):
    np.savez("in.npz", **{name: convert(array) for name, array in ARRAYS.items()})


def zip64():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 1)
        np.savez_compressed("in.npz", **ARRAYS)


def streamed():
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    pipe = Pipe()
    zip_of(entries(), zipfile.ZIP_DEFLATED, pipe)
    Path("in.npz").write_bytes(pipe.getvalue())


def zipped_in_finder():
    clutter = {
        "my inputs/": b"",
        "my inputs/.DS_Store": b"x",
        "__MACOSX/my inputs/._count.npy": b"x",
    }
    zip_of(clutter | entries("my inputs/"), zipfile.ZIP_DEFLATED)


WAYS_TO_SAVE = {
    "compressed": lambda: np.savez_compressed("in.npz", **ARRAYS),
    "zip64": zip64,
    "streamed": streamed,
    "fortran": lambda: converted(lambda a: a.copy(order="F")),
    "big-endian": lambda: converted(lambda a: a.astype(a.dtype.newbyteorder(">"))),
    "header-2": lambda: zip_of(entries(version=(2, 0))),
    "header-3": lambda: zip_of(entries(version=(3, 0))),
    "finder": zipped_in_finder,
    "backslashes": lambda: zip_of(entries("inputs\\")),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_every_way_of_saving_gives_the_same_inputs(feed, way):
    np.savez("in.npz", **ARRAYS)
    plain = feed()
    assert "read from file" in plain.out
    assert [(i["source"], i["shape"]) for i in plain.report["inputs"]] == [
        ("file", [2, 3, 4]),
        ("file", []),
    ]
    WAYS_TO_SAVE[way]()
    assert feed().report["inputs"] == plain.report["inputs"]


@pytest.mark.parametrize(
    ("change", "both_sides"),
    [
        ({"count": None, "cuont": 1}, ("no array for the input count;", "it holds cuont,")),
        ({"count": np.float32(7)}, ("int64 in the model", "float32 in 'in.npz'")),
        ({"count": np.array([7])}, ("[] in the model", "[1] in 'in.npz'")),
        ({"in/image é": np.ones((2, 4, 3), np.float32)}, ("[n, 3, 4]", "[2, 4, 3]")),
        ({"count": np.array({}, object)}, ("pickled", "astype(str)")),
    ],
)
def test_a_mismatch_is_an_error_that_shows_both_sides(feed, change, both_sides):
    np.savez("in.npz", **{k: v for k, v in (ARRAYS | change).items() if v is not None})
    result = feed(code=2)
    assert all(side in result.err for side in both_sides), result.err
    assert result.out == ""


def test_arrays_that_no_input_takes_are_named_and_passed_over(feed):
    np.savez("in.npz", **ARRAYS)
    plain = feed()
    np.savez("in.npz", **ARRAYS, labels=[1, 2], notes=np.array({}, object))
    result = feed()
    assert result.report["inputs"] == plain.report["inputs"]
    assert "not used: labels, notes." in result.warnings["unused_arrays"]


def test_a_flag_that_contradicts_the_file(feed):
    np.savez("in.npz", **ARRAYS)
    assert "n is 2" in feed("--dim", "n=5", code=2).err
    assert "unused_flag" in feed("--fill", "ones").warnings


def test_damaged_archives(feed):
    path = Path("in.npz")
    np.savez(path, **ARRAYS)
    whole = path.read_bytes()
    path.write_bytes(whole[:-30])
    assert "truncated" in feed(code=2).err
    path.write_bytes(whole.replace(np.float32(23).tobytes(), np.float32(24).tobytes()))
    assert "checksum" in feed(code=2).err
    path.write_bytes(npy(ARRAYS["count"]))
    assert "one .npy array" in feed(code=2).err
    zip_of(entries(), zipfile.ZIP_BZIP2)
    assert "bzip2" in feed(code=2).err


def test_the_files_values_reach_the_model(runner):
    example = ROOT / "examples/token_classifier"
    report = runner(example / "token_classifier.onnx", "--inputs", example / "inputs.npz").report
    assert report["outputs"][0]["shape"] == [400, 64]


@pytest.mark.parametrize("name", ["large_reduce", "lstm", "token_classifier"])
def test_examples_are_what_their_generators_write(tmp_path, name):
    importlib.import_module(f"examples.{name}.generate").write(tmp_path)
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert f"{name}.onnx" in written
    assert written == {file: (ROOT / "examples" / name / file).read_bytes() for file in written}
