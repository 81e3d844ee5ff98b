import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinscribe.language.amounts import find_amounts
from clinscribe.language.numbers import in_words
from clinscribe.language.times import read_clock
from clinscribe.language.units import convert, parse_unit
from clinscribe.language.words import split_words


def amounts(said):
    words = split_words(said)
    return find_amounts(words, 0, len(words))


@pytest.mark.parametrize(
    "said, values",
    [
        ("pulse eighty-two", [82]),
        ("one twenty over eighty", [120, 80]),
        ("one twenty two", [122]),
        ("one oh one point four", [101.4]),
        ("a hundred and one point two", [101.2]),
        ("one forty, one thirteen", [140, 113]),
        ("one forty one thirteen", [140, 113]),
        ("one forty one over ninety", [141, 90]),
        ("pulse eighty one twenty over sixty", [80, 120, 60]),
        ("one sixty over one hundred", [160, 100]),
        ("twelve hundred", [1200]),
        ("twelve fifty", [1250]),
        ("two thousand three hundred and ten", [2310]),
        ("three twenty-five", [325]),
        ("one, uh, twenty", [1, 20]),
        ("one um twenty", [120]),
        ("point oh five", [0.05]),
        ("zero point one two five", [0.125]),
        ("thirty seven point two ninety four percent", [37.2, 94]),
        ("thirty seven point two two liters", [37.2, 2]),
        ("one and a half liters", [1.5]),
        ("a liter and a half", [1.5]),
        ("1 1/2 L", [1.5]),
        ("2½ liters", [2.5]),
        ("three quarters", [0.75]),
        ("RASS minus two", [-2]),
        ("RASS -2", [-2]),
        ("2-3 liters", [2, 3]),
        ("temp 37,5", [37.5]),
        ("1,250 mL", [1250]),
        ("Pulse 80.Temp 37", [80, 37]),
        ("f i o two forty percent", [40]),
        ("SpO2 94", [94]),
        ("at this point two liters", [2]),
        ("five foot six", [5.5]),
        ("seven pounds four ounces", [7.25]),
        ("1 1/4 liters", [1.25]),
        ("half of a liter", [0.5]),
        ("72,55 kg", [72.55]),
        ("0,25 mg", [0.25]),
        ("temp 37,5, pulse 80", [37.5, 80]),
        ("point one twenty five milligrams", [0.125]),
        ("2 hundred ml", [200]),
        ("two thousand, five hundred", [2500]),
        ("one zero five", [105]),
        ("a couple hundred mls", []),
        ("RASS:-2", [-2]),
        ("100 feet 1 assist", [100, 1]),
        ("5'6''", [5.5]),
        ("oh two liters", [2]),
        ("someone often phones", []),
    ],
)
def test_numbers_are_read_as_a_nurse_means_them(said, values):
    assert [amount.value for amount in amounts(said)] == values


@given(st.integers(0, 9999), st.sampled_from(["", ".4", ".05", ".25"]), st.booleans())
def test_any_number_survives_being_spoken(whole, decimals, shorthand):
    [amount] = amounts("it is " + in_words(f"{whole}{decimals}", shorthand))
    assert amount.value == float(f"{whole}{decimals}")


def test_a_recogniser_stuck_in_a_loop_is_read_to_its_end():
    said = "twenty one " * 2000
    assert split_words(said)[-1].end == len(said) - 1


NUMBER_TALK = "one two twenty hundred thousand oh point and a half quarter - / . 7 0 minus foot pounds per to past :"


@given(st.one_of(st.text(), st.lists(st.sampled_from(NUMBER_TALK.split())).map(" ".join)))
def test_any_text_splits_into_words_in_order_and_in_place(text):
    words = split_words(text)
    edges = [edge for word in words for edge in (word.start, word.end)]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)
    assert all(0 <= amount.start < amount.end <= len(words) for amount in find_amounts(words, 0, len(words)))
    clock = read_clock(words)
    assert clock is None or 0 <= clock.minutes < 24 * 60


@pytest.mark.parametrize(
    "said, unit, value",
    [
        ("one point five liters", "mL", 1500),
        ("eight ounces", "mL", 240),
        ("98.6 Fahrenheit", "°C", 37),
        ("37 degrees Celsius", "Â°F", 98.6),
        ("220 pounds", "kg", 99.79),
        ("six feet", "cm", 182.88),
        ("two liters", "L/min", 2),
        ("five mics per kilo per minute", "mcg/kg/min", 5),
        ("two milligrams a minute", "mg/hr", 120),
    ],
)
def test_units_convert(said, unit, value):
    [amount] = amounts(said)
    assert convert(amount.value, amount.unit, parse_unit(unit)) == pytest.approx(value, abs=0.01)


@pytest.mark.parametrize("said, unit", [("ten mls an hour", "mcg/kg/min"), ("8 mcg per minute", "mcg/kg/min")])
def test_a_dose_is_never_converted_to_another_kind_of_dose(said, unit):
    [amount] = amounts(said)
    assert convert(amount.value, amount.unit, parse_unit(unit)) is None


@pytest.mark.parametrize(
    "said, time, is_sure",
    [
        ("at 0400", "04:00", True),
        ("at oh eight hundred", "08:00", True),
        ("at oh three twenty five", "03:25", True),
        ("at oh two fifteen", "02:15", True),
        ("at fourteen thirty", "14:30", True),
        ("at 2:15 p.m.", "14:15", True),
        ("at six this morning", "06:00", True),
        ("at 12 am", "00:00", True),
        ("at ten at night", "22:00", True),
        ("at two tonight", "02:00", True),
        ("at oh oh fifteen", "00:15", True),
        ("quarter to twelve this morning", "11:45", True),
        ("ten minutes past two", "02:10", False),
        ("at noon", "12:00", True),
        ("at half past two", "02:30", False),
        ("at quarter to nine", "08:45", False),
        ("at eight o'clock", "08:00", False),
    ],
)
def test_clock_times(said, time, is_sure):
    clock = read_clock(split_words(said))
    assert (str(clock), clock.is_sure) == (time, is_sure)


@pytest.mark.parametrize("said", ["twenty minutes ago", "an hour after midnight", "two to three pm", "at 2560"])
def test_what_is_not_a_time_of_day_gives_none(said):
    assert read_clock(split_words(said)) is None
