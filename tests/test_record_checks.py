"""The checks and the wording, on statements that are given rather than written by the model."""

import numpy as np
import pytest

from clinscribe import Transcript
from clinscribe.language.talk import Talk
from clinscribe.record.alignment import Aligner
from clinscribe.record.checks.evidence import Claim
from clinscribe.record.checks.support import Checker
from clinscribe.record.identity import Identity
from clinscribe.record.lexicon import Lexicon
from clinscribe.record.local.rendering import Renderer
from clinscribe.runtime.model import Model


@pytest.fixture(scope="module")
def model():
    return Model("record")


def taken(model, speech, statement):
    talk = Talk.of(Transcript.parse(speech))
    words = Talk.of(Transcript.parse(statement)).said[:-1]
    return talk, Aligner(talk.said, Lexicon.of(model.settings)).align(words)


def fault(model, speech, statement):
    talk, words = taken(model, speech, statement)
    return Checker(True, model.piecer.is_whole).fault(Claim.of(talk, words, np.zeros(len(talk.words))))


@pytest.mark.parametrize(
    ("kind", "speech", "false", "true"),
    [
        ("negation", "Patient: I have a cough.", "Denies cough", "Reports cough"),
        ("answer", "Doctor: Any fever?\nPatient: No, none.", "Reports fever", "Denies fever"),
        ("negation", "Doctor: Any fever?\nPatient: Yes.", "Denies fever", "Reports fever"),
        ("lost negation", "Doctor: I don't hear any murmur.", "There is a murmur", "No murmur"),
        ("lost negation", "there's no swelling or redness", "There is redness", "No swelling or redness"),
        ("side", "Doctor: It's the left, sorry, the right knee.", "The left knee", "The right knee"),
        (
            "side",
            "The left knee is fine, the right ankle is swollen.",
            "Left ankle is swollen",
            "Right ankle is swollen",
        ),
        ("number", "Take fifty, sorry, twenty milligrams.", "Take fifty milligrams", "Take twenty milligrams"),
        (
            "number",
            "Pressure is one forty over ninety.",
            "Pressure is forty over ninety",
            "Pressure is one forty over ninety",
        ),
        ("number", "Take 5 milligrams for 10 days.", "Take 10 milligrams", "Take 5 milligrams"),
        ("drug", "Start metformin and lisinopril 10 mg.", "Start metformin 10 mg", "Start lisinopril 10 mg"),
        ("negation", "Patient: I have a cough but no fever.", "Denies cough", "Denies fever"),
        ("negation", "Doctor: Any fever?\nPatient: Just a little.", "Denies fever", "Reports a little fever"),
        ("negation", "Doctor: Fever or rash?\nPatient: Just the rash.", "Denies rash", "Denies fever"),
        ("answer", "Doctor: Any fever?\nPatient: Oh, no.", "Reports fever", "Denies fever"),
        ("answer", "Doctor: Shall we start a statin?\nPatient: No.", "Will start a statin", "He declines a statin"),
        ("number", "Take 10 mg rather than 20 mg.", "Take 20 mg", "Take 10 mg"),
        ("number", "Take fifty, no, twenty milligrams.", "Take fifty milligrams", "Take twenty milligrams"),
        ("number", "Increase it from 10 to 20 mg.", "Increase to 10 mg", "Increase to 20 mg"),
        ("drug", "Take lisinopril 10 mg and metformin 500 mg.", "Take metformin 10 mg", "Take metformin 500 mg"),
        ("person", "Patient: My mom, she also has diabetes.", "He has diabetes", "His mother has diabetes"),
        ("person", "My mother has gout and I have asthma.", "His mother has asthma", "He has asthma"),
        ("time", "Patient: I used to take lithium.", "He takes lithium", "He used to take lithium"),
        ("time", "Doctor: Stay on the aspirin.", "Will start aspirin", "Continue aspirin"),
        ("hedge", "Doctor: We might order an MRI.", "Will order an MRI", "Might order an MRI"),
        ("condition", "We'll get an MRI if it persists.", "Will get an MRI", "Will get an MRI if it persists"),
        ("person", "Patient: My sister has asthma.", "He has asthma", "His sister has asthma"),
        ("condition", "If it persists we'll get an MRI.", "Will get an MRI", "If it persists, will get an MRI"),
    ],
)
def test_words_that_were_all_said_can_still_be_unsupported(model, kind, speech, false, true):
    assert fault(model, speech, false) == kind
    assert fault(model, speech, true) is None


@pytest.mark.parametrize("statement", ["Reports fever", "Denies fever"])
@pytest.mark.parametrize("reply", ["", "\nPatient: I'm not sure.", " Let me look at your throat."])
def test_a_question_without_a_clear_answer_supports_nothing(model, statement, reply):
    assert fault(model, f"Doctor: Any fever?{reply}", statement)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("pressure is one seventy two over ninety eight", "Pressure is 172/98."),
        ("a two out of six murmur and one plus edema", "A 2/6 murmur and 1+ edema."),
        ("amlodipine two . five milligrams", "Amlodipine 2.5 mg."),
        ("take one twenty milligram tablet", "Take one twenty milligram tablet."),
        ("it lasts ten fifteen minutes", "It lasts ten fifteen minutes."),
        ("the other one is swollen", "The other one is swollen."),
        ("take 1½ tablets of .5 mg", "Take 1½ tablets of 0.5 mg."),
        ("it happens twenty thirty times a day", "It happens twenty thirty times a day."),
        ("an mri in twenty nineteen", "An MRI in 2019."),
    ],
)
def test_numbers_are_written_as_digits_only_where_they_have_one_reading(model, said, written):
    talk, words = taken(model, said, said)
    assert Renderer(talk, Lexicon.of(model.settings)).sentence(words) == written


@pytest.mark.parametrize(
    ("speech", "age", "gender"),
    [
        ("Doctor: She's a forty-one-year-old female with knee pain.", "41", "female"),
        ("Doctor: This is a 67 yo gentleman.", "67", "male"),
        ("Doctor: Hello, Mrs. Lee. How old are you?\nPatient: Um, fifty two.", "52", "female"),
        ("Doctor: Mia is a 9-month-old girl.", "9 months", "female"),
        ("Doctor: A 45, sorry, 54-year-old man.", "54", "male"),
        ("Patient: My husband is a 70-year-old man. I'm 66.", "66", None),
        ("Patient: I broke it when I was 12 years old, sir.", None, None),
        ("Doctor: Hello, Mrs. Lee. What is wrong with your son?", None, None),
        ("Doctor: Hi, Susan. Did you miss any doses? Your MS is stable.", None, None),
        ("Patient: I'm 58.\nDoctor: At your age I'd repeat it in six months.", "58", None),
        ("Patient: I'm 34. I have a five-year-old boy.", "34", None),
        ("Doctor: Mia is a 9-month-old baby girl.", "9 months", "female"),
        ("Doctor: My name is Mr. Patel. Did you miss taking your pills?", None, None),
        ("Patient: I'm 5 foot 6 and I am 180 pounds.", None, None),
    ],
)
def test_age_and_gender_are_the_patients_own(speech, age, gender):
    facts = {name: fact.text for name, fact in Identity(Talk.of(Transcript.parse(speech))).facts().items()}
    assert (facts.get("age"), facts.get("gender")) == (age, gender)
