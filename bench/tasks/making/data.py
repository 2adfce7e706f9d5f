"""All the data, as users have it: pictures, sound, text and label files."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path

from bench.harness import ROOT, made_once
from bench.tasks.making import pictures, sentences, shapes, sound
from bench.tasks.subjects import DATA, FOLDER


def unpack_debian_packages(tree: Path) -> None:
    sys.path.insert(0, str(ROOT / "tools"))
    from devtool.apt import unpack_packages

    unpack_packages(tree, ["opencv-doc", "pocketsphinx-testdata"])


def make_data() -> None:
    DATA.mkdir(parents=True, exist_ok=True)
    if not (DATA / "prompts.txt").exists():
        sentences.save_all(DATA)
    made_once(DATA / "shapes", shapes.with_boxes)
    made_once(DATA / "specks", shapes.with_masks)
    made_once(DATA / "pages", pictures.pages)
    made_once(DATA / "lines", pictures.lines)
    packages = made_once(FOLDER / "packages", unpack_debian_packages)
    for make in (
        sound.speech,
        sound.spectra,
        pictures.faces,
        pictures.photographs,
        pictures.street,
    ):
        made_once(DATA / make.__name__, partial(make, packages=packages))
