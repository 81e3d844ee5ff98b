"""Chooses the words that describe an order: its dose, frequency, site and so on."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from clinscribe.language.vocabulary import stems
from clinscribe.orders.labels import DESCRIBING, ROLES
from clinscribe.orders.local import Reading
from clinscribe.orders.talk import Talk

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

    parts = []
    for (role, _), run in groupby(range(len(index)), key=lambda at: (roles[at], index[at] - at)):
        places = [at for at in run if not talk.words[index[at]].is_punctuation]
        if places and ROLES[role] not in ("none", "why"):
            start, end = int(index[places[0]]), int(index[places[-1]]) + 1
            parts.append(Part(ROLES[role], start, end, float(chances[places, role].mean())))
    return [part for part in parts if meaning(talk, part)]


def meaning(talk: Talk, part: Part) -> set[str]:
    """Its numbers and the stems of its other words."""
    words = talk.words[part.start : part.end]
    numbers = {f"{word.number:g}" for word in words if word.number is not None}
    return numbers | {stem for word in words if word.number is None for stem in stems(word.text)}
