"""Chooses the words that describe an order: its dose, frequency, site and so on."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from clinscribe.language.vocabulary import cues, stems
from clinscribe.orders.labels import DESCRIBING, ROLES
from clinscribe.orders.local import Reading
from clinscribe.orders.talk import Talk

_DESCRIBING = [ROLES.index(role) for role in DESCRIBING]
_CORRECTION_REACH = 5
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
    return [part for part in parts if _meaning(talk, part)]


def is_corrected(talk: Talk, part: Part, parts: Sequence[Part]) -> bool:
    """Whether the next part of its role comes straight after words that take this one back."""
    later = next((other for other in parts if other.role == part.role and other.start > part.start), None)
    if not later or part.role in ("note", "form", "old") or _meaning(talk, part) <= _meaning(talk, later):
        return False
    between = talk.said[max(part.end, later.start - _CORRECTION_REACH) : later.start]
    said = f" {' '.join(word for word in between if word.isalpha())} "
    return cues("dose_steps").isdisjoint(between) and any(f" {cue} " in said for cue in cues("order_corrections"))


def without_repeats(talk: Talk, parts: Sequence[Part]) -> list[Part]:
    """Drops a part that says no more than another of its role."""
    kept: list[Part] = []
    for part in sorted(parts, key=lambda part: -len(_meaning(talk, part))):
        if not any(part.role == other.role and _meaning(talk, part) <= _meaning(talk, other) for other in kept):
            kept.append(part)
    return sorted(kept, key=lambda part: part.start)


def _meaning(talk: Talk, part: Part) -> set[str]:
    words = talk.words[part.start : part.end]
    numbers = {f"{word.number:g}" for word in words if word.number is not None}
    return numbers | {stem for word in words if word.number is None for stem in stems(word.text)}
