"""The record measures: EMRModel's weighted F1, and ROUGE for the whole note."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from statistics import fmean, stdev
from typing import Any

from clinscribe.errors import InputError
from clinscribe.language.word import CHARACTERS
from clinscribe.record.gold import LabelledRecord
from clinscribe.scoring.pairing import paired_by_id

_TOKEN = re.compile(rf"[{CHARACTERS}]|[^\W_{CHARACTERS}]+")


@dataclass(frozen=True)
class Score:
    """Means over records. A field's F1 is over the records whose gold has it; `unexpected` fields are in no gold."""

    weighted_f1: float
    standard_deviation: float | None
    fields: dict[str, float]
    rouge_1: float
    rouge_2: float
    rouge_l: float
    records: int
    missing: list[str]
    unexpected: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def score(gold: Iterable[LabelledRecord], predicted: Iterable[LabelledRecord]) -> Score:
    pairs = paired_by_id(gold, predicted, "record")
    names = {name.casefold(): name for truth, _ in pairs for name in truth.record}
    given = {name.casefold(): name for _, guess in pairs if guess for name in guess.record}
    if given and names.keys().isdisjoint(given):
        raise InputError("The predictions have none of the gold records' fields. Use the same --template for both.")
    by_field: dict[str, list[float]] = {name: [] for name in names}
    weighted, rouges = [], []
    for truth, guess in pairs:
        wanted, found = _folded(truth.record), _folded(guess.record if guess else {})
        f1 = {name: overlap(tokens(text), tokens(found.get(name, ""))) for name, text in wanted.items() if text}
        weighted.append(sum(f1[name] * len(wanted[name]) for name in f1) / max(sum(map(len, wanted.values())), 1))
        for name, value in f1.items():
            by_field[name].append(value)
        order = names | given
        rouges.append(rouge(*("\n".join(record.get(name, "") for name in order) for record in (wanted, found))))
    rouge_1, rouge_2, rouge_l = map(fmean, zip(*rouges, strict=True))
    return Score(
        fmean(weighted),
        stdev(weighted) if len(weighted) > 1 else None,
        {names[name]: fmean(values) for name, values in by_field.items() if values},
        rouge_1,
        rouge_2,
        rouge_l,
        len(pairs),
        [truth.id for truth, guess in pairs if not (guess and guess.record)],
        [name for folded, name in given.items() if folded not in names],
    )


def _folded(record: Mapping[str, str]) -> dict[str, str]:
    return {name.casefold(): text for name, text in record.items()}


def tokens(text: str) -> list[str]:
    """Lower-case words, and single Chinese characters."""
    return _TOKEN.findall(unicodedata.normalize("NFC", text).lower())


def overlap(wanted: Sequence[object], found: Sequence[object]) -> float:
    """F1, where an item matches only as often as it is wanted."""
    return 2 * (Counter(wanted) & Counter(found)).total() / max(len(wanted) + len(found), 1)


def rouge(reference: str, note: str) -> tuple[float, float, float]:
    """The F1 of ROUGE-1, -2 and -L, without stemming."""
    wanted, found = tokens(reference), tokens(note)
    in_order = 2 * _longest_common(wanted, found) / max(len(wanted) + len(found), 1)
    return overlap(wanted, found), overlap([*pairwise(wanted)], [*pairwise(found)]), in_order


def _longest_common(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence, with a whole row of the usual table in one integer."""
    places: dict[str, int] = {}
    for at, token in enumerate(first):
        places[token] = places.get(token, 0) | 1 << at
    row = everything = (1 << len(first)) - 1
    for token in second:
        matched = row & places.get(token, 0)
        row = ((row + matched) | (row - matched)) & everything
    return len(first) - row.bit_count()
