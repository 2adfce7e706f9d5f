"""The HTML page, in headless Chromium."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from tests.program import models
from tests.program.accuracy import classifiers, detectors
from tests.program.history.saved import save_series
from tests.program.hostile import MARKUP, hostile_model

LUMINANCE = """(selector, property) => {
    const [r, g, b] = getComputedStyle(document.querySelector(selector))[property].match(/\\d+/g);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}"""


@pytest.fixture(scope="module")
def browser():
    if "ORT_RUNNER_TEST_BROWSER" not in os.environ:
        pytest.skip("there is no chromium on PATH, and ./dev test unpacks one only on Debian")
    with sync_playwright() as playwright:
        program = os.environ["ORT_RUNNER_TEST_BROWSER"]
        launched = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield launched
        launched.close()


@pytest.fixture
def view(browser):
    """Opens a page at a phone's width, and checks what must hold for every page."""

    def open_(html, scheme="light"):
        Path("page.html").write_text(html)
        address = Path("page.html").absolute().as_uri()
        page = browser.new_page(viewport={"width": 360, "height": 740}, color_scheme=scheme)
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(address)
        assert [event for event in events if not event.startswith("data:image/")] == [address]
        assert page.locator("script, :not(.shot) > img, a, iframe").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        overflows = "tables => tables.map(table => table.scrollWidth - table.clientWidth)"
        assert set(page.locator(".wide").evaluate_all(overflows)) == {0}
        for chart in page.locator("figure:has(.plot, .bar)").all():
            titles = chart.locator(".axis").all_text_contents()
            assert titles
            assert all(titles)
            assert chart.locator(".legend").inner_text()
        assert len(html.encode()) < 2_000_000
        return page

    return open_


def positions(page, *titles):
    headings = page.locator("h2").all_text_contents()
    return [next(i for i, text in enumerate(headings) if text.startswith(t)) for t in titles]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_run(runner, view, scheme):
    flags = "--profile", "--default-dim", 2, "--output-format", "html"
    page = view(runner(hostile_model(), *flags).out, scheme)
    assert positions(page, "verdict", "latency", "distribution", "memory", "operators") == [
        0,
        1,
        2,
        3,
        4,
    ]
    assert "Left at the default size" in page.locator("section").first.inner_text()
    assert MARKUP in page.inner_text("body")
    assert page.title() == "=<b>&.onnx"
    paper = page.evaluate(f"({LUMINANCE})('section', 'backgroundColor')")
    ink = page.evaluate(f"({LUMINANCE})('section', 'color')")
    assert (paper - ink) * (1 if scheme == "light" else -1) > 150
    for mark in ("path.line", "path.columns"):
        assert page.locator(mark).bounding_box()["width"] > 150


def test_a_comparison(runner, view):
    model = models.identity(models.value("x", ["<n>", 1024]))
    flags = ("--vary", "dim:<n>=1,64,4096", "--repeat", 4, "--profile", "--threads", 1)
    result = runner("compare", model, *flags, "--output-format", "html")
    page = view(result.out)
    assert result.report["conclusion"] in page.locator("section").first.inner_text()
    ratios = page.locator("figure").first
    assert ratios.locator(".bar").count() == 3
    baseline = ratios.locator("u").last.bounding_box()["x"]
    assert ratios.locator("b").last.bounding_box()["x"] > baseline + 50
    order = positions(
        page, "growth with <n>", "latency over time", "distribution", "memory", "operators"
    )
    assert order == sorted(order)
    assert page.locator("path.points").count() == 2


def test_a_million_samples_keep_their_outliers(runner, view):
    report = runner(models.relu()).report
    samples = np.random.default_rng(0).uniform(1, 1.05, 1_000_000).round(4)
    samples[[1000, 250_000, 250_001, 999_999]] = 3, 40, 40, 900
    report["latency"] |= {
        "samples_ms": samples.tolist(),
        "sample_count": len(samples),
        "p50_ms": 1.0,
    }
    report["processes"] = []
    Path("large.json").write_text(json.dumps(report))
    page = view(runner("show", "large.json", "--output-format", "html").out)
    dots = page.locator("path.outliers").get_attribute("d").replace("h0", "").split("M")[1:]
    xs, ys = np.array([dot.split() for dot in dots], float).T
    assert xs == pytest.approx([1, 250, 250, 1000], abs=2)
    assert ys[0] > ys[1] == ys[2] > ys[3]
    assert "The slowest took 900.0 ms" in page.inner_text("body")


def test_accuracy(runner, view):
    flags = (*classifiers.archive(), "--labels", "labels", "--output-format", "html")
    page = view(runner("accuracy", *classifiers.pair(), *flags).out)
    plot = page.locator(".plot")
    assert plot.locator("text").all_text_contents()[-2:] == list(classifiers.PAIR)
    assert plot.locator(".points").get_attribute("d").count("M") == 2
    order = positions(page, "verdict", "cost and accuracy", "outputs", "worst samples", "data")
    assert order == sorted(order)


def test_a_detectors_worst_pictures_have_both_models_boxes(runner, view):
    pair = detectors.detector("model.onnx"), detectors.detector("blind.onnx", gains=(1, 0, 1))
    result = runner("accuracy", *pair, *detectors.scene(), "--output-format", "html")
    shot = view(result.out).locator(".shot").first
    assert shot.locator("img").evaluate("picture => picture.naturalWidth") == detectors.SIDE
    assert (shot.locator(".first").count(), shot.locator(".second").count()) == (6, 4)
    assert detectors.NAMES[2] in shot.inner_text()
    box = result.report["cases"][1]["worst_samples"][0]["boxes"][0]
    frame, drawn = shot.bounding_box(), shot.locator(".second").first.bounding_box()
    scale = detectors.SIDE / frame["width"]
    corner = [(drawn[axis] - frame[axis]) * scale for axis in "xy"]
    assert corner == pytest.approx([box["left"], box["top"]], abs=0.5)


def test_a_history(runner, view):
    def on(device):
        return lambda report, day: report["tags"].update(device=device, note=MARKUP)

    save_series([10] * 8 + [12] * 8, on("phone"), "old/phone")
    save_series([5] * 16, on("board"), "old/board")
    page = view(runner("history", "old", "--output-format", "html").out)
    times = page.locator("figure").first
    assert times.locator(".legend span").all_text_contents() == ["board", "phone"]
    colours = "lines => lines.map(line => getComputedStyle(line).stroke)"
    assert len(set(times.locator("path.line").evaluate_all(colours))) == 2
    assert times.locator("path.band").count() == 2
    dots = times.locator('circle[data-series="1"]')
    assert "commit=c8" in dots.nth(8).text_content()
    before, after = (dots.nth(run).bounding_box() for run in (7, 8))
    assert before["x"] < times.locator(".flag line").bounding_box()["x"] < after["x"] + 10
    assert after["y"] < before["y"] - 10
