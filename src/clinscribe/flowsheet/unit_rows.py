"""Rows that hold only another row's unit: "Weight unit" beside "Weight"."""

import re

from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.units import parse_unit
from clinscribe.language.vocabulary import stems
from clinscribe.language.words import split_words

_UNIT_WORD = re.compile(r"(?<![a-z])(units? of measure(ment)?|units?|uom)(?![a-z])", re.IGNORECASE)


def find_unit_rows(flowsheet: Flowsheet) -> dict[str, Row]:
    """Each unit row, by the id of the row that it serves."""
    candidates = [
        row
        for row in flowsheet
        if row.value_type == ValueType.SINGLE_SELECT
        and _UNIT_WORD.search(row.name)
        and any(map(parse_unit, row.options))
    ]
    if not candidates:
        return {}
    served = {_key(row, row.name): row for row in reversed(flowsheet.rows) if not _UNIT_WORD.search(row.name)}
    keys = ((_key(row, _UNIT_WORD.sub(" ", row.name)), row) for row in candidates)
    return {served[key].id: row for key, row in keys if key in served}


def _key(row: Row, name: str) -> tuple[str | None, frozenset[str]]:
    words = split_words(name)
    numbers = {word.text for word in words if word.number is not None}
    return row.group, frozenset(numbers.union(*(stems(word.text) for word in words)))


def without_unit_rows(flowsheet: Flowsheet) -> list[Row]:
    """The rows that the model reads. Unit rows are filled in code, from the unit that was spoken."""
    unit_ids = {row.id for row in find_unit_rows(flowsheet).values()}
    return [row for row in flowsheet if row.id not in unit_ids]
