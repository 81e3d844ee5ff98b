"""Fills the row that holds a number's unit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from clinscribe.flowsheet.gold import LabelledChart
from clinscribe.flowsheet.local.engine import Candidate, Reading
from clinscribe.flowsheet.local.values import in_unit, measure_of, units_that_fit
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.unit_rows import find_unit_rows
from clinscribe.language.units import Unit, convert, parse_unit
from clinscribe.language.words import split_words

_HABITUAL = 0.75
_ENOUGH_CHARTS = 4


class UnitChooser:
    """The unit that was spoken. If none was, the one that this hospital's charts nearly always give the row.

    A unit row that those charts nearly always leave empty stays empty.
    """

    def __init__(self, flowsheet: Flowsheet, charts: Sequence[LabelledChart]) -> None:
        self._rows = find_unit_rows(flowsheet)
        seen: defaultdict[str, Counter[float | str | None]] = defaultdict(Counter)
        for chart in charts:
            values = dict(chart.entries)
            for served in values.keys() & self._rows.keys():
                seen[served][values.get(self._rows[served].id)] += 1
        self._unwanted = {served for served, counts in seen.items() if counts[None] >= _habit_needs(counts)}
        self._usual = {
            served: str(option)
            for served, counts in seen.items()
            for option, count in counts.items()
            if option in self._rows[served].options and count >= _habit_needs(counts)
            # Where the charts show several units, the number cannot tell which was meant.
            if len({parse_unit(str(other)) for other in counts if other}) == 1
        }

    def fill(self, reading: Reading, found: Candidate) -> Iterator[Candidate]:
        """The candidate, converted if its unit is not on offer, and then its unit's own."""
        unit_row = self._rows.get(found.row.id)
        if not unit_row:
            yield found
            return
        statement = reading.statements[found.statement]
        spoken = found.unit or next((amount.unit for amount in statement.amounts if not found.amount), None)
        usual, proposed = self._usual.get(found.row.id), (reading.units or {}).get(unit_row.id)
        assumed = usual or (proposed if _is_certain(unit_row, proposed, found) else None)
        option = _option(unit_row, spoken, {w.text for w in statement.words}) if spoken else assumed
        wanted = parse_unit(option) if option else None
        if spoken and wanted and found.amount:
            number = in_unit(found.row, float(found.value), spoken, wanted)
            found = (
                replace(found, value=number.value, flags=tuple(dict.fromkeys(found.flags + number.flags)))
                if number
                else found
            )
        elif spoken and spoken.of.symbol != (wanted and wanted.of.symbol) and found.amount:
            found = replace(found, flags=(*found.flags, "unit_differs"))
        elif option and not spoken:
            found = replace(found, flags=(*found.flags, "unit_assumed"))
        yield replace(found, unit_label=option)
        is_passed_over = reading.units is not None and not (usual or proposed) and _is_certain(unit_row, option, found)
        if option and found.row.id not in self._unwanted and not is_passed_over:
            yield replace(found, row=unit_row, value=option, amount=None, unit=None, flags=())


def _is_certain(row: Row, option: str | None, found: Candidate) -> bool:
    """Whether the number makes sense in no other unit: a saturation of 94 is in %. Only then may an LLM decide."""
    if not (option and isinstance(found.value, float)):
        return False
    possible = units_that_fit(measure_of(found.row), found.value).intersection(map(parse_unit, row.options))
    return possible == {parse_unit(option)}


def _habit_needs(counts: Counter[float | str | None]) -> float:
    return max(_HABITUAL * counts.total(), _ENOUGH_CHARTS)


def _option(row: Row, spoken: Unit, said: set[str]) -> str | None:
    """The same unit in the speaker's own word ("cc"), else in any word, else one that it converts to."""
    fitting = [
        (
            len(unit.per) != len(spoken.per),
            unit != spoken,
            not said.issuperset(word.text for word in split_words(option)),
            position,
            option,
        )
        for position, option in enumerate(row.options)
        if (unit := parse_unit(option)) and convert(1, spoken, unit) is not None
    ]
    return min(fitting)[-1] if fitting else None
