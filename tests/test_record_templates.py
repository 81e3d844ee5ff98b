import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinscribe import Field, InputError, Template
from clinscribe.record.local.placing import place

KNOWN = [field.name for field in Template.read("consultation").fields]
CLINIC = Template((Field("Reason for visit", "Why they came"), Field("Plan", "Treatment, and advice")))


def sources(**descriptions):
    return place(Template(tuple(Field(*field) for field in descriptions.items())), KNOWN)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.toml", '"Reason for visit" = "Why they came"\r\nPlan = "Treatment, and advice"'),
        ("t.json", '{"Reason for visit": "Why they came", "Plan": "Treatment, and advice"}'),
        (
            "t.JSON",
            '{"name": "clinic", "Fields": [{"Name": "Reason for visit", "Description": "Why they came"},'
            '{"name": "Plan", "description": "Treatment, and advice"}]}',
        ),
        ("t.yaml", "fields:\n  Reason for visit: Why they came\n  Plan:\n    description: Treatment, and advice"),
        ("t.txt", "# Our clinic\nReason for visit: Why they came\n\nPlan: Treatment, and advice\n"),
        ("t.csv", 'Our clinic,\nName,Description\nReason for visit,Why they came\n,\nPlan,"Treatment, and advice"'),
        ("t.csv", "Description;Field\nWhy they came;Reason for visit\nTreatment, and advice;Plan"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_template_reads_the_same_however_it_was_saved(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert Template.read(tmp_path / name) == CLINIC


def test_a_field_called_name_is_no_header(tmp_path):
    (tmp_path / "t.csv").write_text("Plan,What happens next\nName,Who the patient is")
    assert [field.name for field in Template.read(tmp_path / "t.csv").fields] == ["Plan", "Name"]


def test_the_bundled_templates_leave_nothing_out():
    assert place(Template.read("consultation"), KNOWN) == {name: (name,) for name in KNOWN}
    soap = place(Template.read("SOAP"), KNOWN)
    assert [source for each in soap.values() for source in each] == KNOWN
    assert soap["objective"] == ("examination", "results")


def test_fields_are_renamed_by_their_usual_names():
    assert sources(HPI="", PMHx="", CurrentMeds="", Impression="") == {
        "HPI": ("present_illness",),
        "PMHx": ("past_medical_history",),
        "CurrentMeds": ("medications",),
        "Impression": ("preliminary_diagnosis",),
    }


def test_a_description_says_what_an_unusual_name_holds():
    assert sources(why="Why the patient came in", tablets="Current medications and drug allergies") == {
        "why": ("chief_complaint",),
        "tablets": ("medications", "allergies"),
    }


def test_a_broad_field_takes_only_what_no_other_asks_for():
    placed = sources(history="", allergies="", assessment_and_plan="")
    assert "family_history" in placed["history"]
    assert "allergies" not in placed["history"]
    assert placed["assessment_and_plan"] == ("preliminary_diagnosis", "treatment_recommendations")


def test_a_description_does_not_widen_an_exact_name():
    placed = sources(Allergies="Drug and food allergies", social_history="Smoking, alcohol, drugs")
    assert placed == {"Allergies": ("allergies",), "social_history": ("social_history",)}


def test_only_a_list_in_a_name_is_read_as_one():
    placed = sources(treatment_history="", plan_and_follow_up="")
    assert placed == {"treatment_history": (), "plan_and_follow_up": ("treatment_recommendations",)}


def test_present_drugs_never_land_in_the_plan():
    assert sources(plan="Medications, tests and advice") == {"plan": ("treatment_recommendations",)}


@pytest.mark.parametrize(
    "field",
    [{"billing_code": "The code for the diagnosis"}, {"travel_history": ""}, {"pets": "Animals, not allergies"}],
)
def test_a_field_that_the_model_does_not_know_is_not_guessed_at(field):
    assert sources(plan="", **field)[next(iter(field))] == ()


def test_from_settles_it(tmp_path):
    (tmp_path / "t.toml").write_text('Befund = { from = ["results", "examination"] }\nresults = ""')
    assert place(Template.read(tmp_path / "t.toml"), KNOWN) == {"Befund": ("examination", "results"), "results": ()}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": {"from": "mood"}}', "no field mood"),
        ('{"a": {"from": "age"}, "b": {"from": "age"}}', "Two fields"),
        ('["plan", "Plan"]', "Field 2 has no name, or that of an earlier one"),
        ('["weather"]', "can fill none"),
        ("[]", "from 1 to 200 fields"),
        ('{"plan": ', "broken"),
    ],
)
def test_a_faulty_template_says_what_is_wrong(tmp_path, text, message):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(InputError, match=message):
        place(Template.read(tmp_path / "t.json"), KNOWN)


@given(
    st.lists(st.sampled_from([*'{}[]":=,;\t\n-#&*! ', "plan", "from", "fields", "description", "1"])).map("".join),
    st.sampled_from(["json", "toml", "yaml", "txt"]),
)
def test_no_file_gives_a_traceback(tmp_path_factory, text, suffix):
    path = tmp_path_factory.getbasetemp() / f"template.{suffix}"
    path.write_text(text)
    with contextlib.suppress(InputError):
        assert any(place(Template.read(path), KNOWN).values())
