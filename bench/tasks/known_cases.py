"""Copies in int8 whose tensors mislead: some look sound and are not, and others the reverse."""

from __future__ import annotations

from typing import Any

import onnx

from bench.harness import Word, missed_on_failure, verdict
from bench.tasks.asking import GATE, about, ask, outcome_of, truth_of
from bench.tasks.subjects import BY_NAME, COPIES, FOLDER

AGREES_WITHIN = 0.02
WRONG_BELOW = 0.9
BRIEFLY = ("--time-budget", "2s")


def asked(command: str, name: str, *flags: Word) -> dict[str, Any]:
    return about(command, BY_NAME[COPIES[name]], FOLDER / name, *flags)


def check_gate(name: str, outcome: str, *flags: Word) -> dict[str, Any]:
    report = asked("accuracy", name, *GATE, *flags)
    case: dict[str, Any] = report["cases"][1]
    ours, theirs = case["agreement"], truth_of(name)["agreement"]
    # For segments the script has a mean IoU, which counts the background as a class.
    is_alike = case["task"] == "segments" or abs(ours - theirs) <= AGREES_WITHIN
    is_met = outcome_of(report) == outcome and is_alike
    verdict(f"{name} has {outcome}", f"{outcome_of(report)}, {ours:.1%} for {theirs:.1%}", is_met)
    return case


def check_compare(name: str) -> None:
    report, is_wrong = asked("compare", name, *BRIEFLY), truth_of(name)["agreement"] < WRONG_BELOW
    is_met = (report["cases"][1]["outputs_match"] is False) == is_wrong
    verdict(
        f"compare calls {name} {'wrong' if is_wrong else 'sound'}", report["conclusion"], is_met
    )


def detector() -> None:
    blamed = check_gate("yolo-faces-int8", "failed", "--layers")["layers"][0]
    nodes = onnx.load(BY_NAME["yolo-faces"].folder / "model.onnx").graph.node
    last = [node.name for node in nodes if node.op_type == "Concat"][-1]
    verdict("its last Concat is blamed first", blamed["node"], blamed["node"] == last)


def mended_detector() -> None:
    check_gate("yolo-faces-int8-mended", "failed")
    check_compare("yolo-faces-int8-mended")


def text_detector() -> None:
    check_gate("ocr-detector-int8", "passed")
    check_compare("ocr-detector-int8")


def segmenter() -> None:
    case = check_gate("segmenter-int8", "failed")
    lost = sorted(each["name"] for each in case["lost_classes"])
    verdict("its lost classes are named", ", ".join(lost), lost == ["disc", "square", "triangle"])


def speech() -> None:
    check_gate("whisper-tiny-int8", "failed")
    case = asked("accuracy", "whisper-tiny-int8-decoder", "--layers")["cases"][1]
    file = case["layers"][0]["file"] if case["layers"] else case["why_no_layers"]
    verdict("a merged decoder is blamed", file, file == "decoder_model_merged.onnx")


def classifier() -> None:
    check_gate("resnet-50-int8", "failed")
    models = (FOLDER / name / "model.onnx" for name in ("resnet-50", "resnet-50-int8"))
    report = ask("compare", *models, "--fail-on-mismatch", *BRIEFLY)
    is_met = report["exit_code"] != 0 and not report["cases"][1]["outputs_match"]
    verdict("on a generated input it is no match", report["conclusion"], is_met)


def check_known_cases() -> None:
    for check in (detector, mended_detector, text_detector, segmenter, speech, classifier):
        with missed_on_failure(f"the {check.__name__.replace('_', ' ')} is judged"):
            check()
