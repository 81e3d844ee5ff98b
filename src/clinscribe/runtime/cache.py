"""What is slow to compute, kept in the user's cache folder."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from clinscribe import __version__

Arrays = dict[str, np.ndarray]


def cached(kind: str, key: object, compute: Callable[[], Arrays]) -> Arrays:
    """`key` stands, by its repr, for all that the arrays depend on. A cache that is unusable only costs time."""
    digest = hashlib.sha256(ascii((__version__, key)).encode()).hexdigest()[:32]
    path = cache_folder() / f"{kind}-{digest}.safetensors"
    with suppress(OSError, SafetensorError):
        return load_file(path)
    arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
    with suppress(OSError), replacing(path) as file:
        file.write(save(arrays))
    return arrays


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_folder() -> Path:
    return Path(os.environ.get("CLINSCRIBE_CACHE") or user_cache_path("clinscribe"))


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file in the cache that appears whole or not at all, readable by its owner alone."""
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete_on_close=False) as draft:
        yield draft
        draft.close()
        Path(draft.name).replace(path)
