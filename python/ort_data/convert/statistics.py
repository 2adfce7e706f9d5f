"""NNCF's methods, which correct a model by what they see of its activations."""

from __future__ import annotations

import nncf
from nncf.onnx.graph.passes import apply_preprocess_passes
from nncf.quantization.advanced_parameters import OverflowFix, QuantizationParameters
from nncf.quantization.algorithms.pipeline import Pipeline
from nncf.quantization.algorithms.smooth_quant.algorithm import SmoothQuant

from ort_data.convert.job import Job


def smooth(job: Job, strength: float) -> None:
    """Moves a share of each outlying channel's size into the weights. The copy stays float."""
    model = apply_preprocess_passes(job.load())
    smoothing = SmoothQuant(len(job.samples), alpha_map={"convolution": -1, "matmul": strength})
    job.save(Pipeline([[smoothing]]).run(model, nncf.Dataset(job.samples)))


def corrected(job: Job, is_reduced: bool) -> None:
    """Static int8, with each bias moved by the mean error of its node."""
    parameters = nncf.AdvancedQuantizationParameters(
        overflow_fix=OverflowFix.ENABLE if is_reduced else OverflowFix.DISABLE,
        # The runtime has no integer kernel for an activation with a scale for each channel.
        activations_quantization_params=QuantizationParameters(per_channel=False),
    )
    model = nncf.quantize(
        job.load(),
        nncf.Dataset(job.samples),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(job.samples),
        advanced_parameters=parameters,
    )
    job.save(model)
