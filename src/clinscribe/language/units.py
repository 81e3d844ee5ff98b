"""Units of measure: reading them from words, and converting between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from clinscribe.language.vocabulary import table
from clinscribe.language.words import split_words

_PER = ("per", "/", "a", "an", "every", "each")
_CONTRACTIONS = {"bpm": "beats / min", "lpm": "l / min", "rpm": "breaths / min"}
# These are units in a flowsheet, but in speech they are mostly other words.
_WRITTEN_ONLY = {"in": "inch", "s": "sec", "cal": "kcal", "u": "units", "cel": "c", "st": "stone"}
# Full stops, UCUM's brackets and suffixes, and the stray letter of a degree sign saved in the wrong encoding.
_DECORATION = re.compile(r"[.\[\]{}Â]|_(?:av|i|us)\b")
_MILLILITRES_IN_AN_OUNCE = 30  # the bedside convention for intake


@dataclass(frozen=True)
class Measure:
    symbol: str
    dimension: str
    size: float
    zero: float = 0
    then: str | None = None  # the smaller unit that may follow: "five foot six"


@dataclass(frozen=True)
class Unit:
    of: Measure
    per: tuple[Measure, ...] = ()

    def __str__(self) -> str:
        return "/".join(measure.symbol for measure in (self.of, *self.per))


@cache
def _measures() -> dict[tuple[str, ...], Measure]:
    return {
        tuple(said.split()): Measure(symbol, dimension, entry["size"], entry.get("zero", 0), entry.get("then"))
        for dimension, entries in table("units").items()
        for symbol, entry in entries.items()
        for said in entry["said"]
    }


def _measure_at(said: Sequence[str], at: int) -> tuple[Measure, int] | None:
    for end in range(min(at + 4, len(said)), at, -1):
        if measure := _measures().get(tuple(said[at:end])):
            return measure, end
    return None


def unit_at(said: Sequence[str], at: int) -> tuple[Unit, int] | None:
    """The unit that starts at this word, and the index after it."""
    if at < len(said) and said[at] in _CONTRACTIONS:
        unit = parse_unit(_CONTRACTIONS[said[at]])
        return (unit, at + 1) if unit else None
    head = _measure_at(said, at)
    if not head:
        return None
    measure, end = head
    per = []
    while end < len(said) and said[end] in _PER and (divisor := _measure_at(said, end + 1)):
        per.append(divisor[0])
        end = divisor[1]
    return Unit(measure, tuple(per)), end


@lru_cache(maxsize=4096)
def parse_unit(written: str) -> Unit | None:
    """A unit as a flowsheet writes it, or None if it is not one that we know."""
    plain = _DECORATION.sub(" ", written.replace("mg%", "mg/dL"))
    said = [_WRITTEN_ONLY.get(word.text, word.text) for word in split_words(plain)]
    said = ["beats", *said] if said[:1] in (["/"], ["per"]) else said
    found = unit_at(said, 0)
    # An unknown divisor, as in "mL/shift", still leaves what is measured.
    return found[0] if found and (found[1] == len(said) or said[found[1]] in ("/", "per")) else None


def convert(value: float, spoken: Unit, wanted: Unit) -> float | None:
    """None where the two measure different things. A divisor that only one of them has is taken as understood."""
    if (spoken.of.symbol, wanted.of.dimension) == ("oz", "volume"):
        return value * _MILLILITRES_IN_AN_OUNCE / wanted.of.size
    if (spoken.of.symbol, wanted.of.symbol) in (("cm", "cmH2O"), ("mm", "mmHg")):
        return value
    if spoken.of.dimension != wanted.of.dimension:
        return None
    value = (value - spoken.of.zero) * spoken.of.size / wanted.of.size + wanted.of.zero
    for said, meant in zip(spoken.per, wanted.per, strict=False):
        if said.dimension != meant.dimension:
            return None
        value *= meant.size / said.size
    return value
