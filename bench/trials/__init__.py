"""Whether the gates, with default settings, stop random faults in real models and nothing else.

Each trial follows from the seed and its number. Its model and its truth are kept in
build/trials/SEED/, as is its outcome until the program changes. So a run that was stopped goes on
where it was, and TRIALS_PART=2/5 runs only the second fifth. TRIALS_SEED gives other trials.
"""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from pathlib import Path

from bench.harness import ROOT, RUNNER, kept, verdict
from bench.trials.judging import Judge
from bench.trials.planting import Original, Trial, plant
from bench.trials.subjects import SUBJECTS

TRIALS = 150
MOST_FALSE_ALARMS = 2
MOST_UNSETTLED = 1 / 20


def line(number: int, trial: Trial, outcome: str) -> str:
    load = f", busy in {' and '.join(trial.busy)}" if trial.busy else ""
    return (
        f"        {number:3} {outcome:9} {'FAULT' if trial.is_fault else 'harmless'} in "
        f"{trial.aspect}: {trial.subject}, {trial.change} ({trial.truth:+.0%}), {trial.route}{load}"
    )


def conclude(results: list[tuple[Trial, str]]) -> None:
    for kind, count in sorted(
        Counter(
            f"{'busy' if t.busy else 'quiet'} {'faults' if t.is_fault else 'harmless'} {outcome}"
            for t, outcome in results
        ).items()
    ):
        print(f"        {kind}: {count}")
    errors = sum(outcome == "error" for _, outcome in results)
    verdict("every trial gets a verdict", f"{len(results) - errors} of {len(results)}", not errors)
    faults = [outcome for trial, outcome in results if trial.is_fault]
    verdict("no fault passes", f"{faults.count('passed')} of {len(faults)}", "passed" not in faults)
    harmless = [outcome for trial, outcome in results if not trial.is_fault]
    alarms = harmless.count("failed")
    what = f"at most {MOST_FALSE_ALARMS} harmless changes fail"
    verdict(what, f"{alarms} of {len(harmless)}", alarms <= MOST_FALSE_ALARMS)
    quiet = [outcome for trial, outcome in results if not trial.busy]
    left = quiet.count("unsettled")
    what = f"at most {MOST_UNSETTLED:.0%} are unsettled on the quiet machine"
    verdict(what, f"{left} of {len(quiet)}", left <= MOST_UNSETTLED * len(quiet))


def main() -> None:
    seed = int(os.environ.get("TRIALS_SEED", 1))
    part, parts = map(int, os.environ.get("TRIALS_PART", "1/1").split("/"))
    folder = ROOT / f"build/trials/{seed}"
    judged = folder / hashlib.sha256(RUNNER.read_bytes()).hexdigest()[:12]
    judged.mkdir(parents=True, exist_ok=True)
    operators = Path(os.environ["ORT_RUNNER_BENCH_BUILD"], "tests/libfault_ops.so")
    originals = [Original(subject, folder, operators) for subject in SUBJECTS]
    results = []
    for number in range(TRIALS):
        record = judged / f"{number}.json"
        if number * parts // TRIALS != part - 1 and not record.exists():
            continue
        original, model = originals[number % len(originals)], folder / f"{number}.onnx"
        trial = Trial(*kept(model.with_suffix(".json"), plant, original, number, seed, model))
        outcome, said = kept(record, Judge(judged).outcome, trial, original, model)
        print(line(number, trial, outcome), flush=True)
        if outcome != ("failed" if trial.is_fault else "passed"):
            print(f"            {said}", flush=True)
        results.append((trial, outcome))
    if len(results) < TRIALS:
        print(f"  {len(results)} of {TRIALS} trials are done. Run the other parts for a verdict.")
        return
    conclude(results)
