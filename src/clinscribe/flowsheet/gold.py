"""Labelled charts: a transcript with the values that were charted from it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from clinscribe.errors import InputError
from clinscribe.flowsheet.result import Chart
from clinscribe.flowsheet.row import ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.numbers import in_digits
from clinscribe.reading.decoding import parse_json
from clinscribe.reading.formats import read_records
from clinscribe.reading.jsonl import read_all, transcript_of
from clinscribe.transcript import Transcript


class Entry(NamedTuple):
    """One charted value. Each member of a MULTI_SELECT is an entry of its own."""

    row: str
    value: float | str

    @property
    def written(self) -> str:
        return self.value if isinstance(self.value, str) else in_digits(self.value)


@dataclass(frozen=True)
class LabelledChart:
    id: str
    entries: tuple[Entry, ...]
    transcript: Transcript | None = None
    names: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, chart: Chart) -> LabelledChart:
        return _chart(chart.to_dict(), chart.id, None)


def read_charts(path: str | Path, flowsheet: Flowsheet | None = None) -> list[LabelledChart]:
    """With a flowsheet the charts are to be learned from, so each needs its transcript and must fit the rows."""
    return read_all(path, read_records(path), lambda record, id: _chart(record, id, flowsheet), "chart")


def entries_in(record: dict[str, Any], flowsheet: Flowsheet) -> tuple[Entry, ...]:
    return tuple(fitted(entry, flowsheet) for entry in _entries(_observations(record)))


def _chart(record: dict[str, Any], id: str, flowsheet: Flowsheet | None) -> LabelledChart:
    if flowsheet:
        return LabelledChart(id, entries_in(record, flowsheet), transcript_of(record, id))
    observations = _observations(record)
    entries = tuple(_entries(observations))
    return LabelledChart(id, entries, names={str(o["id"]): str(o["name"]) for o in observations if o.get("name")})


def _observations(record: dict[str, Any]) -> list[Any]:
    observations = [] if record.get("error") else record.get("observations")
    if isinstance(observations, str):
        observations = parse_json(observations)
    if not isinstance(observations, list):
        raise InputError("It has no list of observations. Give one, with an id and a value in each.")
    return observations


def _entries(observations: list[Any]) -> Iterator[Entry]:
    for position, observation in enumerate(observations, 1):
        fields = observation if isinstance(observation, dict) else {}
        values: list[Any] = fields["value"] if isinstance(fields.get("value"), list) else [fields.get("value")]
        if fields.get("id") is None or not all(isinstance(value, str | int | float) for value in values):
            raise InputError(f"Observation {position} lacks an id or a value. Give it both.")
        for value in values:
            is_number = fields.get("value_type") == "NUMERIC" or not isinstance(value, str)
            yield Entry(str(fields["id"]), _number_if_possible(value) if is_number else value)


def _number_if_possible(value: Any) -> float | str:
    try:
        return float(value) if math.isfinite(float(value)) else str(value)
    except ValueError, OverflowError:
        return str(value)


def fitted(entry: Entry, flowsheet: Flowsheet) -> Entry:
    if entry.row not in flowsheet:
        raise InputError(f"Row {entry.row} is not in the flowsheet. Give the flowsheet that these were charted on.")
    row = flowsheet[entry.row]
    if row.value_type == ValueType.NUMERIC:
        return Entry(row.id, _number_if_possible(entry.value))
    text = entry.value if isinstance(entry.value, str) else f"{entry.value:g}"
    return Entry(row.id, next((option for option in row.options if option.casefold() == text.casefold()), text))
