"""Does --layers rank a planted weak layer first, past a decoy whose own error is larger?"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import qdq_loss_debug

from bench import weak_layers
from bench.harness import report_of, scratch, verdict

SEEDS = 6
MOST_MISSED_SHARE = 1 / 20


def peer_ranks(folder: Path, planted: weak_layers.Planted) -> str:
    """The culprit's rank by each of qdq_loss_debug's three errors."""
    activations = []
    for name in ("converted", "float"):
        tapped = folder / f"{name}-tapped.onnx"
        qdq_loss_debug.modify_model_output_intermediate_tensors(folder / f"{name}.onnx", tapped)
        reader = weak_layers.Reader(planted.samples)
        activations.append(qdq_loss_debug.collect_activations(str(tapped), reader))
    tensors = qdq_loss_debug.compute_activation_error(
        qdq_loss_debug.create_activation_matching(*activations)
    )
    weights = qdq_loss_debug.compute_weight_error(
        qdq_loss_debug.create_weight_matching(
            str(folder / "float.onnx"), str(folder / "converted.onnx")
        ),
        # Its own measure fails on a scalar.
        lambda *pair: qdq_loss_debug.compute_signal_to_quantization_noice_ratio(
            *map(np.atleast_1d, pair)
        ),
    )
    nodes = planted.model.graph.node
    (culprit,) = (node for node in nodes if node.name == planted.culprit)
    # A Relu is folded into the node before it, whose result then has the Relu's name.
    folded = [node for node in nodes if node.op_type == "Relu" and node.input == culprit.output]
    its_own = {*culprit.input[1:], *culprit.output, *(node.output[0] for node in folded)}

    def rank(sqnr: dict[str, float]) -> int:
        order = sorted(sqnr, key=sqnr.__getitem__)
        return 1 + min(place for place, name in enumerate(order) if name in its_own)

    local, accumulated = (
        rank({name: errors[kind] for name, errors in tensors.items() if kind in errors})
        for kind in ("qdq_err", "xmodel_err")
    )
    return f"{local} by local error, {accumulated} by accumulated, {rank(weights)} by weights"


def main() -> None:
    ranks, fooled = [], 0
    for index, kind in enumerate(weak_layers.FORMATS):
        for seed in range(index * SEEDS, (index + 1) * SEEDS):
            planted = weak_layers.plant(seed, kind)
            with scratch() as folder:
                source, target = folder / "float.onnx", folder / "converted.onnx"
                onnx.save(planted.model, source)
                np.savez(folder / "data.npz", x=planted.samples)
                weak_layers.convert(kind, source, target, planted.samples)
                flags = ("--data", "data.npz", "--layers")
                layers = report_of(source, target, *flags, command="accuracy")["cases"][1]["layers"]
                peer = f"; qdq_loss_debug: {peer_ranks(folder, planted)}" if kind == "qdq" else ""
            by_harm = [layer["node"] for layer in layers]
            by_own = [layer["node"] for layer in sorted(layers, key=lambda it: -it["own_error"])]
            ranks.append(1 + by_harm.index(planted.culprit))
            fooled += by_own[0] != planted.culprit
            own_rank = 1 + by_own.index(planted.decoy)
            print(
                f"        {kind} {seed}: culprit {ranks[-1]} of {len(layers)}, decoy "
                f"{1 + by_harm.index(planted.decoy)} (by own error {own_rank}){peer}",
                flush=True,
            )
    first = ranks.count(1)
    verdict(
        "the culprit ranks first",
        f"in {first} of {len(ranks)} models; its own error is the largest in {len(ranks) - fooled}",
        len(ranks) - first <= MOST_MISSED_SHARE * len(ranks),
    )
