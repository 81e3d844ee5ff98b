import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinscribe import Field, InputError, RecordExtractor, Template, Transcript
from clinscribe.cli.main import main

EXAMPLE = Path(__file__).parents[1] / "src/clinscribe/record/data/example.txt"


@pytest.fixture(scope="module")
def knee(scribe):
    return scribe.extract(Transcript.read(EXAMPLE))


def text_of(note):
    return " ".join(note.record.values())


def test_a_question_and_its_answer_become_one_statement(scribe):
    note = scribe.extract("Doctor: Any fever?\nPatient: No, none.")
    assert {field: text for field, text in note.record.items() if text} == {"review_of_systems": "Denies fever."}
    assert [each.quote for each in note.evidence["review_of_systems"]] == ["Any fever?", "No, none."]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("age", "58"),
        ("gender", "female"),
        ("chief_complaint", "Left knee pain."),
        ("present_illness", "3 weeks ago"),
        ("medications", "10 mg"),
        ("allergies", "penicillin"),
        ("family_history", "Her mother had gout."),
        ("examination", "No effusion."),
        ("results", "no fracture"),
        ("preliminary_diagnosis", "ligament sprain"),
        ("treatment_recommendations", "naproxen 500 mg twice a day"),
        ("treatment_recommendations", "If it is not better in 2 weeks"),
    ],
)
def test_each_fact_is_in_its_field(knee, field, words):
    assert words in knee.record[field]


def test_small_talk_slips_and_fields_not_discussed_stay_out(knee):
    assert knee.record["social_history"] == ""
    assert not re.search(r"drive|250|\bum\b|\?|\b(I|you|he)\b", text_of(knee))


def test_small_talk_alone_gives_an_empty_note(scribe):
    assert not scribe.extract("Doctor: Good morning! Did you find parking?\nPatient: Yes, thanks.").statements


def test_an_unanswered_question_is_no_finding(scribe):
    assert "chest pain" not in text_of(scribe.extract("Doctor: Do you have any chest pain?")).lower()


def test_a_gender_that_was_not_said_is_not_guessed(scribe):
    note = scribe.extract("Doctor: Hi, Susan. Do you smoke?\nPatient: I smoke a pack a day, and I live with my sister.")
    assert "a pack a day" in note.record["social_history"]
    assert not re.search(r"\b(he|she|his|her|female)\b", text_of(note), re.IGNORECASE)


def test_a_plan_that_is_taken_back_is_set_aside(scribe):
    note = scribe.extract(
        "Doctor: I'll start you on meloxicam 15 mg once a day.\nPatient: I had a stomach ulcer last year.\n"
        "Doctor: Oh, then forget the meloxicam. Take acetaminophen instead."
    )
    assert "15 mg" not in text_of(note)
    assert "acetaminophen" in note.record["treatment_recommendations"]


def test_cancel_that_takes_back_the_plan_before_it(scribe):
    note = scribe.extract("Doctor: I'll order an echocardiogram.\nPatient: I had one in May.\nDoctor: Oh, cancel that.")
    assert "Will order" not in text_of(note)


def test_a_denial_never_hides_what_was_reported(scribe):
    note = scribe.extract(
        "Patient: I've had chest pain for two days.\nDoctor: Do you smoke?\nPatient: No.\n"
        "Doctor: Any chest pain?\nPatient: No."
    )
    assert "chest pain for 2 days" in note.record["present_illness"]
    assert "Denies chest pain" not in text_of(note)
    assert "conflicting" in [item.why for item in note.set_aside]


def test_no_known_allergies_does_not_stand_beside_an_allergy(scribe):
    note = scribe.extract("Doctor: Your chart says no known allergies.\nPatient: Actually I'm allergic to codeine.")
    assert note.record["allergies"] == "The patient is allergic to codeine."


def test_a_short_fact_is_not_passed_over_for_a_longer_one_after_it(scribe):
    note = scribe.extract("Doctor: Any fever?\nPatient: No, none. But my left knee has been swollen for three days.")
    assert "denies fever" in text_of(note).lower() and "swollen for 3 days" in text_of(note)


def test_the_end_of_a_long_visit_is_read(scribe):
    chatter = "Doctor: How was the traffic this morning?\nPatient: Not too bad, thank you for asking.\n" * 700
    note = scribe.extract(chatter + "Doctor: I'm going to order a chest x-ray.")
    assert note.evidence["treatment_recommendations"][0].turn == 1401


def test_speech_in_another_language_is_an_error_and_not_an_empty_note(scribe):
    with pytest.raises(InputError, match="not in English"):
        scribe.extract("Doctor: ¿Desde cuándo tiene dolor en la rodilla?\nPatient: Desde hace tres semanas, doctora.")


@settings(max_examples=30)
@given(st.lists(st.sampled_from([*EXAMPLE.read_text().splitlines(), "é 5 .", "?", "Patient: um", "左"]), min_size=1))
def test_every_statement_quotes_the_transcript_and_holds_no_number_beyond_it(scribe, lines):
    transcript = Transcript.parse("\n".join(["Doctor: Come in and have a seat over there, please.", *lines]))
    turns = {turn.number: turn.text for turn in transcript.turns}
    spelled = {"2": "two", "3": "three", "10": "ten", "250": "two fifty", "500": "five hundred"}
    for statement in scribe.extract(transcript).statements:
        assert statement.evidence
        assert all(turns[each.turn][each.start : each.end] == each.quote for each in statement.evidence)
        quoted = " ".join(each.quote for each in statement.evidence)
        assert all(spelled.get(number, number) in quoted for number in re.findall(r"\d+", statement.text))


def test_a_template_renames_merges_and_leaves_out():
    template = Template((Field("Drugs", "Medications and allergies"), Field("Plan"), Field("Billing code")))
    note = RecordExtractor(template).extract(Transcript.read(EXAMPLE))
    assert list(note.record) == ["Drugs", "Plan", "Billing code"]
    assert re.search("10 mg.*penicillin", note.record["Drugs"])
    assert note.unfilled == ("Billing code",)
    assert any(item.why == "no_field" and "gout" in item.evidence[-1].quote for item in note.set_aside)


def test_soap_as_json_lines(capsys):
    assert main(["record", str(EXAMPLE), "--template", "soap", "--format", "jsonl"]) == 0
    line = json.loads(capsys.readouterr().out)
    assert list(line["record"]) == list(line["evidence"]) == ["subjective", "objective", "assessment", "plan"]
    assert "no fracture" in line["record"]["objective"]


def test_markdown_keeps_text_as_text_and_names_what_it_cannot_fill(tmp_path, capsys):
    (tmp_path / "visit.jsonl").write_text(json.dumps({"id": "<img src=x>*", "transcript": EXAMPLE.read_text()}))
    (tmp_path / "template.txt").write_text("Plan: what happens next\nPets: animals at home")
    arguments = [tmp_path / "visit.jsonl", "--template", tmp_path / "template.txt", "-o", tmp_path / "note.md"]
    assert main(["record", *map(str, arguments)]) == 0
    note = (tmp_path / "note.md").read_text()
    assert note.startswith(r"# \<img src=x\>\*")
    assert "## Pets\n\n*The model cannot fill this field.*" in note
    assert "cannot fill Pets" in capsys.readouterr().err


def test_the_table_shows_each_statement_with_its_turns(capsys):
    assert main(["record", str(EXAMPLE)]) == 0
    assert re.search(r"Review of systems +Denies fever or chills\. +3, 4", capsys.readouterr().out)
