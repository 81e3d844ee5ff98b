"""Arrays that are slow to compute, kept in the user's cache folder."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from clinscribe import __version__

Arrays = dict[str, np.ndarray]


def cached(kind: str, key: object, compute: Callable[[], Arrays]) -> Arrays:
    """`key` stands, by its repr, for all that the arrays depend on. A cache that is unusable only costs time."""
    folder = Path(os.environ.get("CLINSCRIBE_CACHE") or user_cache_path("clinscribe"))
    digest = hashlib.sha256(ascii((__version__, key)).encode()).hexdigest()[:32]
    path = folder / f"{kind}-{digest}.safetensors"
    with suppress(OSError, SafetensorError):
        return load_file(path)
    arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:  # readable by its owner alone
            draft.write(save(arrays))
        Path(draft.name).replace(path)
    return arrays
