"""Batches for the network, each with hints from a lexicon that has not seen it."""

from collections.abc import Iterator, Sequence
from itertools import batched
from random import Random
from typing import NamedTuple

import numpy as np

from clinscribe.entities.local.hints import hints, words_left
from clinscribe.entities.local.lexicon import Lexicon
from clinscribe.entities.passage import UNLABELLED, Passage, placed, said, teaches_assertions
from clinscribe.entities.result import ASSERTIONS
from clinscribe.entities.train.material import Material
from clinscribe.training.labels import UNKNOWN

_BLOCKS = 60
_TERMS_KEPT, _ENTRIES_KEPT = 0.8, 0.9


class Lesson(NamedTuple):
    """The arrays are by row and word, and `lines` fill the rows in order. The last three are the right answers."""

    lines: list[tuple[str, ...]]
    word_hints: np.ndarray
    span_hints: np.ndarray
    spans: np.ndarray
    types: np.ndarray
    assertions: np.ndarray


def lessons(material: Material, versions: Sequence[Sequence[Passage]], words: int, rng: Random) -> Iterator[Lesson]:
    """Batches of about that many words, without end. `versions` holds the wordings of each passage."""
    while True:
        # Neighbours stay together, as they may be from one document and share its terms.
        size = max(len(versions) // _BLOCKS, 1)
        blocks = list(batched(range(len(versions)), size, strict=False))
        rng.shuffle(blocks)
        halves = [[at for block in blocks[half::2] for at in block] for half in (0, 1)]
        for taught, known in (halves, halves[::-1]):
            # New speech is full of terms that no lexicon has, so the hints must be as patchy in training.
            lexicon = _patchy_lexicon(material, [material.passages[at] for at in known or taught], rng)
            passages = [rng.choice(versions[at]) for at in taught for _ in range(_readings(material.passages[at]))]
            for batch in _batches(passages, words, rng):
                yield _stacked([_lesson(passage, material, lexicon) for passage in batch])


def _readings(passage: Passage) -> int:
    """Assertions are slower to learn than spans, and few passages teach them."""
    return 2 if teaches_assertions(passage) else 1


def _patchy_lexicon(material: Material, passages: Sequence[Passage], rng: Random) -> Lexicon:
    terms = {type: [term for term in listed if rng.random() < _TERMS_KEPT] for type, listed in material.terms.items()}
    lexicon = material.lexicon(passages, terms)
    forgotten = np.random.default_rng(rng.getrandbits(32))
    hints = lexicon.arrays["exact.hints"]
    hints[forgotten.random(len(hints)) > _ENTRIES_KEPT] = 0
    return lexicon


def _batches(passages: list[Passage], words: int, rng: Random) -> list[list[Passage]]:
    """Some passages are run together, since a transcript is longer than any of them."""
    joined: list[Passage] = []
    for passage in passages:
        if joined and rng.random() < 0.25:
            joined[-1] += passage
        else:
            joined.append(passage)
    batches: list[list[Passage]] = [[]]
    for passage in sorted(joined, key=_size):
        if batches[-1] and _size(passage) * len(batches[-1]) > words:
            batches.append([])
        batches[-1].append(passage)
    return rng.sample(batches, len(batches)) if joined else []


def _size(passage: Passage) -> int:
    return sum(len(part.words) for line in passage for part in line)


def _lesson(passage: Passage, material: Material, lexicon: Lexicon) -> Lesson:
    lines = [*map(said, passage)]
    left = words_left(lines)
    spans = np.where(np.arange(lexicon.longest) < left[:, None], 0, UNKNOWN)
    types, assertions = np.zeros(len(left), dtype=np.int64), np.full(len(left), UNKNOWN)
    for start, part in placed(passage):
        end = start + len(part.words)
        if part.type == UNLABELLED or (part.type and end - start > lexicon.longest):
            types[start:end] = UNKNOWN
            for at in range(start, end):
                spans[at, : end - at] = UNKNOWN
        elif part.type:
            spans[start, end - start - 1] = types[start:end] = material.types.index(part.type) + 1
            if part.assertion:
                assertions[start:end] = ASSERTIONS.index(part.assertion)
    return Lesson(lines, *hints(lines, lexicon), spans, types, assertions)


def _stacked(rows: list[Lesson]) -> Lesson:
    longest = max(len(row.types) for row in rows)
    stacks = []
    for arrays in zip(*(row[1:] for row in rows), strict=True):
        kind = arrays[0].dtype
        stack = np.full((len(rows), longest, *arrays[0].shape[1:]), UNKNOWN if kind.kind == "i" else 0, dtype=kind)
        for into, array in zip(stack, arrays, strict=True):
            into[: len(array)] = array
        stacks.append(stack)
    return Lesson([line for row in rows for line in row.lines], *stacks)
