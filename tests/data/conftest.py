"""Calls the helper as the program does, with a cache of the test's own."""

import json
from pathlib import Path

import numpy as np
import pytest

import ort_data


class Prepared:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.manifest = json.loads((self.folder / "manifest.json").read_bytes())
        self.samples = self.manifest["samples"]
        self.how = self.manifest["how"]
        self.notes = " ".join(self.manifest["notes"])

    def all(self, field):
        return [sample[field] for sample in self.samples]

    def arrays(self, index=0):
        with np.load(self.folder / self.samples[index]["file"]) as archive:
            return dict(archive)

    def array(self, index=0):
        (only,) = self.arrays(index).values()
        return only

    def mask(self, index=0):
        return np.load(self.folder / self.samples[index]["mask"])


class Helper:
    """`inputs` maps a name to a shape, or to a type and a shape."""

    def request(self, data, inputs, outputs=None, model="model/model.onnx", **options):
        fields = {
            key: options.pop(key, None)
            for key in ("labels", "metadata", "use", "most", "most_bytes")
        }
        typed = {
            name: given if isinstance(given, tuple) else ("float32", given)
            for name, given in inputs.items()
        }
        return {
            "action": "prepare",
            "data": data if isinstance(data, list) else [data],
            "model": model,
            "inputs": [{"name": n, "type": t, "shape": s} for n, (t, s) in typed.items()],
            "outputs": [{"name": name, "shape": shape} for name, shape in (outputs or {}).items()],
            "flags": options,
            **fields,
        }

    def __call__(self, *arguments, **options):
        reply = ort_data.serve(self.request(*arguments, **options))
        assert "error" not in reply, reply["error"]
        return Prepared(reply["folder"])

    def error(self, *arguments, **options):
        reply = ort_data.serve(self.request(*arguments, **options))
        assert reply.get("cause") == "input", reply
        return reply["error"]

    def describe(self, name="preprocessor_config.json", **config):
        Path("model", name).write_text(json.dumps(config))


@pytest.fixture
def prepare(tmp_path, monkeypatch):
    """The test runs in a folder that has the empty folders `data` and `model`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ORT_DATA_CACHE", str(tmp_path / "cache"))
    for name in ("data", "model"):
        (tmp_path / name).mkdir()
    return Helper()
