"""ONNX Runtime's quantisers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import onnx
from onnxruntime import quantization
from onnxruntime.quantization import QuantType

from ort_data.convert.job import Job

TYPES = {
    "int7": QuantType.QInt8,  # with half its range
    "int8": QuantType.QInt8,
    "uint8": QuantType.QUInt8,
    "uint16": QuantType.QUInt16,
}


def _graphs_in(graph: Any) -> Iterator[Any]:
    yield graph
    for attribute in (each for node in graph.node for each in node.attribute):
        if attribute.HasField("g"):
            yield from _graphs_in(attribute.g)


def _with_weight_shapes(job: Job, operator: str, operand: int) -> list[tuple[Any, list[int]]]:
    """The nodes of that operator, each with its operand's shape, which is empty unless constant."""
    graphs = list(_graphs_in(onnx.load(job.model, load_external_data=False).graph))
    shapes = {tensor.name: list(tensor.dims) for graph in graphs for tensor in graph.initializer}
    nodes = (node for graph in graphs for node in graph.node if node.op_type == operator)
    return [(node, shapes.get(node.input[operand], [])) for node in nodes]


def _quantise_weights(job: Job, operators: list[str], **options: Any) -> None:
    quantization.quantize_dynamic(
        job.model,
        job.output,
        op_types_to_quantize=operators,
        use_external_data_format=job.is_large,
        extra_options={"EnableSubgraph": True, "DefaultTensorType": onnx.TensorProto.FLOAT},
        **options,
    )


def dynamic(job: Job, weights: str) -> None:
    """Not convolutions, whose dynamic kernel is slower than the float one."""
    options = {"weight_type": TYPES[weights], "reduce_range": weights == "int7"}
    _quantise_weights(job, ["MatMul", "Attention", "LSTM"], per_channel=True, **options)


def tables(job: Job) -> None:
    others = [node.name for node, shape in _with_weight_shapes(job, "Gather", 0) if len(shape) < 2]
    _quantise_weights(job, ["Gather"], nodes_to_exclude=others)


def static(job: Job, activations: str, weights: str) -> None:
    # The kernels of depthwise convolutions widen their products, so those never saturate.
    whole_range = {
        node.input[1]: [{"axis": 0, "reduce_range": False}]
        for node, shape in _with_weight_shapes(job, "Conv", 1)
        if shape[1:2] == [1] and any(each.name == "group" and each.i > 1 for each in node.attribute)
    }
    quantization.quantize_static(
        job.model,
        job.output,
        job.samples,
        per_channel=True,
        reduce_range=weights == "int7",
        activation_type=TYPES[activations],
        weight_type=TYPES[weights],
        use_external_data_format=job.is_large,
        # The mean of each sample's range, which one outlier cannot stretch.
        extra_options={"CalibMovingAverage": True, "TensorQuantOverrides": whole_range},
    )


def qnn(job: Job, activations: str) -> None:
    from onnxruntime.quantization.execution_providers.qnn import get_qnn_qdq_config

    config = get_qnn_qdq_config(
        job.model,
        job.samples,
        activation_type=TYPES[activations],
        weight_type=QuantType.QInt8,
        per_channel=True,
    )
    quantization.quantize(job.model, job.output, config)


def blocks(job: Job, bits: int, size: int) -> None:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
    from onnxruntime.quantization.onnx_model import ONNXModel

    model = ONNXModel(job.load())
    model.replace_gemm_with_matmul()  # It converts only MatMul.
    quantiser = MatMulNBitsQuantizer(model.model, bits=bits, block_size=size, accuracy_level=4)
    quantiser.process()
    quantiser.model.topological_sort()
    job.save(quantiser.model.model)
