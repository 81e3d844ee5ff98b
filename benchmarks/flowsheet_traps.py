"""Safety traps: what a short dictation must chart, and what it must not."""

from pathlib import Path

from traps import Outcome, outcomes

from clinscribe import Chart, FlowsheetExtractor


def run_traps(extractor: FlowsheetExtractor, path: Path) -> list[Outcome]:
    return outcomes(extractor, path, _found)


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
