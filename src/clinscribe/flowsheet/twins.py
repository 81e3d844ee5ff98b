"""Rows that speech cannot tell apart, so that a value may go to either."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from clinscribe.flowsheet.gold import LabelledChart
from clinscribe.flowsheet.local.cards import phrase
from clinscribe.flowsheet.local.values import measure_of, names_of
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.unit_rows import without_unit_rows
from clinscribe.language.vocabulary import stems

_NEARLY_ALWAYS = 0.9


def twins(flowsheet: Flowsheet) -> list[list[Row]]:
    """Sets of rows whose names mean the same, as "Pulse" and "HR" do, and that no group sets apart."""
    alike = defaultdict(list)
    for row in without_unit_rows(flowsheet):
        alike[_meaning(row)].append(row)
    return [rows for rows in alike.values() if len(rows) > 1]


def favoured_twins(flowsheet: Flowsheet, charts: Sequence[LabelledChart]) -> dict[str, Row]:
    """For a row that these charts pass over, the twin that they use instead, if it takes the same values."""
    uses = Counter(entry.row for chart in charts for entry in chart.entries)
    favoured: dict[str, Row] = {}
    for rows in twins(flowsheet) if uses else ():
        usual = max(rows, key=lambda row: uses[row.id])
        if uses[usual.id] > _NEARLY_ALWAYS * sum(uses[row.id] for row in rows):
            favoured |= {row.id: usual for row in rows if _values(row) == _values(usual)}
    return favoured


def _values(row: Row) -> object:
    return row.value_type, row.written_unit, set(row.options)


def _meaning(row: Row) -> object:
    name = phrase(row.name.replace(row.written_unit or "\0", ""))
    measure = None if row.options else measure_of(row)
    words = name.stems.difference(*(phrase(text).stems for text in names_of(measure))) if measure else name.stems
    # A vital sign is the same under any heading, unless that gives a side.
    group = phrase(row.group or "")
    unstemmed = frozenset(word for word in name.words if word.isalpha() and not stems(word))
    return measure, words | (group.sides if measure else group.stems), name.numbers, unstemmed - {"of", "the"}
