"""Standard codes for rows and units."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from clinscribe.flowsheet.local.cards import phrase, stems_of
from clinscribe.flowsheet.row import Row
from clinscribe.language.units import convert, parse_unit
from clinscribe.language.vocabulary import table


class Vital(NamedTuple):
    name: str
    units: list[str]

    def measured(self, value: float, written_unit: str | None) -> tuple[float, str] | None:
        """In a unit that FHIR allows, as UCUM. None if the unit is not known."""
        if written_unit in self.units or (not written_unit and len(self.units) == 1):
            return value, written_unit or self.units[0]
        if (code := ucum_of(written_unit)) in self.units:
            return value, code
        given, wanted = parse_unit(written_unit or ""), parse_unit(self.units[0])
        converted = convert(value, given, wanted) if given and wanted and len(given.per) == len(wanted.per) else None
        return None if converted is None else (round(converted, 2), self.units[0])


def codes(part: str) -> dict[str, Any]:
    return table("codes", Path(__file__).parent)[part]


@lru_cache(maxsize=4096)
def vital_of(row: Row) -> Vital | None:
    name = phrase(row.name.replace(row.written_unit or "\0", ""))
    is_plain = not name.numbers and phrase(row.group or "").stems <= stems_of(codes("headings")["plain"].split())
    for key, entry in codes("vitals").items():
        is_named = is_plain and any(phrase(known).stems == name.stems for known in entry["names"])
        if not row.options and (row.loinc in entry["loinc"] if row.loinc else is_named):
            return Vital(key, entry["units"])
    return None


def ucum_of(written_unit: str | None) -> str | None:
    """None unless every part of the unit has a code: "mL/shift" is not mL."""
    unit = parse_unit(written_unit or "")
    if not (unit and written_unit) or len(unit.per) < written_unit.count("/") + written_unit.count(" per "):
        return None
    parts = [codes("ucum").get(measure.symbol) for measure in (unit.of, *unit.per)]
    return None if None in parts else "/".join(map(str, parts)) or None
