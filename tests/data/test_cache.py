"""Data is prepared once, and again whenever anything that matters has changed."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from ort_data import cache

INPUTS = {"x": [1, 3, 8, 8]}
PLAIN = {"pixel_range": "0..255"}
SERVE = """
import json, sys
sys.modules.update(dict.fromkeys(sys.argv[2:]))
import ort_data
print(json.dumps(ort_data.serve(json.loads(sys.argv[1]))))
"""


def paint(count=1, level=9):
    for index in range(count):
        Image.new("L", (8, 8), level).save(f"data/{index}.bmp")


def start(request, *absent):
    """In a process of its own, which cannot import those modules."""
    paths = {**os.environ, "PYTHONPATH": str(Path(cache.__file__).parents[1])}
    command = [sys.executable, "-c", SERVE, json.dumps(request), *absent]
    return subprocess.Popen(command, env=paths, stdout=subprocess.PIPE)


def reply_of(process):
    return json.loads(process.communicate()[0])


def test_a_second_run_imports_no_library(prepare):
    paint()
    request = prepare.request("data", INPUTS, **PLAIN)
    missing = reply_of(start(request, "PIL"))
    assert missing["cause"] == "library"
    assert "pip install '.[data]'" in missing["error"]
    first = prepare("data", INPUTS, **PLAIN).folder
    assert reply_of(start(request, "PIL", "numpy", "transformers")) == {"folder": str(first)}
    assert prepare("data", INPUTS, model="model/int8.onnx", **PLAIN).folder == first


def test_each_change_is_seen(prepare):
    def value(**flags):
        return prepare("data", INPUTS, **flags).array().max()

    paint()
    assert (value(**PLAIN), value(mean=[4], **PLAIN)) == (9, 5)
    written = os.stat("data/0.bmp")
    time.sleep(0.02)
    paint(level=7)
    os.utime("data/0.bmp", ns=(written.st_atime_ns, written.st_mtime_ns))
    assert value(**PLAIN) == 7
    for factor in (2, 3):
        Path("mine.py").write_text(
            f"import numpy\ndef preprocess(picture): return numpy.float32(picture).T * {factor}"
        )
        assert value(preprocess="mine.py") == 7 * factor
        config = {"size": 8, "rescale_factor": factor, "do_normalize": False}
        prepare.describe(image_processor_type="ViTImageProcessor", **config)
        assert value() == 7 * factor


def test_runs_at_once_share_one_entry(prepare):
    paint(40)
    runs = [start(prepare.request("data", INPUTS, **PLAIN)) for _ in range(3)]
    (folder,) = {reply_of(run)["folder"] for run in runs}
    assert os.listdir("cache") == [Path(folder).name]
    assert len(list(Path(folder).glob("*.npz"))) == 40


def test_an_entry_that_lost_a_file_is_made_again(prepare):
    paint()
    (prepare("data", INPUTS, **PLAIN).folder / "0.npz").unlink()
    assert prepare("data", INPUTS, **PLAIN).array().max() == 9


def test_the_cache_is_bounded_and_spares_what_is_in_use(prepare, monkeypatch):
    paint()
    old, used = (prepare("data", INPUTS, mean=[mean]).folder for mean in (0.1, 0.2))
    killed, foreign = Path("cache", f"partial-x-{old.name}"), Path("cache/mine")
    killed.mkdir()
    foreign.mkdir()
    for folder in (old, used, killed, foreign):
        os.utime(folder, (0, 0))
    prepare("data", INPUTS, mean=[0.3])
    assert (old.exists(), killed.exists()) == (True, False)
    prepare("data", INPUTS, mean=[0.2])
    monkeypatch.setattr(cache, "MOST_BYTES", 1)
    prepare("data", INPUTS, mean=[0.4])
    assert (old.exists(), used.exists(), foreign.exists()) == (False, True, True)


def test_a_cache_that_cannot_be_written_is_explained(prepare):
    paint()
    Path("cache").touch()
    assert "ORT_DATA_CACHE" in reply_of(start(prepare.request("data", INPUTS, **PLAIN)))["error"]


@pytest.mark.parametrize("limit", [{"most": 3}, {"most_bytes": 3 * 768 + 100}])
def test_a_few_samples_are_spread_over_all(prepare, limit):
    paint(9)
    made = prepare("data", INPUTS, **PLAIN, **limit)
    assert made.all("source") == ["data/0.bmp", "data/3.bmp", "data/6.bmp"]
    assert made.manifest["found"] == 9
