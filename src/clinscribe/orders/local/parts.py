"""Chooses the words that describe an order: its dose, frequency, site and so on."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from clinscribe.language.amounts import find_amounts
from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues, stems
from clinscribe.orders.labels import DESCRIBING, ROLES
from clinscribe.orders.local.engine import Reading

_DESCRIBING = [ROLES.index(role) for role in DESCRIBING]
_HALF_WEIGHT_AT = 30  # words from the mention


class Part(NamedTuple):
    role: str
    start: int
    end: int
    chance: float = 1


def find_parts(talk: Talk, readings: Sequence[Reading]) -> list[Part]:
    """In the order spoken. Where several mentions saw a word, the nearest has most say."""
    index = np.unique(np.concatenate([reading.context.index for reading in readings]))
    chances = np.zeros((len(index), len(ROLES)))
    for reading in readings:
        seen, mention = reading.context.index, reading.context.mention
        weights = 1 / (1 + np.abs(seen - mention.start) / _HALF_WEIGHT_AT)
        chances[np.searchsorted(index, seen)] += weights[:, None] * reading.roles
    chances /= chances.sum(1, keepdims=True)
    describes = chances[:, _DESCRIBING].sum(1)
    roles = np.where(describes > 0.5, np.take(_DESCRIBING, chances[:, _DESCRIBING].argmax(1)), chances.argmax(1))
    names = {at for r in readings for at in range(r.context.mention.start, r.context.mention.end)}
    roles[np.isin(index, list(names))] = 0

    dose = ROLES.index("dose")
    for at in np.flatnonzero((roles[:-2] == dose) & (roles[1:-1] == 0) & (roles[2:] == dose)) + 1:
        if talk.said[index[at]] in ("to", "or", "-") and talk.said[index[at - 1] - 1] != "from":
            roles[at], chances[at, dose] = dose, 0.5  # "one to two puffs"

    parts = []
    for (role, _), run in groupby(range(len(index)), key=lambda at: (roles[at], index[at] - at)):
        places = [at for at in run if not talk.words[index[at]].is_punctuation]
        if places and ROLES[role] not in ("none", "why"):
            start, end = int(index[places[0]]), int(index[places[-1]]) + 1
            parts.append(Part(ROLES[role], start, end, float(chances[places, role].mean())))
    free = set(index[roles == 0].tolist()) - names
    return [full for part in parts if _says_something(talk, full := whole(talk, part, free))]


def _says_something(talk: Talk, part: Part) -> bool:
    empty = cues("fragments") | cues("function_words")
    return any(word[0].isalnum() and word not in empty for word in talk.said[part.start : part.end])


def whole(talk: Talk, part: Part, free: set[int]) -> Part:
    """A part never holds half of a number or leaves its unit behind, and does not end on a word such as "of"."""
    start, end = part.start, part.end
    if part.role in ("dose", "strength", "dur", "when"):
        first = next(at for at in range(start, start - 3, -1) if at - 1 not in free or at == start - 2)
        last = next(at for at in range(end, end + 4) if at not in free or at == end + 3)
        for amount in find_amounts(talk.words, first, last):
            if amount.start < part.end and amount.end > part.start and not (amount.unit and amount.unit.per):
                start, end = min(start, amount.start), max(end, amount.end)
    while end - 1 > start and talk.said[end - 1] in cues("loose_ends"):
        end -= 1
    gains_a_number = any(word.number for word in (*talk.words[start : part.start], *talk.words[part.end : end]))
    return Part(part.role, start, end, 0 if gains_a_number else part.chance)


def meaning(talk: Talk, part: Part) -> set[str]:
    """Its numbers and the stems of its other words."""
    words = talk.words[part.start : part.end]
    numbers = {f"{word.number:g}" for word in words if word.number is not None}
    return numbers | {stem for word in words if word.number is None for stem in stems(word.text)}
