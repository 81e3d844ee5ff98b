"""The files that a training command was given."""

from collections.abc import Iterable, Iterator
from pathlib import Path


def corpus_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(file for file in path.rglob("*") if file.suffix.lower() in (".txt", ".jsonl"))
        else:
            yield path
