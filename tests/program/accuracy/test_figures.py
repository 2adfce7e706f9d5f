"""What `accuracy` says of sound and of broken models, its gates, and its saved reports."""

import csv
import io
import signal
import sys

import numpy as np
import pytest

from tests.program import models
from tests.program.accuracy import classifiers as c
from tests.program.accuracy.classifiers import COARSE, EXACT, LABELS, PAIR, X
from tests.program.graphs import INT, Graph
from tests.program.hostile import MARKUP, hostile_model

LABELLED = ("--labels", "labels")


def outcomes(result):
    return [gate["outcome"] for gate in result.report["gates"]]


def test_every_figure_equals_numpys(runner):
    result = runner("accuracy", *c.pair(), *c.archive(ids=np.arange(3)), *LABELLED)
    report = result.report
    c.assert_figures(report)
    assert report["kind"] == "accuracy"
    assert report["data"]["unused_arrays"] == ["ids"]
    wanted, got = X @ EXACT, X @ COARSE
    cosines = (wanted * got).sum(1) / np.linalg.norm(wanted, axis=1) / np.linalg.norm(got, axis=1)
    best = [np.argsort(-scores)[:, :5] for scores in (wanted, got)]
    case = report["cases"][1]
    expected = {
        "max_abs_error": np.abs(wanted - got).max(),
        "cosine_similarity": cosines.mean(),
        "worst_cosine_similarity": cosines.min(),
        "top_1_agreement": (best[0][:, 0] == best[1][:, 0]).mean(),
        "top_5_agreement": np.mean([len(set(a) & set(b)) / 5 for a, b in zip(*best)]),
    }
    assert {key: case["outputs"][0][key] for key in expected} == pytest.approx(expected, rel=1e-5)
    score = case["score"]
    assert score["lost"] == (c.right(EXACT) & ~c.right(COARSE)).sum() > 0
    assert score["drop"] == pytest.approx(c.right(EXACT).mean() - c.right(COARSE).mean())
    assert score["drop_low"] < score["drop"] < score["drop_high"]
    is_kept = best[0][:, 0] == best[1][:, 0]
    order = np.lexsort(([c.sqnr(a, b) for a, b in zip(wanted, got)], is_kept))[:10]
    assert [worst["sample"] for worst in case["worst_samples"]] == list(order)
    assert case["worst_samples"][0]["label"] == str(LABELS[order[0]])
    assert case["latency"]["sample_count"] == c.SAMPLES
    assert case["memory"]["weights"]["pss_bytes"] is not None
    assert result.steady_warnings == set()
    assert result.out.startswith("On 101 labelled samples, 'coarse.onnx' takes about")


def test_engines_are_cases_too(runner):
    flags = ("--vary", "engine=ort,tract,python", "--min-sqnr", "100dB", "--strict")
    flags += ("--python", sys.executable)
    report = runner("accuracy", c.linear("m.onnx", EXACT), *c.archive(), *LABELLED, *flags).report
    assert [case["score"]["value"] for case in report["cases"]] == [c.right(EXACT).mean()] * 3


def test_gates_and_the_samples_that_would_settle_them(runner):
    command = ("accuracy", *c.pair(), *c.archive(), *LABELLED)
    loose = runner(*command, "--max-drop", "50%", "--min-agreement", "50%", "--min-sqnr", 3)
    assert outcomes(loose) == ["passed"] * 3
    tight = ("--max-drop", "1%", "--min-agreement", "99%", "--min-sqnr", 60)
    assert outcomes(runner(*command, *tight, code=3)) == ["failed"] * 3
    assert runner("show", loose.saved[0], *tight, code=3).err.count("gate: ") == 3

    same = ("accuracy", "exact.onnx", "exact.onnx", "--min-agreement", "99%")
    open_ = runner(*same, "--data", "data.npz", "--lenient")
    assert outcomes(open_) == ["not settled"]
    assert "about 381 samples would settle it" in open_.warnings["gate_undecided"]
    assert open_.report["cases"][1]["outputs"][0]["is_identical"]
    assert open_.report["cases"][1]["outputs"][0]["top_5_agreement"] == 1
    runner("show", open_.saved[0], "--strict", code=3)
    for count, code in ((380, 3), (381, 0)):
        np.save("more.npy", np.resize(X, (count, c.WIDTH)))
        runner(*same, "--data", "more.npy", "--strict", code=code)


def test_a_gate_with_nothing_to_check_never_passes(runner):
    data = c.archive()
    c.pair()
    assert "needs --labels" in runner("accuracy", *PAIR, *data, "--max-drop", "1%", code=2).err
    features = c.linear("features.onnx", EXACT, names=("x", "coords"))
    command = ("accuracy", features, "coarse.onnx", *data, "--min-agreement", "50%")
    assert "--scored-output" in runner(*command, code=2).err
    assert outcomes(runner(*command, "--scored-output", "coords")) == ["passed"]

    generated = runner("accuracy", *PAIR, "--min-sqnr", 1, "--strict", code=3)
    assert outcomes(generated) == ["not settled"]
    assert "prove little" in " ".join(generated.out.split())
    assert generated.report["samples"] > 1
    assert "needs --labels" in runner("show", generated.saved[0], "--max-drop", "1%", code=3).err
    blank = c.linear("blank.onnx", EXACT * 0)
    gates = ("--min-sqnr", 1, "--min-agreement", "1%")
    constant = runner("accuracy", blank, blank, *data, *gates, code=3)
    assert outcomes(constant) == ["not settled"] * 2
    plain = runner("exact.onnx", "--iterations", 1).saved[0]
    assert "ort_runner accuracy" in runner("show", plain, "--min-sqnr", 1, code=2).err


def saved_with(path, outputs):
    """`outputs` takes a graph and its input, and gives each output's name, tensor and type."""
    g = Graph()
    ends = outputs(g, g.input("x", ["n", c.WIDTH]))
    copies = [models.node("Identity", [tensor], [name]) for name, tensor, _ in ends]
    values = [models.value(name, None, dtype) for name, _, dtype in ends]
    return models.save([*g.nodes, *copies], g.inputs, values, g.weights, path=path)


def with_second_output(path, second):
    def outputs(g, x):
        return [("logits", g.MatMul(x, EXACT), models.FLOAT), ("more_logits", *second(g, x))]

    return saved_with(path, outputs)


def test_no_gate_passes_on_the_first_output_alone(runner):
    def gated(before, after, *gates, code=3):
        pair = with_second_output("a.onnx", before), with_second_output("b.onnx", after)
        return runner("accuracy", *pair, *c.archive(), *gates, "--strict", code=code)

    def scores(weights):
        return lambda g, x: (g.MatMul(x, weights), models.TensorProto.FLOAT)

    def classes(weights):
        return lambda g, x: (g.ArgMax(g.MatMul(x, weights), axis=1), models.TensorProto.INT64)

    agreement = ("--min-agreement", "90%")
    for form in (scores, classes):
        assert "'more_logits'" in gated(form(EXACT), form(-EXACT), *agreement).err
    gated(scores(EXACT), scores(-EXACT), *agreement, "--scored-output", "logits", code=0)
    gated(classes(EXACT), classes(-EXACT), "--min-sqnr", 40)
    stirred = gated(scores(EXACT * 0), scores(EXACT), "--min-sqnr", 40)
    assert "'more_logits'" in stirred.report["conclusion"]


def test_nan_in_a_few_samples_is_no_ordinary_figure(runner):
    g = Graph()
    x = g.input("x", ["batch", c.WIDTH])
    poison = g.Mul(g.Sqrt(g.Add(g.ReduceMin(x, axes=[1]), 2.0)), 0.0)
    model = g.save(g.Add(g.MatMul(x, EXACT), poison), path="nan.onnx")
    poisoned = X.min(axis=1) < -2
    gates = ("--max-drop", "90%", "--min-agreement", "1%", "--min-sqnr", 1)
    reference = c.linear("exact.onnx", EXACT)
    result = runner("accuracy", reference, model, *c.archive(), *LABELLED, *gates, code=3)
    assert outcomes(result) == ["failed"] * 3
    case = result.report["cases"][1]
    (output,) = case["outputs"]
    assert (output["sqnr_db"], output["cosine_similarity"]) == (None, None)
    assert output["nans"] == poisoned.sum() * c.CLASSES > 0
    assert output["top_1_agreement"] == pytest.approx(1 - poisoned.mean())
    assert case["score"]["value"] == (c.right(EXACT) & ~poisoned).mean()
    assert case["worst_samples"][0]["sample"] == poisoned.argmax()
    assert "NaN" in result.report["conclusion"]
    both = runner("accuracy", model, model, "--data", "data.npz", "--min-sqnr", 1, code=3)
    assert outcomes(both) == ["not settled"]
    assert "nonfinite_output" in both.warnings


def test_outputs_pair_by_name_then_by_shape_and_a_lost_one_fails(runner):
    def heads(path, *outputs):
        nodes = [models.node("MatMul", ["x", f"{name}_w"], [name]) for name, _ in outputs]
        weights = [models.weight(f"{name}_w", w) for name, w in outputs]
        ends = [models.value(name, ["n", w.shape[1]]) for name, w in outputs]
        return models.save(nodes, [models.value("x", ["n", c.WIDTH])], ends, weights, path=path)

    box = EXACT[:, :4]
    reference = heads("a.onnx", ("box", box), ("logits", EXACT))
    renamed = heads("b.onnx", ("out0", COARSE), ("out1", box))
    lacking = heads("c.onnx", ("box", box))
    flags = (*c.archive(), *LABELLED, "--min-sqnr", 3)
    result = runner("accuracy", reference, renamed, lacking, *flags, code=3)
    _, second, third = result.report["cases"]
    assert [(o["name"], o["paired_with"]) for o in second["outputs"]] == [
        ("out1", "box"),
        ("out0", "logits"),
    ]
    assert second["score"]["value"] == c.right(COARSE).mean()
    assert "outputs_paired" in result.warnings
    assert third["score"] is None
    assert "is missing" in third["outputs"][1]["problem"]
    assert outcomes(result) == ["passed", "failed"]


@pytest.mark.parametrize("classes", [np.arange(1, 13), np.array(list("abcdefghijkl"))])
def test_a_model_that_names_its_class_is_scored_by_that(runner, classes):
    kind = "strings" if classes.dtype.kind == "U" else "ints"
    dtype = models.TensorProto.STRING if kind == "strings" else models.TensorProto.INT64
    for path, weights in zip(PAIR, (EXACT, COARSE)):
        attributes = {"coefficients": weights.T.ravel().tolist(), "intercepts": [0.0] * 12}
        attributes |= {f"classlabels_{kind}": classes.tolist(), "domain": "ai.onnx.ml"}
        node = models.node("LinearClassifier", ["x"], ["label", "scores"], **attributes)
        outputs = [models.value("label", ["n"], dtype), models.value("scores", ["n", 12])]
        models.save([node], [models.value("x", ["n", c.WIDTH])], outputs, path=path)
    np.savetxt("labels.txt", classes[LABELS], "%s")
    report = runner("accuracy", *PAIR, *c.archive(), "--labels", "labels.txt").report
    assert report["cases"][1]["score"]["value"] == c.right(COARSE).mean()
    label, scores = report["cases"][1]["outputs"]
    assert label["top_1_agreement"] == scores["top_1_agreement"] < 1
    np.savetxt("labels.txt", [*["255"] * 9, *classes[LABELS][9:].astype(str)], "%s")
    strays = runner("accuracy", *PAIR, *c.archive(), "--labels", "labels.txt")
    assert "255" in strays.warnings["doubtful_labels"]
    assert "the labels seem wrong" in strays.report["conclusion"]


def test_a_label_for_each_pixel(runner):
    for path, weights in zip(PAIR, (EXACT, COARSE)):
        g = Graph()
        g.save(g.Conv(g.input("x", ["n", c.WIDTH, 5, 4]), weights.T[..., None, None]), path=path)
    labels = np.where(np.arange(100) % 7 == 0, -100, LABELS[:100])
    images = X[:100].reshape(5, 5, 4, c.WIDTH).transpose(0, 3, 1, 2)
    np.savez("maps.npz", x=images, labels=labels.reshape(5, 5, 4))
    score = runner("accuracy", *PAIR, "--data", "maps.npz", *LABELLED).report["cases"][1]["score"]
    right = pytest.approx(c.right(COARSE)[:100][labels >= 0].mean())
    assert score["others"] == [{"metric": "top_1_accuracy", "value": right}]
    truth, found = labels[labels >= 0], (X @ COARSE).argmax(1)[:100][labels >= 0]
    overlaps = [
        ((truth == one) & (found == one)).sum() / ((truth == one) | (found == one)).sum()
        for one in {*truth, *found}
    ]
    assert (score["metric"], score["value"]) == ("mean_iou", pytest.approx(np.mean(overlaps)))
    assert 5 <= score["effective_rows"] < score["labels"] == (labels >= 0).sum()


def test_a_crash_costs_only_its_own_case(runner, fault_ops):
    np.save("x.npy", np.arange(200, dtype=np.float32))
    sound = models.identity(models.value("x", [1]), path="sound.onnx")
    crashing = models.fault("crash", 50, path="crashing.onnx")
    flags = ("--data", "x.npy", *fault_ops, "--min-sqnr", 1)
    last = models.identity(models.value("x", [1]), path="last.onnx")
    result = runner("accuracy", sound, crashing, last, *flags, code=1)
    _, crashed, other = result.report["cases"]
    assert (crashed["status"], other["status"], other["samples"]) == ("failed", "ok", 200)
    assert 0 < crashed["samples"] < 50
    assert outcomes(result) == ["not settled", "passed"]
    assert "of the samples" in result.err
    assert "meets no gate" in runner("show", result.saved[0], "--min-sqnr", 1, code=1).err
    first = runner("accuracy", crashing, sound, *flags, code=1)
    assert "The reference 'crashing.onnx' failed" in first.out


def test_the_sample_that_a_model_rejects_is_named(runner):
    g = Graph()
    model = g.save(g.Gather(EXACT, g.input("ids", ["n"], models.TensorProto.INT64)))
    np.save("ids.npy", np.where(np.arange(90) == 70, 99, 1))
    assert "on sample 70: " in runner("accuracy", model, model, "--data", "ids.npy", code=1).err


def test_an_interrupt_keeps_the_samples_so_far_and_settles_nothing_on_them(runner):
    np.save("x.npy", np.random.default_rng(0).random((3000, 512), np.float32))
    model = models.matmul(512)
    flags = ("--data", "x.npy", "--min-sqnr", 1, "--progress", "lines")
    process = runner.start("accuracy", *[model] * 4, *flags)
    assert any("30%" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    result = runner.finish(process, 130)
    assert result.report["status"] == "interrupted"
    assert result.report["cases"][0]["samples"] == 3000
    finished = [case["status"] == "ok" for case in result.report["cases"][1:]]
    assert [outcome == "passed" for outcome in outcomes(result)] == finished
    assert "interrupted" in result.out


def test_every_format_is_the_same_from_the_saved_report(runner):
    model = hostile_model()
    for command in ((*c.pair(), *c.archive(), *LABELLED), (model, model)):
        live = runner("accuracy", *command, "--output-format", "markdown")
        text = {
            form: runner("show", live.saved[0], "--output-format", form).out
            for form in ("human", "markdown", "csv", "html", "json")
        }
        assert text["markdown"] == live.out
        assert text["json"] == live.saved[0].read_text()
        assert max(map(len, text["human"].splitlines())) <= 80
        assert not set("".join(text.values())) & set("\x1b\x07\u202e")
        assert MARKUP not in text["html"]
        row = list(csv.DictReader(io.StringIO(text["csv"])))[-1]
        assert (
            float(row["max_abs_error"]) == live.report["cases"][1]["outputs"][-1]["max_abs_error"]
        )


@pytest.mark.parametrize("mask", [-1e4, -1e9])
def test_a_masked_class_does_not_drown_the_errors(runner, mask):
    def masked(path, weights, by=mask):
        added = np.eye(c.CLASSES, dtype="f")[0] * by
        return saved_with(
            path, lambda g, x: [("logits", g.Add(g.MatMul(x, weights), added), models.FLOAT)]
        )

    pair = masked("a.onnx", EXACT), masked("b.onnx", COARSE)
    wanted = c.sqnr((X @ EXACT)[:, 1:], (X @ COARSE)[:, 1:])
    flags = (*c.archive(), "--min-sqnr", wanted + 1)
    case = runner("accuracy", *pair, *flags, "--layers", code=3).report["cases"][1]
    output = case["outputs"][0]
    assert (output["worst_part_sqnr_db"] or output["sqnr_db"]) == pytest.approx(wanted, rel=1e-4)
    assert output["left_out"] == (c.SAMPLES if mask == -1e9 else pytest.approx(0, abs=3))
    assert case["blame"]["cure"]["verdict"] == "cured"
    runner("accuracy", pair[0], masked("unmasked.onnx", EXACT, 0), *flags, code=3)


def test_lengths_are_no_answers(runner):
    def encoder(path, weights):
        def outputs(g, x):
            length = g.Cast(g.ReduceSum(g.Abs(x), [1], keepdims=0), to=INT)
            return [("embedding", g.MatMul(x, weights), models.FLOAT), ("lengths", length, INT)]

        return saved_with(path, outputs)

    command = ("accuracy", encoder("a.onnx", EXACT), encoder("b.onnx", -EXACT), *c.archive())
    command += ("--min-agreement", "90%")
    assert outcomes(runner(*command, code=3)) == ["failed"]
    assert outcomes(runner(*command, "--scored-output", "lengths")) == ["passed"]


def test_class_numbers_that_differ_pass_no_sqnr(runner):
    def classifier(path, weights):
        def outputs(g, x):
            return [("label", g.Add(g.ArgMax(g.MatMul(x, weights), axis=1), [100]), INT)]

        return saved_with(path, outputs)

    pair = classifier("a.onnx", EXACT), classifier("b.onnx", -EXACT)
    result = runner("accuracy", *pair, *c.archive(), "--min-sqnr", 20, "--strict", code=3)
    assert "Add --min-agreement" in result.err


def test_history_marks_a_broken_case(runner):
    broken = EXACT.copy()
    broken[0, 0] = np.nan
    pair = c.linear("a.onnx", EXACT), c.linear("b.onnx", broken)
    (saved,) = runner("accuracy", *pair, *c.archive(), *LABELLED).saved
    assert "BROKEN outputs" in runner("history", saved, "--output-format", "csv").out
