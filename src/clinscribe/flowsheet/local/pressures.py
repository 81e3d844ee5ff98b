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
        """Otherwise a repeat may belong in another row, or in none."""
        first, *others = (row for row in self._flowsheet if measure_of(row) in ("systolic", "blood_pressure"))
        name = phrase(first.name)
        return not (others or name.sides) and cues("postures").isdisjoint(name.words)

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
                like = replace(latest, statement=index)
                rows = zip(self._pairs[like.row.id], halves, strict=True)
                found = [each for row, amount in rows if (each := _half(like, row, amount, statement))]
                if charted or sum("implausible" not in each.flags for each in found) == len(_HALVES):
                    reading.candidates += (each for each in found if _is_needed(each, standing[each.amount]))
                    latest = like


def _is_current(reading: Reading, amount: Amount) -> bool:
    return int(reading.standings[amount.head].argmax()) == CURRENT


def _repeats(statement: Statement, earlier: Statement) -> bool:
    """Nothing in it says that the numbers are anything else, as in "70/30 insulin"."""
    said = {word.text for word in statement.words if word.text.isalpha() and word.number is None}
    is_plain = said <= cues("around_a_repeated_pressure") | cues("postures")
    return is_plain and statement.start - earlier.end <= _WORDS_TO_A_REPEAT


def _half(like: Candidate, row: Row, amount: Amount, statement: Statement) -> Candidate | None:
    """Just sure enough to stand wherever the number that vouches for it does."""
    if not (number := number_for(row, amount, statement)):
        return None
    found = replace(like, row=row, amount=amount, value=number.value, unit=number.unit, flags=number.flags)
    return replace(found, confidence=min(like.confidence, SECOND_NUMBER))


def _is_needed(half: Candidate, standing: list[Candidate]) -> bool:
    return all(each.row is half.row and each.confidence < half.confidence for each in standing)
