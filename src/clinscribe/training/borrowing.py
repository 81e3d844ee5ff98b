"""Takes the base model's weights out of an exported encoder, leaving the recipe to make them again."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import external_data_helper, numpy_helper
from safetensors.numpy import load_file, save

from clinscribe.runtime.borrowed import ALIGNMENT, RECIPE, WEIGHTS, base_file, blocks, converted
from clinscribe.runtime.cache import Arrays
from clinscribe.training.base import REVISIONS

_WORTH_BORROWING = 50_000


def borrow(folder: Path, base: str, rows: list[int], adapters: dict[str, Arrays]) -> dict[str, Any]:
    """The model's `borrowed` setting. `rows` are the word pieces that the encoder keeps."""
    source = base_file(base, REVISIONS[base])
    pretrained, model = load_file(source), onnx.load(folder / "encoder.onnx")
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    names, recipe, offset = list[str](), Arrays(), 0
    for tensor in model.graph.initializer:
        wanted = weights[tensor.name]
        if wanted.size < _WORTH_BORROWING:
            continue
        if wanted.dtype == np.int8:
            scale = weights[tensor.name.removesuffix("_quantized") + "_scale"]
            ways = [
                (name, adapter | {"scale": scale})
                for ending, adapter in adapters.items()
                for name, given in pretrained.items()
                if name.endswith(ending) and given.shape == wanted.shape[::-1] and name not in names
            ]
        elif wanted.dtype == np.float16:
            ways = [(name, {"rows": np.array(rows, dtype=np.int32)}) for name in pretrained if "word_embed" in name]
        else:
            ways = [(name, {}) for name in pretrained]
        # The exporter does not keep names, so each tensor is found by what it holds. One that is not found stays.
        for name, steps in ways:
            if np.array_equal(converted(pretrained[name], steps), wanted):
                names.append(name)
                recipe |= {f"{name}/{step}": array for step, array in steps.items()}
                external_data_helper.set_external_data(tensor, WEIGHTS, offset, wanted.nbytes)
                tensor.ClearField("raw_data")
                offset += wanted.nbytes + -wanted.nbytes % ALIGNMENT
                break
    (folder / "encoder.onnx").write_bytes(model.SerializeToString())
    (folder / RECIPE).write_bytes(save(recipe))
    digest = hashlib.sha256(b"".join(blocks(source, names, recipe))).hexdigest()
    return {"base": base, "revision": REVISIONS[base], "tensors": names, "sha256": digest}
