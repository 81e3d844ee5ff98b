"""An encoder that ships without its base model's weights. They are fetched and prepared on first use."""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from clinscribe.errors import ModelError
from clinscribe.runtime.cache import Arrays, cache_folder, checksum, replacing

WEIGHTS, RECIPE = "encoder.weights", "recipe.safetensors"
ALIGNMENT = 4096


def cached_weights(borrowed: dict[str, Any]) -> Path:
    return cache_folder() / f"encoder-{borrowed['sha256'][:32]}" / WEIGHTS


def weights_folder(folder: Path, borrowed: dict[str, Any]) -> Path:
    """Where the encoder's weights are, after making them if need be."""
    path = cached_weights(borrowed)
    if path.is_file() and checksum(path) == borrowed["sha256"]:
        return path.parent
    print(f"clinscribe: Fetching and preparing {borrowed['base']}. This is needed only once.", file=sys.stderr)
    source, digest = base_file(borrowed["base"], borrowed["revision"]), hashlib.sha256()
    damaged = ModelError(f"{source} is damaged. Delete the file that it links to, and run again.")
    try:
        with replacing(path) as file:
            for block in blocks(source, borrowed["tensors"], load_file(folder / RECIPE)):
                file.write(block)
                digest.update(block)
            if digest.hexdigest() != borrowed["sha256"]:
                raise damaged
    except SafetensorError:
        raise damaged from None
    except OSError as error:
        raise ModelError(
            f"The encoder cannot be saved in {cache_folder()}: {error.strerror}. Set CLINSCRIBE_CACHE to a folder."
        ) from None
    return path.parent


def base_file(base: str, revision: str | None, name: str = "model.safetensors") -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(base, name, revision=revision))
    except Exception as error:  # the hub and its HTTP client raise many unrelated kinds
        raise ModelError(
            f"The base model {base} cannot be fetched ({type(error).__name__}). Connect to huggingface.co once, or "
            f"copy {cache_folder()} from a machine where this has run."
        ) from None


def blocks(source: Path, names: list[str], recipe: Arrays) -> Iterator[bytes]:
    """Each tensor as the graph takes it, padded to a whole page."""
    with safe_open(source, "numpy") as tensors:
        for name in names:
            steps = {key.removeprefix(f"{name}/"): array for key, array in recipe.items() if key.startswith(f"{name}/")}
            data = converted(tensors.get_slice(name), steps).tobytes()
            yield data
            yield bytes(-len(data) % ALIGNMENT)


def converted(tensor: Any, steps: Arrays) -> np.ndarray:
    """`tensor` may still be on disk. Its rows are read one at a time, since all of them may take most of a gigabyte."""
    if "rows" in steps:
        return np.concatenate([tensor[row : row + 1].astype(np.float16) for row in steps["rows"].tolist()])
    if "scale" in steps:
        return np.round(adapted(tensor[:], steps).T / steps["scale"]).astype(np.int8)
    return tensor[:]


def adapted(weight: np.ndarray, adapter: Arrays) -> np.ndarray:
    """The adapter is in small whole numbers, whose sums are exact, so every machine gets the same bytes."""
    return weight + adapter["step"] * (adapter["up"].astype(np.float32) @ adapter["down"].astype(np.float32))
