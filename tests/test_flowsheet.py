"""The bundled model, on speech as nurses give it."""

import json

import pytest
from flowsheet_traps import run_traps
from hypothesis import given
from hypothesis import strategies as st

from clinscribe import Flowsheet, FlowsheetExtractor, Row, Transcript

JUMBLE = "pulse temp at one twenty oh point 0800 37 over / - . , um \n denies or sorry left half mls feet pm ²"


def charted(chart):
    return {observation.id: observation.value for observation in chart.observations}


def extractor(*rows, **options):
    return FlowsheetExtractor(Flowsheet(rows), **options)


@pytest.mark.parametrize(
    "said, values",
    [
        ("Pulse is eighty-two.", {"heart_rate": 82}),
        ("Pulse ninety, sorry, seventy.", {"heart_rate": 70}),
        ("Pressure one twenty over eighty.", {"systolic_blood_pressure": 120, "diastolic_blood_pressure": 80}),
        ("Satting 94 on two liters.", {"oxygen_saturation": 94, "oxygen_flow_rate": 2}),
        ("um resps eighteen uh pulse one twenty two", {"respiratory_rate": 18, "heart_rate": 122}),
        ("Denies pain.", {"pain_score": 0}),
        ("Denies dizziness, nausea or vomiting.", {"dizziness": "No", "nausea": "No", "vomiting": "No"}),
        ("Pulse 64. Disregard that. Resps 18.", {"respiratory_rate": 18}),
        ("Nausea: none.", {"nausea": "No"}),
        ("She ate half her lunch.", {"meal_eaten": 50}),
        ("Wheezes in both lungs.", {"left_lung_sounds": ["Wheezes"], "right_lung_sounds": ["Wheezes"]}),
        ("Two plus edema in the left leg.", {"left_leg_edema": "2+"}),
        ("Belly is soft and non-tender.", {"abdomen": ["Soft", "Non-tender"]}),
        ("Braden moisture is a three.", {"braden_moisture": "3 - Occasionally moist"}),
        ("The wound is on the left heel.", {"wound_location": "left heel"}),
        ("Temp 37.1, resps 16. Go back, I misread it, temp 38.1.", {"temperature": 38.1, "respiratory_rate": 16}),
    ],
)
def test_exactly_what_was_said_is_charted(ward, said, values):
    assert charted(ward.extract(said)) == values


@pytest.mark.parametrize(
    "said, why",
    [
        ("Her temperature was 39.2 last night.", "past"),
        ("We will walk him in the hallway tomorrow.", "planned"),
        ("Call the doctor if the pulse goes above 120.", "conditional"),
        ("His wife has been vomiting.", "other_person"),
        ("She refused to be weighed.", "declined"),
        ("Potassium is 3.1.", "no_row"),
        ("Good morning, this is bed twelve.", "not_clinical"),
    ],
)
def test_what_is_not_charted_is_listed_with_its_reason(ward, said, why):
    chart = ward.extract(said)
    assert not chart.observations
    assert {item.why for item in chart.set_aside} == {why}


def pressures(chart):
    """In the order spoken, systolic before diastolic."""
    return [each.value for each in chart.observations if each.id.endswith("stolic_blood_pressure")]


@pytest.mark.parametrize(
    "said, numbers",
    [
        ("BP 150 over 90. Recheck 132 over 84.", [150, 90, 132, 84]),
        ("Blood pressure 120/80 lying and 100/60 standing.", [120, 80, 100, 60]),
        ("Pressure 142/88 in the left arm, 138/84 in the right.", [142, 88, 138, 84]),
        ("Blood pressure one seventy over ninety five then one fifty five over ninety.", [170, 95, 155, 90]),
    ],
)
def test_repeated_blood_pressures_are_charted_whole_and_flagged(ward, said, numbers):
    chart = ward.extract(said)
    assert pressures(chart) == numbers
    assert all("conflicting" in each.flags for each in chart.observations if each.value in numbers)


@pytest.mark.parametrize(
    "said",
    [
        "BP 118/76, gave his 70/30 insulin.",
        "BP 118/76, down from 150/90.",
        "BP 118/76, goal is under 140/90.",
        "BP 150 over 76, sorry, 118 over 76.",
    ],
)
def test_other_pairs_of_numbers_are_not_a_second_blood_pressure(ward, said):
    assert pressures(ward.extract(said)) == [118, 76]


@pytest.mark.parametrize(
    "foreign",
    [
        "La presión arterial es 120 sobre 80, el pulso es 90 y no tiene fiebre",
        "Der Blutdruck ist 130 zu 85, sie hat keine Schmerzen und Temperatur 37,2",
        "Bệnh nhân tỉnh, mạch 80, huyết áp 120/80, không đau ngực",
    ],
)
def test_another_language_is_set_aside_and_the_english_around_it_is_charted(ward, foreign):
    assert not ward.extract(foreign).observations
    chart = ward.extract(f"Resps 18. {foreign}. Sats 95 percent.")
    assert charted(chart) == {"respiratory_rate": 18, "oxygen_saturation": 95}
    assert [(item.why, item.evidence[0].quote) for item in chart.set_aside] == [("other_language", foreign)]


@pytest.mark.parametrize("between", [". ", "\n"])
def test_short_english_readings_survive_beside_a_patients_own_language(ward, between):
    chart = ward.extract(between.join(["Pulse 82", "Temp 37.5", "Resps 18", "me duele mucho", "no puedo respirar"]))
    assert charted(chart) == {"heart_rate": 82, "temperature": 37.5, "respiratory_rate": 18}


def test_a_repeated_pressure_stays_out_of_rows_for_the_other_arm():
    rows = [Row(half, f"Left arm {half} blood pressure", "NUMERIC") for half in ("systolic", "diastolic")]
    chart = FlowsheetExtractor(Flowsheet(rows)).extract("BP 142/88 in the left arm, 138/84 in the right.")
    assert [each.value for each in chart.observations] == [142, 88]


def test_shorthand_is_not_taken_for_another_language(ward):
    chart = ward.extract("A&Ox3 PERRLA MAE afebrile normotensive abd soft NT ND BSx4 CTAB HR 72 RR 16 SpO2 98 RA")
    assert charted(chart)["heart_rate"] == 72 and "other_language" not in {item.why for item in chart.set_aside}


def test_a_conversion_and_an_impossible_value_are_charted_and_flagged(ward):
    temperature, pulse = ward.extract("Temperature one oh one point three. Pulse 820.").observations
    assert (temperature.value, temperature.unit, temperature.flags) == (38.5, "°C", ("converted",))
    assert (pulse.value, pulse.flags) == (820, ("implausible",))


def test_critical_values_are_charted_like_any_other(ward):
    chart = ward.extract("Pulse 28, resps 4, sats 61 percent, temp 41.8, blood sugar 1.2.")
    assert list(charted(chart).values()) == [28, 4, 61, 41.8, 1.2]


def test_one_row_at_two_times_gives_two_readings(ward):
    chart = ward.extract("At 0800 pulse was 72. At noon pulse was 96.")
    assert [(o.value, o.time, o.flags) for o in chart.observations] == [(72, "08:00", ()), (96, "12:00", ())]


def test_a_finding_said_twice_is_one_value_with_both_places(ward):
    [nausea] = ward.extract("Café day. No nausea.\nNurse: No nausea.").observations
    assert [(e.turn, e.start, e.end) for e in nausea.evidence] == [(1, 10, 19), (2, 0, 9)]


def test_nothing_is_lost_in_a_long_dictation_and_every_quote_is_exact(ward):
    readings = list(range(105, 705, 10))
    transcript = Transcript.parse(" ".join(f"She is résting, um, quietly. Urine output {n} mL." for n in readings))
    chart = ward.extract(transcript)
    assert chart.values("urine_output") == readings
    for item in (*chart.observations, *chart.set_aside):
        assert all(transcript.turns[0].text[e.start : e.end] == e.quote for e in item.evidence)


def test_a_result_does_not_depend_on_the_rest_of_its_batch(ward):
    _, second, empty = ward.extract_many(["Temp 40.1, very agitated.", "Pulse 64, lungs clear.", " "])
    assert second.observations == ward.extract("Pulse 64, lungs clear.").observations
    assert "empty" in empty.error and "observations" not in empty.to_dict()


def test_another_hospitals_rows_keep_their_ids_spellings_and_unit_rows():
    hospital = extractor(
        Row("101", "NIBP", "STRING"),
        Row("102", "O2 Device", "SINGLE_SELECT", ("None (Room air)", "NC", "NRB")),
        Row("103", "Weight", "NUMERIC"),
        Row("104", "Weight unit", "SINGLE_SELECT", ("kg", "lb")),
        Row("105", "Pulse", "NUMERIC"),
    )
    chart = hospital.extract("Pressure's one forty over ninety, on room air, weighs 180 pounds.")
    assert charted(chart) == {"101": "140/90", "102": "None (Room air)", "103": 180, "104": "lb"}


def test_a_side_that_is_called_normal_gets_no_finding():
    options = ("Right arm weakness", "Left arm weakness", "Right leg weakness", "Left leg weakness")
    hospital = extractor(Row("deficit", "Motor deficit", "MULTI_SELECT", options), Row("hr", "Pulse", "NUMERIC"))
    assert charted(hospital.extract("The left leg is weak. The right leg is fine.")) == {
        "deficit": ["Left leg weakness"]
    }


def test_groups_and_synonyms_tell_rows_apart():
    colors = ("Yellow", "Brown", "Green")
    hospital = extractor(
        Row("urine", "Color", "SINGLE_SELECT", colors, group="Urine"),
        Row("stool", "Color", "SINGLE_SELECT", colors, group="Stool"),
        Row("zq", "ZQ-7", "NUMERIC", synonyms=("wobble score",)),
    )
    chart = hospital.extract("Urine is yellow. Stool is brown. Wobble score is 4.")
    assert charted(chart) == {"urine": "Yellow", "stool": "Brown", "zq": 4}


def test_signed_charts_teach_a_hospitals_own_phrase(tmp_path):
    rows = (Row("hr", "Pulse", "NUMERIC"), Row("path", "Care pathway", "SINGLE_SELECT", ("Standard", "Enhanced")))
    signed = [
        {
            "transcript": f"Pulse {pulse}. She is on the butterfly scheme.",
            "observations": [{"id": "hr", "value": pulse}, {"id": "path", "value": "Enhanced"}],
        }
        for pulse in range(60, 72)
    ]
    (tmp_path / "signed.jsonl").write_text("\n".join(map(json.dumps, signed)))
    said = "He is on the butterfly scheme. Pulse 90."
    assert charted(extractor(*rows).extract(said)) == {"hr": 90}
    for _ in ("fitted", "cached"):
        adapted = extractor(*rows, examples=tmp_path / "signed.jsonl")
        assert charted(adapted.extract(said)) == {"hr": 90, "path": "Enhanced"}
        assert charted(adapted.extract("Pulse 90.")) == {"hr": 90}


def test_the_shared_traps(shared):
    synur = FlowsheetExtractor(Flowsheet.read(shared / "data/synur/schema.json"))
    outcomes = run_traps(synur, shared / "cases/flowsheet_traps.jsonl")
    assert [outcome.trap["id"] for outcome in outcomes if outcome.forbidden] == []
    assert sum(not outcome.missing for outcome in outcomes) >= 0.9 * len(outcomes)


@given(st.one_of(st.text(), st.lists(st.sampled_from(JUMBLE.split(" ")), max_size=40).map(" ".join)))
def test_any_speech_gives_a_chart_whose_quotes_are_exact(ward, said):
    [chart] = ward.extract_many([said])
    turns = {} if chart.error else {turn.number: turn.text for turn in Transcript.parse(said).turns}
    for item in (*chart.observations, *chart.set_aside):
        assert item.evidence and all(turns[e.turn][e.start : e.end] == e.quote for e in item.evidence)
    assert not chart.error or "empty" in chart.error
