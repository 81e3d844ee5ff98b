"""From PyTorch to the ONNX files that extraction runs."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxscript.optimizer import optimize
from torch import Tensor, nn


def export(
    network: nn.Module,
    inputs: dict[str, Tensor],
    path: Path,
    bits: Literal[7, 8] | None = None,
    free_axes: int = 2,
    quantised: Sequence[str] = ("MatMul", "Gather"),
) -> None:
    """Every input's first axes, batch and then length, stay free. Those operations' weights are cut to `bits`."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            free = dict(enumerate([torch.export.Dim("batch"), torch.export.Dim("length", max=512)][:free_axes]))
            program = torch.onnx.export(
                network.eval(), kwargs=inputs, dynamic_shapes=dict.fromkeys(inputs, free), dynamo=True, verbose=False
            )
            assert program is not None
            if "LSTM" in quantised:
                # Its weights are put in another order within the graph, and only constants can be quantised.
                optimize(program.model, input_size_limit=2**24, output_size_limit=2**24)
            model = program.model_proto
            _strip_notes(model)
            onnx.save(model, path)
            if bits:
                # Signed weights run faster, but with eight bits they overflow on processors without VNNI.
                quantize_dynamic(
                    path,
                    path,
                    weight_type=QuantType.QUInt8 if bits == 8 else QuantType.QInt8,
                    reduce_range=bits == 7,
                    per_channel=True,
                    op_types_to_quantize=list(quantised),
                )
    finally:
        logging.disable(logging.NOTSET)


def export_encoder(encoder: nn.Module, folder: Path, bits: Literal[7, 8], tables: bool = True) -> None:
    pieces = {"ids": torch.ones(2, 9, dtype=torch.int64), "mask": torch.ones(2, 9)}
    export(encoder, pieces, folder / "encoder.onnx", bits, quantised=("MatMul", "Gather") if tables else ("MatMul",))


def _strip_notes(model: onnx.ModelProto) -> None:
    """The exporter records stack traces, which hold the trainer's own file paths."""
    graph = model.graph
    graph.ClearField("value_info")
    # After a recurrent layer, the exporter also mistakes the example's length for a fixed one.
    graph.output[0].type.tensor_type.ClearField("shape")
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
