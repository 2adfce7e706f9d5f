"""Copies that stay in floating point."""

from __future__ import annotations

import contextlib
import tempfile
from pathlib import Path

import onnx
import onnxruntime

from ort_data.convert.job import Job
from ort_data.errors import DataError

FIRST_OPSET_WITH_CHANNEL_SCALES = 13
FIRST_IR_WITH_PLAIN_WEIGHTS = 4
# The first makes a Gemm, which most quantisers pass over. The others would undo a quantisation.
UNWANTED_REWRITES = ["MatMulAddFusion", "WeightBiasQuantization", "QDQPropagationTransformer"]


def prepare(job: Job) -> None:
    """Folds constants and normalisations, with standard operators alone."""
    model = job.load()
    weights = {tensor.name for tensor in model.graph.initializer}
    for given in [each for each in model.graph.input if each.name in weights]:
        model.graph.input.remove(given)
    model.ir_version = max(model.ir_version, FIRST_IR_WITH_PLAIN_WEIGHTS)
    opsets = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
    if 0 < max(opsets, default=0) < FIRST_OPSET_WITH_CHANNEL_SCALES:
        model = onnx.version_converter.convert_version(model, FIRST_OPSET_WITH_CHANNEL_SCALES)
    imports = list(model.opset_import)
    job.save(model)
    del model
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(folder, "folded.onnx"))
        if job.is_large:
            key = "session.optimized_model_external_initializers_file_name"
            options.add_session_config_entry(key, "folded.data")
        options.add_session_config_entry("session.disable_prepacking", "1")
        onnxruntime.InferenceSession(
            job.output, options, ["CPUExecutionProvider"], disabled_optimizers=UNWANTED_REWRITES
        )
        model = onnx.load(options.optimized_model_filepath)
    # The runtime lists every domain that it knows, and an older one would refuse those versions.
    del model.opset_import[:]
    model.opset_import.extend(imports)
    job.save(model)


def fuse(job: Job) -> None:
    """Attention, which a session does not find by itself."""
    from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_by_fusion

    # Each family knows other ways to write it, and says nothing where it finds none.
    for family in ("bert", "vit", "gpt2", "bart"):
        options = FusionOptions(family)
        options.enable_embed_layer_norm = False  # It would hide the tables from the quantisers.
        options.use_raw_attention_mask(True)  # Otherwise only padding on the right would work.
        # The wrong family may also fail, or leave a graph that cannot be sorted.
        with contextlib.suppress(Exception):
            fused = optimize_by_fusion(job.load(), family, optimization_options=options)
            counts = fused.get_fused_operator_statistics()
            if any(count for operator, count in counts.items() if "Attention" in operator):
                fused.topological_sort()
                break
    else:
        raise DataError("no attention was found to fuse", cause="other")
    if all(each.domain != "com.microsoft" for each in fused.model.opset_import):
        fused.model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    model = fused.model
    with contextlib.suppress(Exception):  # Only NNCF needs the shapes after the new operators.
        model = SymbolicShapeInference.infer_shapes(model, auto_merge=True, guess_output_rank=True)
    job.save(model)


def halve(job: Job) -> None:
    from onnxruntime.transformers.onnx_model import OnnxModel

    model = OnnxModel(job.load())
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
    model.topological_sort()
    job.save(model.model)
