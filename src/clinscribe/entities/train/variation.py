"""Other wordings of each passage: with other terms in it, and as a recogniser might write it."""

from itertools import batched
from random import Random

from clinscribe.entities.passage import Line, Part, Passage, said
from clinscribe.entities.syllables import unaccented
from clinscribe.entities.train.material import Material
from clinscribe.entities.train.mishearing import Mishearing
from clinscribe.entities.words import words
from clinscribe.language.numbers import in_words
from clinscribe.training.noise import NUMBER

_SWAPPED = 0.45
_WORST_RATE = {"vi": 0.4, "en": 0.06}
_PUNCTUATION = frozenset('.,;:?!"()')


def versions(material: Material, rng: Random) -> list[list[Passage]]:
    """For each passage: itself (twice, as it is the likeliest), with terms swapped, and misheard."""
    vocabulary = (word for passage in material.passages for line in passage for word in said(line))
    mishear = Mishearing(vocabulary, material.language, rng)
    worst = _WORST_RATE.get(material.language or "", 0)
    result = []
    for passage in material.passages:
        swapped = tuple(_swapped(line, material, rng) for line in passage)
        plain = _as_typed(rng.choice([passage, passage, swapped]), material.language, rng)
        rate = worst * rng.uniform(0.25, 1)
        result.append([passage, passage, swapped, tuple(mishear(line, rate) for line in plain)])
    return result


def _swapped(line: Line, material: Material, rng: Random) -> Line:
    return tuple(
        part._replace(words=rng.choice(listed))
        if (listed := material.terms.get(part.type or "")) and rng.random() < _SWAPPED
        else part
        for part in line
    )


def _as_typed(passage: Passage, language: str | None, rng: Random) -> Passage:
    strips, spells = rng.random() < 0.7, language == "en" and rng.random() < 0.4
    drops_accents = language == "vi" and rng.random() < 0.06

    def typed(part: Part) -> Part:
        kept = [word for word in part.words if not (strips and word in _PUNCTUATION)]
        if spells:
            kept = words(NUMBER.sub(lambda match: in_words(match[0]), " ".join(kept)))
        return part._replace(words=tuple(map(unaccented, kept) if drops_accents else kept))

    lines = [tuple(part for part in map(typed, line) if part.words) or line for line in passage]
    # Many transcripts do not say where the speaker changes.
    return tuple(sum(group, ()) for group in batched(lines, rng.choice([1, 1, 2, 8]), strict=False))
