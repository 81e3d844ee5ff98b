"""From the words that the model chose to the value that a row stores."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from clinscribe.flowsheet.cards import phrase
from clinscribe.flowsheet.sheet import Row
from clinscribe.flowsheet.statements import Statement
from clinscribe.language.amounts import Amount
from clinscribe.language.numbers import in_digits
from clinscribe.language.units import Unit, convert, parse_unit

_MG_DL_IN_A_MMOL_L_OF_GLUCOSE = 18.016
_OVER = re.compile(r"(?<=\d) (?:over|/) (?=\d)", re.IGNORECASE)


class Number(NamedTuple):
    """`unit` is what the value is in, as far as the row or the speech tells."""

    value: float
    unit: Unit | None
    flags: tuple[str, ...]


@cache
def _measures() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / "measures.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=20_000)
def measure_of(row: Row) -> str | None:
    """Which common measurement a row holds, if any."""
    name = phrase(row.name).stems
    for measure, entry in _measures().items():
        named, excepted = ([phrase(text).stems <= name for text in entry.get(key, ())] for key in ("names", "except"))
        if row.loinc in entry.get("loinc", ()) or (any(named) and not any(excepted)):
            return measure
    return None


def number_for(row: Row, amount: Amount, statement: Statement) -> Number | None:
    """The amount in the row's unit, or None if it measures something else."""
    measure, wanted = measure_of(row), row.measured_in
    value, spoken = amount.value, amount.unit
    if measure == "temperature":
        value, spoken = _temperature(amount, statement)
    elif str(wanted) in ("%", "None") and not spoken and _is_fraction(amount, statement, row):
        spoken = parse_unit("fraction")
    return in_unit(row, value, spoken, wanted)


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
    if not _is_plausible(row, value, wanted or spoken):
        flags.append("implausible")
    return Number(round(value, 6), wanted or spoken, tuple(flags))


def _temperature(amount: Amount, statement: Statement) -> tuple[float, Unit | None]:
    """Nurses drop the point ("ninety-eight six") and the scale, which the size gives away."""
    value, spoken = amount.value, amount.unit
    tenths = next((other for other in statement.amounts if other.start == amount.end), None)
    if tenths and not spoken and value % 1 == 0 and tenths.value in range(10):
        value, spoken = value + tenths.value / 10, tenths.unit
    scales = _measures()["temperature"]["plausible"]
    return value, spoken or next(
        (parse_unit(unit) for unit, (low, high) in scales.items() if low <= value <= high), None
    )


def _is_fraction(amount: Amount, statement: Statement, row: Row) -> bool:
    word = statement.dictation[amount.head]
    if measure_of(row) in ("inspired_oxygen", "saturation"):
        return 0 < amount.value <= 1
    return bool(row.measured_in) and 0 < amount.value < 1 and (word.spelled or not word.text[-1].isdigit())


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


def _is_plausible(row: Row, value: float, unit: Unit | None) -> bool:
    if row.range:
        return row.range[0] <= value <= row.range[1]
    measure = measure_of(row)
    by_unit = _measures()[measure]["plausible"] if measure else {}
    ranges = [bounds for name, bounds in by_unit.items() if unit is None or name == str(unit)]
    return not ranges or any(low <= value <= high for low, high in ranges)


def text_for(row: Row, statement: Statement, start: int, end: int, turns: Mapping[int, str]) -> str:
    """Words `start` to `end` in the speaker's own spelling, without fillers and with numbers in digits."""
    words = statement.dictation
    amounts = [amount for amount in statement.amounts if amount.head < end and amount.end > start]
    if measure_of(row) == "blood_pressure" and len(amounts) == 2:
        return "/".join(in_digits(amount.value) for amount in amounts)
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
    return _OVER.sub("/", text).strip(" ,.;:")
