"""Recordings, and streams that are compared, scored and saved over all their calls."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from onnxruntime.quantization import QuantType, quantize_dynamic

from tests.program import models
from tests.program.graphs import INT, Graph

FEATURES, WIDTH, CLASSES = 6, 8, 3
BRIEF = ("--threads", 1, "--time-budget", 2)


def weights(seed, *shape):
    return np.random.default_rng(seed).normal(0, 0.4, shape).astype("f")


def chunks(count, seed=0):
    return weights(seed + 100, count, FEATURES) * 3


def listener(path="model.onnx", batch="batch", fault=None, leak=0.9):
    """`fault` is the first and the last call whose answer is spoilt, and what is added to it."""
    g = Graph()
    heard = g.Tanh(g.MatMul(g.input("x", [batch, FEATURES]), weights(0, FEATURES, WIDTH)))
    memory = g.Add(g.Mul(g.input("memory", [batch, WIDTH]), leak), heard)
    age = g.Add(g.input("age", [batch, 1]), 1.0)
    first, last, error = fault or (0, -1, 0.0)
    is_due = g.And(g.Greater(age, float(first)), g.Less(age, last + 2.0))
    scores = g.Add(g.MatMul(memory, weights(1, WIDTH, CLASSES)), g.Where(is_due, error, 0.0))
    outputs = {"logits": (scores, CLASSES), "new_memory": (memory, WIDTH), "new_age": (age, 1)}
    g.nodes += [models.node("Identity", [made], [name]) for name, (made, _) in outputs.items()]
    declared = [models.value(name, [batch, width]) for name, (_, width) in outputs.items()]
    return models.save(g.nodes, g.inputs, declared, g.weights, path=path)


def played(model, *recordings):
    session = onnxruntime.InferenceSession(model)
    calls = []
    for recording in recordings:
        memory, age = np.zeros((1, WIDTH), "f"), np.zeros((1, 1), "f")
        for chunk in recording:
            calls.append(session.run(None, {"x": chunk[None], "memory": memory, "age": age}))
            _, memory, age = calls[-1]
    return dict(zip(("logits", "new_memory", "new_age"), map(np.stack, zip(*calls))))


def assert_saved(expected):
    with np.load("all.npz") as saved:
        assert set(saved) == set(expected)
        for name, array in expected.items():
            assert saved[name].shape == array.shape
            np.testing.assert_allclose(saved[name], array, atol=1e-4)


def folder_of(*arrays, **labels):
    Path("data").mkdir()
    for at, array in enumerate(arrays):
        np.savez(f"data/{at}.npz", x=array, **{name: all_[at] for name, all_ in labels.items()})
    return "data"


def in_archive(array, save=np.savez):
    save("r.npz", x=array)
    return "--inputs", "r.npz"


def in_array(array):
    np.save("r.npy", array)
    return "--input", "x=r.npy"


FORMS = {
    "rows": in_archive,
    "rows with a batch axis": lambda x: in_archive(x[:, None]),
    "compressed doubles": lambda x: in_archive(x.astype(float), np.savez_compressed),
    "named array": in_array,
    "Fortran order": lambda x: in_array(np.asfortranarray(x)),
    "files": lambda x: ("--inputs", folder_of(*x[:, None])),
    "files without a batch axis": lambda x: ("--inputs", folder_of(*x)),
}


@pytest.mark.parametrize("batch", ["batch", 1])
@pytest.mark.parametrize("form", FORMS)
def test_a_recording_is_played_chunk_by_chunk(runner, form, batch):
    model, recording = listener(batch=batch), chunks(12)
    result = runner(model, "--stream", *FORMS[form](recording), "--save-stream-outputs", "all.npz")
    assert result.report["inputs"][0]["shape"] == [1, FEATURES]
    assert "recording" in result.report["inputs"][0]["reason"]
    assert_saved(played(model, recording))


@pytest.mark.parametrize("engine", ["ort", "tract"])
def test_each_file_of_many_chunks_starts_afresh(runner, engine):
    model, recordings = listener(batch=1), (chunks(5), chunks(1, 1), chunks(7, 2))
    flags = ("--inputs", folder_of(*recordings), "--save-stream-outputs", "all.npz")
    result = runner(model, "--stream", "--engine", engine, *flags)
    assert "each of the 3 files is a recording" in result.report["inputs"][0]["reason"]
    assert_saved(played(model, *recordings))


def test_an_array_of_one_chunk_goes_to_every_call(runner):
    g = Graph()
    heard = g.Mul(g.input("x", ["batch", FEATURES]), g.input("voice", ["batch", FEATURES]))
    total = g.Add(g.input("total", ["batch", FEATURES]), g.Mul(heard, g.input("gain", [])))
    model = models.save(g.nodes, g.inputs, [models.value(total, ["batch", FEATURES])], g.weights)
    np.savez("r.npz", x=chunks(5), voice=chunks(1, 1))
    flags = (model, "--stream", "--state", f"{total}=total", "--inputs", "r.npz", "--value=gain=2")
    report = runner(*flags, "--save-stream-outputs", "all.npz").report
    assert_saved({total: np.cumsum(chunks(5) * chunks(1, 1) * 2, axis=0)[:, None]})
    assert report["input_plan"]["sets"][3]["name"] == "r.npz, chunk 3"
    np.savez("r.npz", x=chunks(5), voice=chunks(4, 1))
    assert "has 5 chunks, but the array 'voice'" in runner(*flags, code=2).err


@pytest.mark.parametrize("size", [("--dim", "batch=12"), ("--shape", "x=12x6")])
@pytest.mark.parametrize("given", [in_archive, in_array])
def test_a_typed_batch_is_a_batch(runner, given, size):
    report = runner(listener(), "--stream", *given(chunks(12)), *size).report
    assert (report["inputs"][0]["shape"], report["input_plan"]["data_sets"]) == ([12, FEATURES], 1)


@pytest.mark.parametrize(
    ("array", "message"), [(chunks(0), "holds no chunks"), (chunks(9).T, "but [6, 9] in")]
)
def test_an_array_that_is_no_recording_is_refused(runner, array, message):
    assert message in runner(listener(), "--stream", *in_archive(array), code=2).err


def test_a_growing_output_is_saved_call_by_call(runner):
    g = Graph()
    kept = g.Concat(g.input("past", [1, "seen", 4]), g.input("x", [1, 1, 4]), axis=1)
    total = g.ReduceMax(kept, axes=[1])
    outputs = [models.value(total, [1, 1, 4]), models.value(kept, [1, "seen + 1", 4])]
    model, recording = models.save(g.nodes, g.inputs, outputs, g.weights), weights(0, 3, 1, 4)
    runner(model, "--stream", *in_archive(recording), "--save-stream-outputs", "all.npz")
    expected = {f"{kept}/{call}": recording[None, : call + 1, 0] for call in range(3)}
    assert_saved(expected | {total: np.maximum.accumulate(recording)[:, None]})


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_seen_in_any_call(runner, value):
    warning = runner(listener(fault=(20, 21, value)), "--stream").warnings["nonfinite_output"]
    assert "logits (6 " in warning
    assert "in 2 calls, first in call 20" in warning
    assert "nonfinite_output" not in runner(listener(), "--stream").warnings


def compared(runner, fault, *flags, code=0):
    pair = (listener(), listener("other.onnx", fault=fault))
    result = runner("compare", *pair, "--fail-on-mismatch", *BRIEF, *flags, code=code)
    case = result.report["cases"][1]
    return case["outputs_match"], case["output_check"], " ".join(result.out.split())


@pytest.mark.parametrize("error", [np.nan, 5.0])
def test_the_first_call_that_parts_is_named(runner, error):
    data = in_archive(chunks(40))
    match, check, text = compared(runner, (17, 19, error), "--stream", *data, code=3)
    assert (match, check["first_mismatched_call"]) == (False, 17)
    assert (check["calls_mismatched"], check["calls_checked"]) == (3, 40)
    assert "first in call 17 (r.npz, chunk 17)" in text


@pytest.mark.parametrize("length", [0, 4])
def test_a_late_fault_shows_on_few_chunks_too(runner, length):
    flags = ("--stream", "--iterations", 160, *(in_archive(chunks(length)) if length else ()))
    match, check, _ = compared(runner, (150, 150, 5.0), *flags, code=3)
    assert (match, check["first_mismatched_call"]) == (False, 150)


def test_a_match_says_how_many_calls_it_covers(runner):
    flags = ("--stream", "--iterations", 60, "--inputs", folder_of(chunks(4), chunks(6, 1)))
    match, check, text = compared(runner, None, *flags)
    assert (match, check["data_sets_checked"]) == (True, 10)
    assert check["calls_checked"] >= 63
    assert f"{check['calls_checked']} streamed calls of 10 given chunks in 2 recordings" in text


def test_one_call_of_a_model_with_state_is_no_match_unless_asked_for(runner):
    match, check, _ = compared(runner, (9, 99, np.nan), code=3)
    assert match is None
    assert "--stream" in check["skipped"]
    assert compared(runner, (9, 99, np.nan), "--single-call")[0] is True


def sqnr(reference, other):
    return 10 * np.log10(np.sum(reference.astype(float) ** 2) / np.sum((other - reference) ** 2))


@pytest.mark.parametrize("lengths", [[30], [1] * 12, [20, 1, 9]])
@pytest.mark.parametrize("flags", [(), ("--stream", "--state", "new_memory=memory")])
def test_accuracy_carries_each_cases_state(runner, lengths, flags):
    pair = (listener(), listener("forgetful.onnx", leak=0.6))
    files = [chunks(length, seed) for seed, length in enumerate(lengths)]
    recordings = [np.concatenate(files)] if max(lengths) == 1 else files
    right, other = (played(model, *recordings)["logits"][:, 0] for model in pair)
    labels = np.split(right.argmax(1), np.cumsum(lengths))
    data = ("--data", folder_of(*files, truth=labels), "--labels", "truth")
    report = runner("accuracy", *pair, *data, *flags).report
    assert (report["samples"], report["data"]["recordings"]) == (sum(lengths), len(recordings))
    assert report["data"]["states_left_out"] == ["new_memory", "new_age"]
    reference, case = report["cases"]
    assert case["outputs"][0]["sqnr_db"] == pytest.approx(sqnr(right, other), abs=1e-3)
    assert reference["score"]["value"] == 1
    assert case["score"]["value"] == pytest.approx(np.mean(right.argmax(1) == other.argmax(1)))


def test_accuracy_sees_a_late_fault_with_no_flags(runner):
    pair = (listener(), listener("late.onnx", fault=(25, 25, np.nan)))
    for data in ((), in_array(chunks(30)), ("--data", in_archive(chunks(30))[1])):
        report = runner("accuracy", *pair, *data, "--min-sqnr", 20, code=3).report
        assert "in sample 25" in report["cases"][1]["outputs"][0]["problem"]


def test_accuracy_takes_a_state_from_the_user_only_when_that_is_clear(runner):
    pair = ("accuracy", listener(), listener("forgetful.onnx", leak=0.6), "--data", "r.npz")
    in_archive(chunks(5))
    fixed = ("--value", "memory=0", "--value", "age=0")
    assert "--single-call" in runner(*pair, *fixed, code=2).err
    assert runner(*pair, *fixed, "--single-call").report["cases"][1]["outputs"][0]["is_identical"]
    np.savez("r.npz", x=chunks(5), memory=weights(0, 5, WIDTH), age=np.zeros((5, 1), "f"))
    assert runner(*pair).report["data"]["recordings"] is None
    assert "the stream makes that input" in runner(*pair, "--stream", code=2).err


def test_accuracy_counts_a_streams_position_on(runner):
    def positioned(path, table):
        g = Graph()
        offset = g.input("offset", [1], INT)
        row = g.Slice(table, offset, g.Add(offset, [1]), [0])
        heard = g.Add(g.MatMul(g.input("x", [1, FEATURES]), weights(0, FEATURES, WIDTH)), row)
        state = g.Tanh(g.Add(heard, g.MatMul(g.input("h", [1, WIDTH]), weights(1, WIDTH, WIDTH))))
        outputs = [models.value(name, [1, WIDTH]) for name in (g.Neg(state), state)]
        return models.save(g.nodes, g.inputs, outputs, g.weights, path=path)

    table = weights(2, 500, WIDTH)
    spoilt = np.where(np.arange(500)[:, None] == 12, np.nan, table).astype("f")
    pair = ("accuracy", positioned("a.onnx", table), positioned("b.onnx", spoilt))

    def problem(*flags):
        return runner(*pair, *flags).report["cases"][1]["outputs"][0]["problem"]

    assert "in sample 12" in problem()
    assert "in sample 12" in problem("--data", in_archive(chunks(20))[1])
    np.savez("r.npz", x=chunks(20), offset=np.arange(5, 25))
    assert "in sample 7" in problem("--data", "r.npz")
    np.savez("r.npz", x=chunks(20), offset=[0])
    assert "the stream's position" in runner(*pair, "--data", "r.npz", code=2).err


def test_a_node_that_fails_only_on_a_built_up_state_is_blamed(runner):
    """One feature grows with the state, until it takes all of the quantiser's range."""
    g = Graph()
    heard = g.MatMul(g.input("x", [1, FEATURES]), weights(0, FEATURES, WIDTH))
    level = g.Add(g.input("level", [1, WIDTH]), np.eye(1, WIDTH) * 200)
    head = weights(1, WIDTH, WIDTH) * (np.arange(WIDTH) > 0)[:, None].astype("f")
    y = g.MatMul(g.Add(heard, g.Sub(level, np.eye(1, WIDTH) * 200)), head)
    culprit = g.nodes[-1].name
    outputs = [models.value(name, [1, WIDTH]) for name in (y, level)]
    model = models.save(g.nodes, g.inputs, outputs, g.weights)
    quantize_dynamic(model, "int8.onnx", nodes_to_quantize=[culprit])
    flags = ("--data", in_archive(chunks(80))[1], "--stream", "--state", f"{level}=level")
    case = runner("accuracy", model, "int8.onnx", *flags, "--layers").report["cases"][1]
    assert case["why_no_layers"] is None
    assert case["outputs"][0]["sqnr_db"] < 3
    assert case["exclude"] == [culprit]
    assert case["layers"][0]["own_sqnr_db"] < 3


def test_chunks_that_are_played_again_are_no_further_evidence(runner):
    model = listener()
    quantize_dynamic(model, "int8.onnx", weight_type=QuantType.QUInt8)
    flags = ("--stream", *in_archive(chunks(8)), *BRIEF)
    case = runner("compare", model, "int8.onnx", *flags).report["cases"][1]
    assert case["output_check"]["calls_checked"] >= 100
    assert case["agreement_low"] < 0.7
    assert case["outputs_match"] is not False
