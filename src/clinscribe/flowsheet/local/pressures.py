"""Keeps a blood pressure's two numbers together. The model weighs each alone, and doubts a repeated reading."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from clinscribe.flowsheet.local.cards import phrase, stems_of
from clinscribe.flowsheet.local.charting import SECOND_NUMBER, THRESHOLD
from clinscribe.flowsheet.local.engine import Candidate, Reading
from clinscribe.flowsheet.local.statements import CURRENT, Statement
from clinscribe.flowsheet.local.values import measure_of, number_for, pressures_in
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.amounts import Amount
from clinscribe.language.vocabulary import cues

_HALVES = ("systolic", "diastolic")
_WORDS_TO_A_REPEAT = 12


class Pressures:
    def __init__(self, flowsheet: Flowsheet) -> None:
        self._flowsheet = flowsheet

    @cached_property
    def _pairs(self) -> dict[str, tuple[Row, Row]]:
        """The systolic and diastolic rows that belong together, by the id of either."""
        numeric = [row for row in self._flowsheet if row.value_type == ValueType.NUMERIC and measure_of(row) in _HALVES]
        alike = defaultdict(list)
        for row in sorted(numeric, key=lambda row: measure_of(row) != "systolic"):
            alike[(row.group, phrase(row.name).stems - stems_of(_HALVES)) if numeric[2:] else None].append(row)
        pairs = (rows for rows in alike.values() if tuple(map(measure_of, rows)) == _HALVES)
        return {row.id: (upper, lower) for upper, lower in pairs for row in (upper, lower)}

    @cached_property
    def _has_one_place(self) -> bool:
        return sum(measure_of(row) == "systolic" for row in self._flowsheet) == 1

    def complete(self, reading: Reading) -> None:
        """Charts the other half of a pressure, and a repeat that plainly follows one: "and 100 over 60 standing"."""
        standing = defaultdict[Amount | None, list[Candidate]](list)
        for candidate in reading.candidates:
            if candidate.confidence >= THRESHOLD:
                standing[candidate.amount].append(candidate)
        latest: Candidate | None = None
        for index, statement in enumerate(reading.statements):
            for halves in pressures_in(statement, is_linked=True):
                if index in reading.withdrawn or not all(_is_current(reading, half) for half in halves):
                    continue
                charted = [
                    (half, each) for half, amount in zip(_HALVES, halves, strict=True) for each in standing[amount]
                ]
                if any(measure_of(each.row) != half or each.row.id not in self._pairs for half, each in charted):
                    continue
                if charted:
                    latest = max((each for _, each in charted), key=lambda each: each.confidence)
                elif not (latest and _repeats(statement, reading.statements[latest.statement]) and self._has_one_place):
                    continue
                latest = replace(latest, statement=index)
                for row, amount in zip(self._pairs[latest.row.id], halves, strict=True):
                    if all(each.row is row and each.confidence < SECOND_NUMBER for each in standing[amount]):
                        _chart(reading, latest, row, amount)


def _is_current(reading: Reading, amount: Amount) -> bool:
    return int(reading.standings[amount.head].argmax()) == CURRENT


def _repeats(statement: Statement, earlier: Statement) -> bool:
    """Nothing in it says that the numbers are anything else, as in "70/30 insulin"."""
    said = {word.text for word in statement.words if word.text.isalpha() and word.number is None}
    return statement.start - earlier.end <= _WORDS_TO_A_REPEAT and said <= cues("around_a_repeated_pressure")


def _chart(reading: Reading, like: Candidate, row: Row, amount: Amount) -> None:
    """Just sure enough to stand wherever the number that vouches for it does."""
    number = number_for(row, amount, reading.statements[like.statement])
    if number and "implausible" not in number.flags:
        confidence = min(like.confidence, SECOND_NUMBER)
        found = replace(like, row=row, amount=amount, value=number.value, unit=number.unit, flags=number.flags)
        reading.candidates.append(replace(found, confidence=confidence))
