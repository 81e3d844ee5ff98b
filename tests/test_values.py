"""What a row stores for an amount, whichever row the model picks."""

import pytest

from clinscribe import Row, Transcript
from clinscribe.flowsheet.local.statements import Statement
from clinscribe.flowsheet.local.values import number_for, text_for
from clinscribe.language.speech import Speech


def statement(said):
    dictation = Speech.of(Transcript.parse(said))
    return Statement(dictation.words, 0, len(dictation.words)), dictation.turns


def first_number(name, unit, said):
    heard, _ = statement(said)
    return number_for(Row("1", name, "NUMERIC", unit=unit), heard.amounts[0], heard)


@pytest.mark.parametrize(
    "name, unit, said, value, flags",
    [
        ("Weight (kg)", None, "150 pounds", 68, ["converted"]),
        ("Weight", "Kg.", "3255 grams", 3.255, ["converted"]),
        ("Weight", "[lb_av]", "70 kilos", 154.3, ["converted"]),
        ("Height cm", None, "five foot six", 167.6, ["converted"]),
        ("Temp (°F)", None, "38.5", 101.3, ["converted"]),
        ("Temp", "°F", "ninety-eight six", 98.6, []),
        ("Temp", "°C", "38 2 hours after Tylenol", 38, []),
        ("Total In", None, "500 mL", 500, []),
        ("Ejection fraction", None, "55 percent", 55, []),
        ("Wound length, left foot", None, "3 cm", 3, []),
        ("Wound length", "cm", "20 by 30 mm", 2, ["converted"]),
        ("Meal eaten", "%", "ate half", 50, ["converted"]),
        ("Meal eaten", "%", "ate ¾", 75, ["converted"]),
        ("Meal eaten", "%", "ate 3/4", 75, ["converted"]),
        ("FiO2", "%", "point four", 40, ["converted"]),
        ("Glucose", "mmol/L", "sugar 180", 10, ["converted"]),
        ("Glucose", "mmol/L", "sugar 45", 45, ["unit_assumed"]),
        ("Heparin", "units/kg/hr", "1000 units", 1000, ["unit_assumed"]),
        ("RASS", None, "RASS-2", -2, []),
        ("Fluid balance", "mL", "500 negative", -500, []),
        ("Urine output", "mL", "less than 30 mL", 30, ["approximate"]),
        ("Heart rate", None, "pulse 820", 820, ["implausible"]),
        ("SpO2", "%", "sats ninety\nfour", 94, []),
        ("Temp", "°C", "thirty seven\npoint five", 37.5, []),
    ],
)
def test_a_number_is_stored_in_the_rows_unit(name, unit, said, value, flags):
    number = first_number(name, unit, said)
    assert (number.value, list(number.flags)) == (value, flags)


@pytest.mark.parametrize(
    "name, unit, said",
    [
        ("Norepinephrine", "mcg/kg/min", "12 mL an hour"),
        ("IV rate", "mL/h", "a liter over eight hours"),
        ("Potassium", "mEq/h", "50 mL/hr"),
        ("Oral intake", "mL", "two cups"),
        ("Oral intake", "mL", "drank half"),
        ("Distance walked", "m", "30 steps"),
        ("Nitric oxide", "ppm", "two liters"),
    ],
)
def test_an_amount_of_something_else_is_never_stored(name, unit, said):
    assert first_number(name, unit, said) is None


@pytest.mark.parametrize(
    "name, said, value",
    [
        ("BP", "one twenty over eighty", "120/80"),
        ("BP", "systolic 120 to 130", "systolic 120 to 130"),
        ("Wound size", ".5 cm, uh, deep", ".5 cm, deep"),
        ("IV fluid", "LR at one twenty five", "LR at 125"),
    ],
)
def test_text_is_stored_in_chart_form(name, said, value):
    heard, turns = statement(said)
    assert text_for(Row("1", name, "STRING"), heard, 0, heard.end, turns) == value
