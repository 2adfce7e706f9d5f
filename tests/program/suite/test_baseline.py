"""--baseline. tests/unit/analysis/suite_test.cpp has the verdicts on exact numbers."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.program import models
from tests.program.runner import as_if_quiet
from tests.program.suite.files import QUICK, benchmark, by_name, flowing, of_mebibytes, write

# One model has 64 times the other's work, so no noise reaches this limit or hides that step. They
# compute and never wait, so that their CPU time decides if other tests keep the machine busy.
GATED = '[defaults]\niterations = 6\nrepeat = 4\nthreads = 1\nfail_if_slower = "500%"\n'


def working(path, is_slow=False):
    steps = 128 if is_slow else 2
    nodes = [models.node("MatMul", [f"v{i}", "w"], [f"v{i + 1}"]) for i in range(steps)]
    ends = [models.value("v0", [128, 128])], [models.value(f"v{steps}", [128, 128])]
    models.save(nodes, *ends, [models.weight("w", np.eye(128, dtype=np.float32))], path=path)


def outcomes(result):
    return {gate["label"]: gate["outcome"] for gate in result.report["gates"]}


def test_each_is_compared_with_the_one_of_its_name(runner):
    working("main/a.onnx")
    working("main/b.onnx")
    steady, grown = benchmark("steady", "a.onnx"), benchmark("grown", "b.onnx")
    write(GATED, benchmark("old", "a.onnx"), steady, grown, path="main/suite.toml")
    first = runner("suite", "main/suite.toml")
    assert set(outcomes(first).values()) == {"skipped"}
    assert "3 gates were skipped for lack of a baseline" in flowing(first.out)

    shutil.copytree("main", "branch")
    working("branch/b.onnx", is_slow=True)
    write(GATED, grown, steady, benchmark("new", "a.onnx"), path="branch/suite.toml")
    words = ("suite", "branch/suite.toml", "--baseline", as_if_quiet(*first.saved))
    lacking = runner(*words, "--only", "new", code=3)
    assert outcomes(lacking) == {"new": "failed"}
    assert "has no figures for 'new'" in lacking.report["conclusion"]
    result = runner(*words, "--allow-missing-baseline", code=3)
    assert outcomes(result) == {"grown": "failed", "steady": "passed", "new": "skipped"}
    baseline = result.report["baseline"]
    assert (baseline["added"], baseline["gone"]) == (["new"], ["old"])
    changes = {name: one["change"] for name, one in by_name(result).items()}
    assert (changes["grown"]["verdict"], changes["new"]) == ("slower", None)
    assert changes["grown"]["baseline_p50_ms"] == by_name(first)["grown"]["latency"]["p50_ms"]
    assert [one["setting"] for one in changes["grown"]["differences"]] == ["model_hash"]
    assert changes["steady"]["differences"] == []
    for text in ("'grown' missed a gate", "added new", "gone old", "CHANGED: model_hash"):
        assert text in flowing(result.out)
    runner("show", *result.saved, "--strict", code=3)
    assert "had not met 1" in runner("show", *result.saved, "--max-p50", "9s").err

    assert runner(*words, "--only", "steady").report["baseline"]["gone"] == ["old"]


def test_the_cases_of_a_comparison_are_each_held_to_their_own_past(runner):
    working("fast.onnx")
    working("slow.onnx", is_slow=True)
    pair = '[[benchmark]]\nname = "pair"\nmodel = ["fast.onnx", "slow.onnx"]\n'
    first = runner("suite", write(GATED, pair))
    own_gate = runner("suite", write(GATED, pair, 'fail_if_slower = "5%"\n'), code=3)
    assert "'slow.onnx' is" in own_gate.report["gate_failures"][0]

    working("fast.onnx", is_slow=True)
    result = runner("suite", write(GATED, pair), "--baseline", as_if_quiet(*first.saved), code=3)
    (one,) = result.report["benchmarks"]
    assert [(gate["label"], gate["outcome"]) for gate in one["gates"]] == [
        ("fast.onnx", "failed"),
        ("slow.onnx", "passed"),
    ]
    assert one["change"]["label"] == "fast.onnx"

    working("v2.onnx", is_slow=True)
    renamed = write(GATED, pair.replace("fast.onnx", "v2.onnx"))
    result = runner("suite", renamed, "--baseline", as_if_quiet(*first.saved), code=3)
    assert "v2.onnx" in result.report["gate_failures"][0]
    alone = write(GATED, benchmark("pair", "v2.onnx"))
    result = runner("suite", alone, "--baseline", as_if_quiet(*first.saved), code=3)
    assert "of another kind" in flowing(result.out)


def test_shapes_are_paired_by_their_sizes(runner):
    models.identity(models.value("x", ["n", 4]), path="a.onnx")

    def measured(sizes, *flags):
        file = write(QUICK, benchmark("a", "a.onnx", f"dim.n = {sizes}"))
        return runner("suite", file, *flags)

    def p50_at(result, size):
        (one,) = result.report["benchmarks"]
        shapes = [shape for shape in one["shapes"] if shape["dims"] == {"n": size}]
        return (shapes[0] if shapes else one["latency"])["p50_ms"]

    for before, after in (([2, 9000], [9000, 2]), ([2, 3], [2, 3, 99000]), ([9000], [2, 9000])):
        earlier = measured(before)
        later = measured(after, "--baseline", *earlier.saved)
        change = by_name(later)["a"]["change"]
        assert {one["shape"]: one["ratio"] for one in change["shape_ratios"]} == pytest.approx(
            {f"n={n}": p50_at(later, n) / p50_at(earlier, n) for n in before}
        )
        totals = [sum(p50_at(run, n) for n in before) for run in (later, earlier)]
        assert change["ratio"] == pytest.approx(totals[0] / totals[1])
        assert [one["setting"] for one in change["differences"]] == ["dims:n"]


def test_a_score_that_moved_is_in_the_first_sentence(runner):
    for name in ("a.onnx", "b.onnx"):
        models.identity(models.value("x", ["n", 4]), path=name)
    table = 'model = ["a.onnx", "b.onnx"]\ndata = "data.npz"\nlabels = "y"\n'
    file = write('[[benchmark]]\nname = "pair"\n', table)
    np.savez("data.npz", x=np.eye(4, dtype=np.float32), y=[0, 1, 2, 3])
    earlier = runner("suite", file)
    np.savez("data.npz", x=np.eye(4, dtype=np.float32), y=[0, 1, 2, 0])
    later = runner("suite", file, "--baseline", *earlier.saved)
    assert "'pair' gets 75.0% right, from 100.0%" in later.report["conclusion"]
    assert "could never fail" in runner("suite", file, "--fail-if-slower", "5%", code=2).err
    runner("show", *later.saved, "--min-sqnr", 20)


def test_the_default_number_of_processes_gives_an_interval(runner):
    earlier = runner(models.relu(path="small.onnx"), "--iterations", 5)
    file = write('[[benchmark]]\nmodel = "small.onnx"\niterations = 5\n')
    (one,) = runner("suite", file, "--baseline", *earlier.saved).report["benchmarks"]
    assert (one["name"], len(one["processes"])) == ("small", 10)
    assert one["change"]["ratio_low"] < one["change"]["ratio"] < one["change"]["ratio_high"]


def test_a_baseline_holds_memory(runner):
    of_mebibytes(4, "a.onnx")
    models.relu(path="tiny.onnx")
    both = benchmark("a", "a.onnx"), benchmark("tiny", "tiny.onnx")
    gated = write(QUICK, 'fail_if_larger = "10%"\n', *both)
    baseline = ("--baseline", *runner("suite", gated).saved)
    assert outcomes(runner("suite", gated, *baseline)) == {"a": "passed", "tiny": "passed"}

    of_mebibytes(9, "a.onnx")
    assert outcomes(runner("suite", gated, *baseline, code=3)) == {"a": "failed", "tiny": "passed"}
    conclusion = runner("suite", write(QUICK, *both), *baseline).report["conclusion"]
    assert re.search(r"'a' grew from 4\.\d MiB to 9\.\d MiB", conclusion)
    assert "'tiny' grew" not in conclusion


def test_a_baseline_that_is_not_there_meets_no_gate_unless_that_is_allowed(runner):
    models.relu(path="a.onnx")
    file = write(QUICK, benchmark("a", "a.onnx", "fail_if_slower = 5"))
    for flags in ((), ("--lenient",)):
        typo = runner("suite", file, "--baseline", "mian.json", *flags, code=3)
        assert "--allow-missing-baseline" in flowing(typo.out)
        assert "The baseline file 'mian.json' is missing" in typo.report["conclusion"]
        assert "missed a gate" not in typo.out
        assert by_name(typo)["a"]["status"] == "ok"
    result = runner("suite", file, "--baseline", "main.json", "--allow-missing-baseline")
    assert "main.json" in result.warnings["no_baseline"]
    assert "main.json" in result.err
    assert outcomes(result) == {"a": "skipped"}

    other = write(QUICK, benchmark("b", "a.onnx"))
    assert (
        "same name" in runner("suite", other, "--baseline", *result.saved).warnings["no_baseline"]
    )


@pytest.mark.parametrize("text", ["", "{}", '{"schema_version": 1, "kind": "suite", "sta'])
def test_a_damaged_baseline_is_refused_before_anything_runs(runner, text):
    Path("main.json").write_text(text)
    result = runner("suite", write(benchmark("a", "a.onnx")), "--baseline", "main.json", code=2)
    assert "main.json" in result.err
    assert result.saved == []


def test_an_edited_baseline_costs_no_measurement(runner):
    models.identity(models.value("x", ["batch", 4]), path="a.onnx")
    file = write(QUICK, benchmark("a", "a.onnx", "dim.batch = [2, 3]", "fail_if_slower = 5"))
    report = runner("suite", file).report
    report["benchmarks"][0]["processes"][0]["sample_count"] = 999
    Path("main.json").write_text(json.dumps(report))
    result = runner("suite", file, "--baseline", "main.json", code=3)
    assert by_name(result)["a"]["status"] == "ok"
    assert "changed after it was saved" in result.report["gate_failures"][0]


@pytest.mark.parametrize(("shape", "differs"), [(["batch", 4], False), (["batch", "seq"], True)])
def test_the_rule_for_sizes_is_a_change_only_with_other_shapes(runner, shape, differs):
    models.identity(models.value("x", shape), path="a.onnx")
    first = runner("suite", write(QUICK, benchmark("a", "a.onnx", 'sizes = "smallest"')))
    later = runner("suite", write(QUICK, benchmark("a", "a.onnx")), "--baseline", *first.saved)
    settings = [one["setting"] for one in by_name(later)["a"]["change"]["differences"]]
    assert ("sizes" in settings) == differs
