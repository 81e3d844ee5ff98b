"""The files that a training command was given, and drawing from what they hold."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random


def corpus_files(paths: Iterable[Path], also: Sequence[str] = ()) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            yield from sorted(file for file in path.rglob("*") if file.suffix.lower() in (".txt", ".jsonl", *also))
        else:
            yield path


def endless[T](items: Sequence[T], rng: Random) -> Iterator[T]:
    while True:
        yield from rng.sample(items, len(items))
