"""From the words that the model chose to the value that a row stores."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from clinscribe.flowsheet.local.cards import phrase
from clinscribe.flowsheet.local.statements import Statement
from clinscribe.flowsheet.row import Row
from clinscribe.language.amounts import Amount, find_amounts, is_approximate, typed_fraction
from clinscribe.language.numbers import in_digits
from clinscribe.language.units import Unit, convert, parse_unit
from clinscribe.language.vocabulary import table

_MG_DL_IN_A_MMOL_L_OF_GLUCOSE = 18.016


class Number(NamedTuple):
    """`unit` is what the value is in, as far as the row or the speech tells."""

    value: float
    unit: Unit | None
    flags: tuple[str, ...]


@cache
def _measures() -> dict[str, Any]:
    return table("measures", Path(__file__).parents[1] / "data")


@lru_cache(maxsize=20_000)
def measure_of(row: Row) -> str | None:
    """Which common measurement a row holds, if any."""
    name = phrase(row.name).stems
    for measure, entry in _measures().items():
        named, excepted = ([phrase(text).stems <= name for text in entry.get(key, ())] for key in ("names", "except"))
        if row.loinc in entry.get("loinc", ()) or (any(named) and not any(excepted)):
            return measure
    return None


def names_of(measure: str) -> list[str]:
    return _measures()[measure]["names"]


def number_for(row: Row, amount: Amount, statement: Statement) -> Number | None:
    """The amount in the row's unit, or None if it measures something else."""
    words, wanted = statement.dictation, row.measured_in
    if _is_an_age(amount, statement) and "age" not in phrase(row.name).stems:
        return None
    value, spoken = _as_meant(row, amount, statement)
    if spoken and wanted and wanted.per and not spoken.per and _is_spread_over_time(amount, statement):
        return None
    if (
        spoken
        and row.written_unit
        and not wanted
        and not row.written_unit.lower().startswith(words[amount.end - 1].text)
    ):
        return None
    number = in_unit(row, value, spoken, wanted)
    if number and is_approximate(words, amount):
        return number._replace(flags=(*number.flags, "approximate"))
    return number


def in_unit(row: Row, value: float, spoken: Unit | None, wanted: Unit | None) -> Number | None:
    flags: list[str] = []
    if spoken and wanted:
        converted = _glucose(value, spoken, wanted) if measure_of(row) == "glucose" else convert(value, spoken, wanted)
        if converted is None:
            return None
        if abs(converted - value) > 1e-9:
            value = _round(converted)
            flags.append("converted")
        if len(spoken.per) > len(wanted.per):
            flags.append("unit_differs")
        if any(divisor.dimension == "mass" for divisor in wanted.per[len(spoken.per) :]):
            flags.append("unit_assumed")
    elif measure_of(row) == "glucose" and (30 < value <= 110 if str(wanted) == "mmol/L" else value < 30):
        flags.append("unit_assumed")
    if not is_plausible(row, value, wanted or spoken):
        flags.append("implausible")
    return Number(round(value, 6), wanted or spoken, tuple(flags))


def _as_meant(row: Row, amount: Amount, statement: Statement) -> tuple[float, Unit | None]:
    """What the row tells about an amount that the words alone leave open."""
    measure, words = measure_of(row), statement.dictation
    value, spoken = amount.value, amount.unit
    said = [word.text for word in words[amount.head : statement.end]]
    if measure == "temperature":
        value, spoken = _with_tenths(amount, statement)
    elif measure == "signed":
        before = [word.text for word in words[max(amount.head - 2, statement.start) : amount.head]]
        after = said[amount.end - amount.head :][:1]
        return (-abs(value) if "-" in before or after in (["negative"], ["neg"]) else value), spoken
    elif said[1:2] == ["l"] and row.measured_in and row.measured_in.of.dimension == "length":
        return value, None  # "pupils 3 L, 4 R"
    if spoken:
        return value, spoken
    is_spoken_part = 0 < value < 1 and (words[amount.head].spelled or said[0].isalpha())
    if measure in ("inspired_oxygen", "saturation") and 0 < value <= 1:
        return value, parse_unit("fraction")
    if row.measured_in and (is_spoken_part and str(row.measured_in) in ("%", "mL")):
        return value, parse_unit("fraction")
    if str(row.measured_in) == "%" and (fraction := typed_fraction(said, 0)):
        return fraction, parse_unit("fraction")
    return value, _unit_by_size(measure, value)


def _with_tenths(amount: Amount, statement: Statement) -> tuple[float, Unit | None]:
    """Nurses drop the point of a temperature, "ninety-eight six", and the digit may then fall in the next statement."""
    words = statement.dictation
    following = find_amounts(words, amount.end, min(amount.end + 4, len(words)))
    if amount.unit or amount.value % 1 or not following or following[0].start != amount.end:
        return amount.value, amount.unit
    tenths = following[0]
    is_digit = tenths.value in range(10) and words[tenths.head].text.isdecimal()
    is_bare = not tenths.unit or tenths.unit.of.dimension == "temperature"
    is_score = any(
        word.text in ("plus", "+", "out", "/", "person", "times") for word in words[tenths.end : tenths.end + 1]
    )
    is_near = tenths.head < statement.end or (
        words[tenths.head].spelled and words[tenths.head].turn == words[amount.head].turn
    )
    if is_digit and is_bare and is_near and not is_score:
        return amount.value + tenths.value / 10, tenths.unit
    return amount.value, None


def _unit_by_size(measure: str | None, value: float) -> Unit | None:
    """A temperature of 101 can only be in Fahrenheit, and a glucose of 240 only in mg/dL."""
    possible = units_that_fit(measure, value) if measure in ("temperature", "glucose") else set()
    return possible.pop() if len(possible) == 1 else None


def units_that_fit(measure: str | None, value: float) -> set[Unit | None]:
    ranges = _measures()[measure].get("plausible", {}) if measure else {}
    return {parse_unit(unit) for unit, (low, high) in ranges.items() if low <= value <= high}


def _is_an_age(amount: Amount, statement: Statement) -> bool:
    following = [word.text for word in statement.dictation[amount.end : amount.end + 4] if word.text != "-"]
    return following[:2] in (["year", "old"], ["years", "old"])


def _is_spread_over_time(amount: Amount, statement: Statement) -> bool:
    """In "a liter over eight hours", the litre is not a rate."""
    return any(
        other.start == amount.end + 1
        and other.unit
        and other.unit.of.dimension == "time"
        and statement.dictation[amount.end].text in ("over", "every", "q", "in", "per", "/")
        for other in statement.amounts
    )


def _glucose(value: float, spoken: Unit, wanted: Unit) -> float | None:
    direction = (spoken.of.symbol, wanted.of.symbol)
    if direction == ("mmol", "mg"):
        return round(value * _MG_DL_IN_A_MMOL_L_OF_GLUCOSE)
    if direction == ("mg", "mmol"):
        return round(value / _MG_DL_IN_A_MMOL_L_OF_GLUCOSE, 1)
    return convert(value, spoken, wanted)


def _round(value: float) -> float:
    """An exact result keeps its digits (3255 g is 3.255 kg). Others get the precision that a chart shows."""
    if abs(value) < 1:
        return float(f"{value:.3g}")
    if abs(value - round(value, 3)) < 1e-9 and abs(value) < 10:
        return round(value, 3)
    return round(value, 2 if abs(value) < 10 else 1 if abs(value) < 1000 else 0)


def is_plausible(row: Row, value: float, unit: Unit | None) -> bool:
    if row.range:
        return row.range[0] <= value <= row.range[1]
    measure = measure_of(row)
    by_unit = _measures()[measure].get("plausible", {}) if measure else {}
    ranges = [bounds for name, bounds in by_unit.items() if unit is None or name == str(unit)]
    return not ranges or any(low <= value <= high for low, high in ranges)


def pressures_in(statement: Statement, is_linked: bool = False) -> Iterator[tuple[Amount, Amount]]:
    """Neighbours that could be a blood pressure. `is_linked` leaves out those with no "over" or the like between."""
    for upper, lower in pairwise(statement.amounts):
        link = " ".join(word.text for word in statement.dictation[upper.end : lower.start])
        if (link in ("/", "over", "on", "by") or not (link or is_linked)) and upper.value > lower.value >= 10:
            yield upper, lower


def text_for(row: Row, statement: Statement, start: int, end: int, turns: Mapping[int, str]) -> str:
    """Words `start` to `end` in the speaker's own spelling, without fillers and with numbers in digits."""
    words = statement.dictation
    amounts = [amount for amount in statement.amounts if amount.head < end and amount.end > start]
    if measure_of(row) == "blood_pressure":
        for upper, lower in pressures_in(statement):
            if upper in amounts or lower in amounts:
                return f"{in_digits(upper.value)}/{in_digits(lower.value)}"
    shorthand = {
        amount.head: amount
        for amount in amounts
        if amount.value >= 100 > (words[amount.head].number or 100) and amount.head >= start
    }
    text, index = "", start
    while index < end:
        word = words[index]
        if index > start and (words[index - 1].turn, words[index - 1].end) != (word.turn, word.start):
            text += " "
        if index in shorthand:
            text += in_digits(shorthand[index].value)
            index += 1
        else:
            text += word.text if word.spelled else turns[word.turn][word.start : word.end]
        index += 1
    return re.sub(r"^(?:[ ,;:]|\.(?!\d)|[Tt]he )+", "", text).rstrip(" ,.;:")
