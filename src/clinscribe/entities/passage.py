"""Labelled speech as training holds it: turns cut into entities and the words between."""

from collections.abc import Iterator
from typing import NamedTuple

UNLABELLED = "?"  # the type of words that may hold entities which nobody marked


class Part(NamedTuple):
    """An entity's assertion is None where the corpus gives none."""

    words: tuple[str, ...]
    type: str | None = None
    assertion: str | None = None

    @property
    def is_entity(self) -> bool:
        return self.type not in (None, UNLABELLED)


Line = tuple[Part, ...]
Passage = tuple[Line, ...]


def said(line: Line) -> tuple[str, ...]:
    return tuple(word for part in line for word in part.words)


def placed(passage: Passage) -> Iterator[tuple[int, Part]]:
    """Each part, after the number of words before it."""
    at = 0
    for line in passage:
        for part in line:
            yield at, part
            at += len(part.words)


def teaches_assertions(passage: Passage) -> bool:
    return any(part.assertion not in (None, "present") for line in passage for part in line)
