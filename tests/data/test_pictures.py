"""Pictures in the forms that people have, through each way of preparing them."""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

PLAIN = {"pixel_range": "0..255"}
ANY_SIZE = {"x": [1, 3, -1, -1]}
SQUARE = {"x": [-1, 3, 32, 32]}
YOLO = {"author": "Ultralytics", "task": "detect", "imgsz": "[64, 64]"}
HALVES = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}


def noise(path, width=60, height=40):
    pixels = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return pixels


def pixels_of(array):
    return array[0].transpose(1, 2, 0)


def test_every_form_of_a_picture_gives_the_same_pixels(prepare):
    grey = noise("data/0.png")[..., 0]
    plain = Image.fromarray(grey)
    plain.convert("RGB").save("data/0.png")
    plain.save("data/grey.PNG")
    plain.convert("RGBA").save("data/alpha.png")
    plain.convert("LA").save("data/grey-alpha.png")
    plain.convert("P").save("data/palette.png", transparency=bytes(range(256)))
    plain.convert("CMYK").save("data/cmyk.TIFF")
    plain.save("data/ä b.webp", lossless=True)
    Image.fromarray(grey.astype(np.uint16) * 257).save("data/deep.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save("data/deep.pgm")
    cv2.imwrite("data/deep-colour.png", np.dstack([grey.astype(np.uint16) * 257] * 3))
    Image.fromarray(grey.astype(np.float32) / 255).save("data/float.tif")
    exif = Image.Exif()
    exif[0x0112] = 6
    plain.transpose(Image.Transpose.ROTATE_90).save("data/turned.png", exif=exif)
    made = prepare("data", ANY_SIZE, **PLAIN)
    assert len(made.samples) == 12
    for index, sample in enumerate(made.samples):
        assert np.array_equal(made.array(index)[0], [grey] * 3), sample["source"]
        assert (sample["framing"]["width"], sample["framing"]["height"]) == (60, 40)


def test_other_files_are_counted_and_folders_name_classes(prepare):
    for name in ("dog/10.jpg", "dog/9.JPG", "cat/old/1.jpeg", ".thumbs/1.jpg"):
        noise(f"data/{name}")
    for name in ("README.txt", "dog/._9.JPG", "cat/2.HEIC", "labels.csv"):
        Path("data", name).write_text("no picture")
    os.symlink("..", "data/dog/loop")
    made = prepare("data", SQUARE, labels="data/labels.csv", **PLAIN)
    assert made.all("source") == ["data/cat/old/1.jpeg", "data/dog/9.JPG", "data/dog/10.jpg"]
    assert made.all("class") == ["cat", "dog", "dog"]
    assert made.manifest["passed_over"] == 4
    assert "2.HEIC" in made.notes


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["train/a/1.png", "val/b/1.png"], ["a", "b"]),
        (["images/train/1.png", "images/val/1.png"], [None, None]),
        (["a/1.png", "b/1.png", "c.png"], [None, None, None]),
    ],
)
def test_only_folders_that_sort_all_pictures_are_classes(prepare, names, classes):
    for name in names:
        noise(f"data/{name}")
    assert prepare("data", SQUARE, **PLAIN).all("class") == classes


@pytest.mark.parametrize("kept", [0, 10, 700])
def test_a_damaged_picture_is_named(prepare, kept):
    for name in "abc":
        noise(f"data/{name}.jpg")
    os.truncate("data/b.jpg", kept)
    assert "cannot read the picture 'data/b.jpg'" in prepare.error("data", SQUARE, **PLAIN)
    assert os.listdir("cache") == []


def test_a_normalisation_is_never_guessed(prepare):
    noise("data/a.png")
    assert "--mean" in prepare.error("data", SQUARE)
    assert "--mean" in prepare.error("data", SQUARE, resize="crop")
    # YOLOv5's classifiers have the metadata of its detectors, and other pixels.
    assert "--mean" in prepare.error("data", SQUARE, {"y": [1, 9]}, metadata={"stride": "32"})
    assert "--pixel-range 0..255" in prepare.error("data", SQUARE, mean=[124], std=[58])
    assert "--std has a 0" in prepare.error("data", SQUARE, mean=[0], std=[0])
    assert "has 2 numbers" in prepare.error("data", SQUARE, mean=[0, 0])


def test_the_flags_and_the_inputs_layout(prepare):
    pixels = noise("data/a.png")
    mean, std = [0.1, 0.2, 0.3], [0.5, 0.6, 0.7]
    made = prepare("data", {"x": [4, -1, -1, 3]}, mean=mean, std=std, channels="bgr")
    assert np.allclose(made.array(), [(pixels[..., ::-1] / 255 - mean) / std], atol=1e-6)
    assert "BGR in 0..1, less 0.1, 0.2, 0.3, over 0.5, 0.6, 0.7" in made.how
    whole = prepare("data", {"x": ("uint8", [1, 40, 60, 3])}).array()
    assert whole.dtype == np.uint8
    assert np.array_equal(whole, [pixels])
    grey = np.asarray(Image.fromarray(pixels).convert("L"))
    assert np.array_equal(prepare("data", {"x": [-1, 40, 60]}, **PLAIN).array(), [grey])
    assert prepare("data", {"x": [1, 1, 20, -1]}, **PLAIN).array().shape == (1, 1, 20, 30)


def test_ultralytics_letterbox(prepare):
    pixels = noise("data/a.png", 100, 51)
    made = prepare("data", ANY_SIZE, metadata=YOLO)
    expected = np.full((64, 64, 3), 114, np.float32)
    expected[15:48] = cv2.resize(pixels, (64, 33))
    assert np.array_equal(pixels_of(made.array()), expected / 255)
    assert list(made.samples[0]["framing"].values()) == [100, 51, 0.64, 33 / 51, 0, 15]
    with Image.open(made.folder / made.samples[0]["picture"]) as small:
        assert small.size == (64, 64)
        assert np.allclose(np.asarray(small)[:8], 114, atol=10)


def test_the_crops_of_ultralytics_classifiers_and_of_timm(prepare):
    picture = Image.fromarray(noise("data/a.png", 100, 51))
    made = prepare("data", SQUARE, metadata={**YOLO, "task": "classify"})
    expected = picture.resize((62, 32), Image.Resampling.BILINEAR).crop((15, 0, 47, 32))
    assert np.allclose(pixels_of(made.array()) * 255, expected, atol=1e-4)
    settings = {"input_size": [3, 32, 32], "crop_pct": 0.8, "interpolation": "bicubic"}
    prepare.describe("config.json", pretrained_cfg={**settings, "mean": [0.5], "std": [0.25]})
    expected = picture.resize((78, 40), Image.Resampling.BICUBIC).crop((23, 4, 55, 36))
    assert np.allclose((pixels_of(prepare("data", ANY_SIZE).array()) + 2) * 63.75, expected)


@pytest.mark.parametrize(
    ("name", "config", "placed"),
    [
        ("ViT", {"size": 48}, lambda w, h: (48, 48, 0, 0)),
        (
            "Detr",
            {"size": {"max_height": 80, "max_width": 80}, "pad_size": {"height": 80, "width": 96}},
            lambda w, h: (w * 80 // max(w, h), h * 80 // max(w, h), 0, 0),
        ),
        (
            "ConvNext",
            {"size": 224, "crop_pct": 0.875},
            lambda w, h: (
                (x := w * 256 // min(w, h)),
                (y := h * 256 // min(w, h)),
                -((x - 224) // 2),
                -((y - 224) // 2),
            ),
        ),
    ],
)
def test_the_models_own_processor_with_its_geometry_measured(prepare, name, config, placed):
    import transformers

    sizes = [(500, 375), (333, 500), (97, 61), (40, 80)]
    pictures = [noise(f"data/{index}.png", *size) for index, size in enumerate(sizes)]
    prepare.describe(image_processor_type=f"{name}ImageProcessor", **HALVES, **config)
    made = prepare("data", ANY_SIZE, model="model/onnx/model.onnx")
    own = transformers.AutoImageProcessor.from_pretrained("model")
    assert f"{name}ImageProcessor of transformers" in made.how
    for index, pixels in enumerate(pictures):
        assert np.array_equal(made.array(index), own(Image.fromarray(pixels)).pixel_values)
        width, height, scale_x, scale_y, *offset = made.samples[index]["framing"].values()
        assert (width * scale_x, height * scale_y, *offset) == pytest.approx(placed(width, height))


@pytest.mark.parametrize("name", ["ViT", "Detr", "ConvNext", "Bit", "MobileViT"])
def test_a_processor_takes_the_size_that_the_model_fixes(prepare, name):
    noise("data/a.png")
    prepare.describe(image_processor_type=f"{name}ImageProcessor")
    made = prepare("data", {**SQUARE, "pixel_mask": ("int64", [1, 8, 8])})
    assert made.arrays()["x"].shape == (1, 3, 32, 32)
    assert np.array_equal(made.arrays()["pixel_mask"], np.ones((1, 8, 8)))
    assert "set to 32x32" in made.notes


def test_flags_change_a_processor(prepare):
    pixels = noise("data/a.png", 32, 32)
    noise("data/b.png", 32, 16)
    prepare.describe(image_processor_type="ViTImageProcessor", size=32, resample=2, **HALVES)
    made = prepare("data", SQUARE, mean=[0, 0.1, 0.2], channels="bgr")
    expected = (pixels[..., ::-1] / 255 - [0, 0.1, 0.2]) * 2
    assert np.allclose(pixels_of(made.array()), expected, atol=1e-6)
    plain = prepare("data", SQUARE, pixel_range="0..1")
    assert np.allclose(pixels_of(plain.array()), pixels / 255, atol=1e-6)
    boxed = prepare("data", ANY_SIZE, resize="letterbox")
    assert np.allclose(pixels_of(boxed.array()), pixels / 127.5 - 1, atol=1e-6)
    assert boxed.samples[1]["framing"]["offset_y"] == 8


def test_a_repositorys_own_code_never_runs(prepare):
    noise("data/a.png")
    Path("model/mine.py").write_text("open('ran', 'w')")
    prepare.describe("config.json", model_type="vit")
    prepare.describe(auto_map={"AutoImageProcessor": "mine.Mine"})
    assert "never run" in prepare.error("data", SQUARE)
    assert not Path("ran").exists()


def test_masks_follow_their_pictures(prepare):
    classes = np.kron(np.arange(8, dtype=np.uint8).reshape(2, 4), np.ones((32, 32), np.uint8))
    noise("data/a.jpg", 128, 64)
    os.mkdir("data/masks")
    mask = Image.fromarray(classes).convert("P")
    mask.putpalette(bytes(range(255, 0, -1)))
    mask.save("data/masks/a_mask.png")
    made = prepare("data", ANY_SIZE, metadata=YOLO, labels="data/masks")
    assert made.all("source") == ["data/a.jpg"]
    assert np.array_equal(
        made.mask()[0], np.pad(classes[::2, ::2], [(16, 16), (0, 0)], constant_values=255)
    )

    Image.fromarray(classes).save("data/masks/a_mask.png")
    prepare.describe(image_processor_type="SegformerImageProcessor", size=8, do_reduce_labels=True)
    reduced = prepare("data", ANY_SIZE, labels="data/masks").mask()
    assert reduced[0, 0].tolist() == [255, 255, 0, 0, 1, 1, 2, 2]


def test_masks_beside_the_pictures_are_no_samples(prepare):
    for name in ("images/a.jpg", "images/a_mask.png", "masks/a.png", "masks_v2/a.png", "GT/a.png"):
        noise(f"data/{name}")
    assert prepare("data", ANY_SIZE, **PLAIN).all("source") == ["data/images/a.jpg"]
    noise("data/overlays/a.png")
    assert "both get" in prepare.error("data", ANY_SIZE, labels="data/masks", **PLAIN)


def test_white_in_a_black_and_white_mask_is_the_object(prepare):
    noise("data/a.png", 4, 1)
    os.mkdir("masks")
    Image.fromarray(np.uint8([[0, 200, 255, 255]])).convert("RGB").save("masks/a.png")
    made = prepare("data", ANY_SIZE, labels="masks", **PLAIN)
    assert made.mask().tolist() == [[[0, 1, 1, 1]]]
    assert "white is class 1" in made.how


@pytest.mark.parametrize(
    ("name", "mode", "size", "cause"),
    [
        ("b.png", "L", (60, 40), "no mask for 'data/a.png'"),
        ("a.png", "L", (40, 60), "is 40x60"),
        ("a.jpg", "L", (60, 40), "is a JPEG"),
        ("a.png", "RGB", (60, 40), "has colours"),
    ],
)
def test_a_mask_that_cannot_be_right_is_refused(prepare, name, mode, size, cause):
    noise("data/a.png")
    os.mkdir("masks")
    Image.new(mode, size, "red").save(f"masks/{name}")
    assert cause in prepare.error("data", SQUARE, labels="masks", **PLAIN)


@pytest.mark.parametrize("parameter", ["picture", "path"])
def test_a_function_of_the_users_with_its_geometry_measured(prepare, parameter):
    pixels = noise("data/a.png")
    opened = "Image.open(path)" if parameter == "path" else "picture"
    Path("mine.py").write_text(
        "import numpy as np\nfrom PIL import Image\n"
        f"def ready({parameter}):\n"
        f"    pixels = np.asarray({opened}.crop((10, 4, 42, 36)))\n"
        "    return pixels[..., ::-1].transpose(2, 0, 1) - 9.0\n"
    )
    made = prepare("data", SQUARE, preprocess="mine.py")
    assert np.array_equal(pixels_of(made.array()), pixels[4:36, 10:42, ::-1] - 9.0)
    assert list(made.samples[0]["framing"].values()) == [60, 40, 1, 1, -10, -4]


@pytest.mark.parametrize("change", ["x[..., ::-1]", "x - x.mean()", "x[:, ::-1]"])
def test_a_geometry_that_cannot_be_measured_is_not_made_up(prepare, change):
    noise("data/a.png", 32, 32)
    Path("mine.py").write_text(
        "import numpy as np\ndef preprocess(picture):\n"
        f"    x = np.float32(picture).transpose(2, 0, 1)\n    return {change}\n"
    )
    assert prepare("data", ANY_SIZE, preprocess="mine.py").all("framing") == [None]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def preprocess(p):\n    return 1 / 0", "on 'data/a.png': ZeroDivisionError in line 2"),
        ("import absent_module", "cannot load 'mine.py': ModuleNotFoundError in line 1"),
        ("def a(p): pass\ndef b(p): pass", "no function 'preprocess', only 'a', 'b'"),
        ("def preprocess(p): pass", "returned no array"),
        ("def preprocess(p): return {'y': 1}", "returned 'y', and the model takes 'x'"),
        ("def preprocess(p): return p", "[40, 60, 3], which does not suit 'x'"),
        ("def preprocess(p): return [float('nan')]", "NaN"),
    ],
)
def test_a_faulty_function_is_explained(prepare, source, cause):
    noise("data/a.png")
    Path("mine.py").write_text(source)
    assert cause in prepare.error("data", SQUARE, preprocess="mine.py")


def test_data_of_the_wrong_kind_is_refused(prepare):
    assert "holds no pictures, sound or text" in prepare.error("data", SQUARE)
    noise("data/a.png")
    assert "has no input for that" in prepare.error("data", {"input_ids": ("int64", [1, -1])})
