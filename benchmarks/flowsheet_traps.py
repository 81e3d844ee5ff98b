"""Safety traps: what a short dictation must chart, and what it must not."""

import json
from dataclasses import dataclass
from pathlib import Path

from clinscribe import Chart, FlowsheetExtractor


@dataclass(frozen=True)
class Outcome:
    trap: dict
    chart: Chart
    missing: list[dict]
    forbidden: list[dict]


def run_traps(extractor: FlowsheetExtractor, path: Path) -> list[Outcome]:
    outcomes = []
    for trap in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        chart = extractor.extract(trap["transcript"])
        missing = [entry for entry in trap["must"] if not all(_found(entry, chart))]
        forbidden = [entry for entry in trap["must_not"] if any(_found(entry, chart))]
        outcomes.append(Outcome(trap, chart, missing, forbidden))
    return outcomes


def _found(entry: dict, chart: Chart) -> list[bool]:
    """For each member of the entry's value. The id `*` is any row, and no value is any value."""
    charted = [
        value
        for observation in chart.observations
        if entry["id"] in ("*", observation.id)
        for value in _members(observation.value)
    ]
    if "value" not in entry:
        return [bool(charted)]
    return [any(_same(wanted, value) for value in charted) for wanted in _members(entry["value"])]


def _members(value):
    return value if isinstance(value, list) else [value]


def _same(wanted, value) -> bool:
    if isinstance(wanted, str) or isinstance(value, str):
        return str(wanted).casefold() == str(value).casefold()
    # The traps give converted values to one decimal.
    return wanted in (value, round(value, 1))
