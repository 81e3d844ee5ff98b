"""Micro precision, recall and F1 over (row, value), by SYNUR's rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from clinscribe.flowsheet.gold import Entry, LabelledChart
from clinscribe.flowsheet.result import Chart
from clinscribe.scoring.counts import Counts, intervals
from clinscribe.scoring.pairing import paired_by_id

_GOLD_SPELLINGS: dict[float | str, str] = {"Fahrenheit": "F", "Celsius": "C"}


class Mistake(NamedTuple):
    transcript: str
    kind: Literal["extra", "missed"]
    row: str
    value: float | str


@dataclass(frozen=True)
class Score:
    overall: Counts
    interval: tuple[float, float]
    by_row: dict[str, Counts]
    mistakes: list[Mistake]
    names: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.overall.to_dict(),
            "f1_interval": self.interval,
            "rows": {row: {"name": self.names.get(row), **counts.to_dict()} for row, counts in self.by_row.items()},
            "errors": [mistake._asdict() for mistake in self.mistakes],
        }


def score(gold: Iterable[LabelledChart], predicted: Iterable[LabelledChart | Chart], loose_text: bool = False) -> Score:
    """With `loose_text`, text is compared without case or punctuation. A missing prediction is all missed."""
    guesses = (LabelledChart.of(chart) if isinstance(chart, Chart) else chart for chart in predicted)
    mistakes: list[Mistake] = []
    by_transcript: list[Counts] = []
    by_row: defaultdict[str, list[Counts]] = defaultdict(list)
    names: dict[str, str] = {}
    for truth, guess in paired_by_id(gold, guesses, "chart"):
        guessed = guess.entries if guess else ()
        names = (guess.names if guess else {}) | names | truth.names
        respelled = (e if e in guessed else Entry(e.row, _GOLD_SPELLINGS.get(e.value, e.value)) for e in truth.entries)
        wanted, found = (Counter(map(loosely, entries) if loose_text else entries) for entries in (respelled, guessed))
        counts = []
        for entry in wanted | found:
            right = min(wanted[entry], found[entry])
            counts.append(Counts(right, found[entry] - right, wanted[entry] - right))
            by_row[entry.row].append(counts[-1])
            mistakes += [Mistake(truth.id, "extra", *entry)] * counts[-1].extra
            mistakes += [Mistake(truth.id, "missed", *entry)] * counts[-1].missed
        by_transcript.append(Counts.total(counts))
    [interval] = intervals(np.array(by_transcript), lambda counts: [Counts(*counts).f1])
    rows = {row: Counts.total(counts) for row, counts in by_row.items()}
    return Score(Counts.total(by_transcript), interval, rows, mistakes, names)


def loosely(entry: Entry) -> Entry:
    if not isinstance(entry.value, str):
        return entry
    # A sign is not punctuation: "+2" and "-2" must stay apart, as must "< 3" and "> 3".
    return Entry(entry.row, " ".join(re.findall(r"[^\W_]+|[<>+≤≥]|(?<!\w)-(?=\d)", entry.value.casefold())))
