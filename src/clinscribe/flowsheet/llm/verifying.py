"""Checks an LLM's proposals against the flowsheet, the words that they quote, and the local model's reading."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clinscribe.flowsheet.llm.opinion import Claim, Opinion
from clinscribe.flowsheet.local.engine import Candidate, LocalEngine, Reading
from clinscribe.flowsheet.local.guards import DOUBTED
from clinscribe.flowsheet.local.judge import judge
from clinscribe.flowsheet.local.statements import NOT_CLINICAL, STANDINGS
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.amounts import find_amounts
from clinscribe.language.grounding import Stretch
from clinscribe.language.numbers import in_digits
from clinscribe.language.words import split_words
from clinscribe.transcript import UNGROUNDED, SetAside

STATUSES = tuple(name for at, name in enumerate(STANDINGS) if at != NOT_CLINICAL)


class Proposal(NamedTuple):
    """`quote` is None if its words were never said."""

    row: str
    value: str
    status: str
    quote: Stretch | None


def as_stored(row: Row, value: str) -> str:
    """An option in the flowsheet's spelling, or a number in digits. It is empty if the row cannot hold the value."""
    if row.options and value not in row.options:
        return next((each for each in row.options if each.casefold().split() == value.casefold().split()), "")
    if row.value_type != ValueType.NUMERIC:
        return value
    words = split_words(value)
    amounts = find_amounts(words, 0, len(words))
    return in_digits(amounts[0].value) if len(amounts) == 1 else ""


class Verifier:
    def __init__(self, flowsheet: Flowsheet, local: LocalEngine, targets: Mapping[tuple[str, str | None], int]) -> None:
        self._flowsheet, self._local, self._targets = flowsheet, local, targets

    def verify(self, reading: Reading, proposals: Iterable[Proposal]) -> list[SetAside]:
        """Leaves the reading sure of just those candidates that were proposed and hold, and returns the rest."""
        claims, aside, reading.units = [], [], {}
        starts, ends = ([getattr(each, edge) for each in reading.statements] for edge in ("start", "end"))
        for row, value, status, quote in proposals:
            if not quote:
                aside.append(UNGROUNDED)
                continue
            statements = range(bisect_right(ends, quote.start), bisect_left(starts, quote.end))
            claim = self._claim(row, value, quote, statements) if status == "current" else status
            if isinstance(claim, str):
                why = claim if claim in (*STATUSES, "no_row") else "invalid"
                aside.append(SetAside(why, reading.dictation.evidence(*quote)))
            elif claim.target is None:
                reading.units[claim.row.id] = claim.value
            else:
                claims.append(claim)
        self._read_against(reading, claims)
        opinion = Opinion(reading)
        verdicts = [opinion.on(claim) for claim in claims]
        for candidate in reading.candidates:
            candidate.confidence = min(candidate.confidence, DOUBTED)
        standing = [replace(each, confidence=1) for each in verdicts if isinstance(each, Candidate)]
        reading.candidates += standing
        refused = (pair for pair in zip(claims, verdicts, strict=True) if isinstance(pair[1], str))
        aside += (SetAside(str(why), reading.dictation.evidence(*claim.quote)) for claim, why in refused)
        return aside

    def _claim(self, id: str, value: str, quote: Stretch, statements: range) -> Claim | str:
        """Or why it is not one."""
        if id not in self._flowsheet:
            return "no_row"
        row = self._flowsheet[id]
        if not (value := as_stored(row, value)):
            return "invalid"
        return Claim(row, value, self._targets.get((id, value if row.options else None)), quote, statements)

    def _read_against(self, reading: Reading, claims: Sequence[Claim]) -> None:
        targets: list[list[int]] = [[] for _ in reading.statements]
        for claim in claims:
            for statement in claim.statements:
                targets[statement].append(claim.target or 0)
        self._local.weigh(reading, lambda _, statements: targets[statements])
        reading.set_confidences(judge(reading, self._local.model))
