"""From labelled words to an order's details. The labels stand in for the networks, so only the code is on trial."""

import pytest

from clinscribe import Transcript
from clinscribe.language.talk import Talk
from clinscribe.orders.local.details import description, details
from clinscribe.orders.local.last_word import replaced_parts, without_repeats
from clinscribe.orders.local.parts import Part
from clinscribe.orders.local.repeats import distinct
from clinscribe.orders.result import Order
from clinscribe.orders.train.corpus import marked, read_scripts


def test_a_decimal_written_with_spaces_is_one_number_but_two_sentences_are_not():
    assert "2.5" in Talk.of(Transcript.parse("take two . five milligrams")).said
    assert "8.2" not in Talk.of(Transcript.parse("the pain is an eight . two days ago i fell")).said


@pytest.fixture
def written(tmp_path):
    def written(labelled):
        (tmp_path / "visit.txt").write_text(f"D: {labelled}")
        talk, marks = marked(read_scripts(tmp_path / "visit.txt")[0])
        [name] = (mark for mark in marks if mark.kind)
        parts = [Part(mark.label, mark.start, mark.end) for mark in marks if not mark.kind]
        parts = without_repeats(talk, [part for part in parts if part not in replaced_parts(talk, parts)])
        return description(talk, name, "new", parts), details(talk, name, parts)

    return written


@pytest.mark.parametrize(
    "said, dose",
    [
        ("one twenty five micrograms", {"dose": 125, "unit": "mcg"}),
        ("half a tablet", {"dose": 0.5, "unit": "tablet"}),
        ("a gram", {"dose": 1, "unit": "g"}),
        ("fifteen milligrams per kilo", {"dose": 15, "unit": "mg/kg"}),
        ("25 to 50 mg", {"dose": 25, "dose_max": 50, "unit": "mg"}),
        ("forty", {"dose": 40}),
        ("875/125 mg", {"dosing": "875/125 mg"}),
        ("ten forty milligrams", {"dosing": "ten forty milligrams"}),
        ("one ten milligram tablet", {"dosing": "one ten milligram tablet"}),
        ("up to 40 mg", {"dosing": "up to 40 mg"}),
        ("two more", {"dosing": "2 more"}),
    ],
)
def test_a_dose_is_a_number_only_where_it_has_one_reading(written, said, dose):
    assert written(f"Take [drug|a med new] [{said}|a dose].")[1] == {"drug": "drug", **dose}


@pytest.mark.parametrize(
    "labelled, described",
    [
        ("[daily|a freq] [for a week|a dur], then [twice daily|a freq]", "daily for a week then twice daily"),
        ("[5 mg|a dose] [Mondays|a freq], [2 mg|a dose] [Tuesdays|a freq], [5 mg|a dose] [Fridays|a freq]", None),
        ("[10 units|a dose] [at eight|a freq] and actually [6 units|a dose] [at night|a freq]", None),
        ("[40 mg|a dose], or rather [10 mg|a dose]", "10 mg"),
        ("[20 mg|a dose], not [40 mg|a dose]", "20 mg"),
        ("[daily|a freq]. Whoa, not daily, [weekly|a freq]", "weekly"),
        ("[left eye|a site], not [right eye|a site]", "left eye"),
        ("from [20 mg|a dose] to [40 mg|a dose]", "40 mg"),
        ("[ten mg|a dose] [daily|a freq]. So that's [10 mg|a dose] [daily|a freq]", "ten mg daily"),
        ("[left eye|a site]. It's the other. So it is, [right eye|a site]", "right eye"),
    ],
)
def test_steps_are_kept_and_the_last_word_wins(written, labelled, described):
    every_part = " ".join(piece.split("|")[0] for piece in labelled.split("[")[1:])
    assert written(f"[drug|a med new] {labelled}")[0] == f"drug {described or every_part}"


@pytest.mark.parametrize(
    "said, place",
    [
        ("of your left wrist", {"site": "wrist", "side": "left"}),
        ("both knees", {"site": "knees", "side": "both"}),
        ("right on the lump", {"site": "right on the lump"}),
        ("right knee and chest", {"site": "right knee and chest"}),
    ],
)
def test_a_side_is_given_only_where_it_is_plain(written, said, place):
    assert written(f"[scan|a img new] [{said}|a site]")[1] == {"modality": "scan", **place}


@pytest.mark.parametrize(
    "said, read",
    [
        ("two point five three times a day", "2.5 3 times a day"),
        ("thirty six hourly", "30 6 hourly"),
        ("four hundred two or three times", "400 2 or 3 times"),
        ("five hundred two tablets", "500 2 tablets"),
        ("twenty eight tablets", "28 tablets"),
        ("twenty five times three days", "25 times 3 days"),
        ("p.o. b.i.d. mm-hmm , do n't", "po bid don't"),
    ],
)
def test_a_dose_is_not_run_into_the_count_after_it(said, read):
    assert Talk.of(Transcript.parse(said)).said == [*read.split(), "."]


@pytest.mark.parametrize(
    "kind, first, second, count",
    [
        ("followup", {"interval": "4 weeks"}, {"interval": "a month"}, 1),
        ("followup", {"interval": "2 weeks"}, {"interval": "soon"}, 1),
        ("followup", {"interval": "48 hours"}, {"interval": "2 months"}, 2),
        ("followup", {"interval": "Monday"}, {"interval": "September"}, 2),
        ("lab", {"test": "potassium"}, {"test": "blood work", "timing": "today"}, 1),
        ("lab", {"test": "potassium"}, {"test": "blood work", "timing": "in 6 months"}, 2),
    ],
)
def test_an_order_that_only_says_another_again_is_dropped(kind, first, second, count):
    orders = [Order(kind, "new", str(said), None, (), said, 0.9, (), ()) for said in (first, second)]
    assert distinct(orders) == (orders[:count], orders[count:])
