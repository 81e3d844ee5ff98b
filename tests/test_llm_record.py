import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinscribe import Field, InputError, RecordExtractor, Template
from clinscribe.errors import InvalidReply
from clinscribe.record.llm.adapter import save_prompt
from clinscribe.record.llm.code_style import CodePrompt
from clinscribe.runtime.chat.prompts import Prompts

VISIT = """Doctor: Any fever?
Patient: No, none. But my left knee has been swollen for three days.
Patient: I have high blood pressure. My mother has diabetes.
Doctor: Your pressure is one forty over ninety.
Doctor: Take naproxen two fifty, sorry, five hundred milligrams twice a day."""
FIELDS = Template((Field("Story", "What happened"), Field("Next steps")))
CODE = CodePrompt(FIELDS, Prompts().text("record_code"))


@pytest.fixture
def note(scripted):
    def note(text, *quotes, field="Story", said=VISIT):
        statement = {"field": field, "text": text, "quotes": [{"turn": turn, "quote": quote} for turn, quote in quotes]}
        return RecordExtractor(FIELDS, llm=scripted({"statements": [statement]})).extract(said)

    return note


@pytest.mark.parametrize(
    "text, quote",
    [
        ("The patient denies fever.", (1, "Any fever?")),
        ("Reports left knee swelling for 3 days.", (2, "my left knee has been swollen")),
        ("History of hypertension.", (3, "I have high blood pressure")),
        ("Pressure is 140/90.", (4, "one forty over ninety")),
        ("Take naproxen 500 mg twice daily.", (5, "Take naproxen")),
    ],
)
def test_a_statement_that_the_speech_bears_out_fills_any_template(note, text, quote):
    draft = note(text, quote)
    assert draft.record == {"Story": text, "Next steps": ""}
    assert any(quote[1] in each.quote for each in draft.evidence["Story"])


@pytest.mark.parametrize(
    "text, quote, why",
    [
        ("Has chest pain.", (2, "my chest hurts"), "ungrounded"),
        ("Reports fever.", (1, "Any fever?"), "unsupported"),
        ("Right knee is swollen.", (2, "knee has been swollen"), "unsupported"),
        ("Left knee has been swollen for 3 days from gout.", (2, "knee has been swollen"), "unsupported"),
        ("Denies left knee swelling.", (2, "knee has been swollen"), "unsupported"),
        ("Has diabetes.", (3, "has diabetes"), "unsupported"),
        ("Take naproxen 250 mg twice a day.", (5, "Take naproxen"), "unsupported"),
        ("Take naproxen 50 mg twice a day.", (5, "Take naproxen"), "unsupported"),
        ("Take ibuprofen 500 mg twice a day.", (5, "Take naproxen"), "unsupported"),
    ],
)
def test_a_statement_that_it_does_not_is_set_aside(note, text, quote, why):
    draft = note(text, quote)
    assert not draft.statements and why in [item.why for item in draft.set_aside]


@pytest.mark.parametrize(
    "said, text",
    [
        ("Stop the warfarin.", "Continue the warfarin."),
        ("Stop the warfarin.", "Takes warfarin."),
        ("I'm allergic to penicillin.", "Prescribed penicillin."),
        ("I take penicillin for my throat.", "Allergy to penicillin."),
        ("I refuse to take the statin.", "Patient agreed to take the statin."),
        ("Take ibuprofen 400 mg daily.", "Patient declined ibuprofen."),
        ("Let's get an x-ray to look for a fracture.", "X-ray revealed a fracture."),
        ("Let's order an MRI.", "MRI was performed."),
        ("Take the insulin before meals.", "Take insulin after meals."),
        ("Take methotrexate 15 mg weekly and folic acid 1 mg daily.", "Methotrexate 15 mg daily."),
        ("Take prednisone 10 mg every other day.", "Prednisone 10 mg every day."),
        ("Take ibuprofen 400 mg three times a day.", "Ibuprofen 400 mg daily."),
        ("Your pulse is 60 and your glucose is 180.", "Pulse is 180."),
        ("I have pain in my knee. My chest is fine.", "Chest pain."),
        ("Tengo un dolor de cabeza muy fuerte desde ayer por la tarde.", "Dolor de cabeza desde ayer por meningitis."),
    ],
)
def test_words_that_were_said_may_not_be_given_another_meaning(note, said, text):
    draft = note(text, (1, said), said=said)
    assert not draft.statements and "unsupported" in [item.why for item in draft.set_aside]


def test_a_field_that_the_template_lacks_and_speech_that_was_passed_over_are_listed(note):
    draft = note("Denies fever.", (1, "Any fever?"), field="Review")
    assert {"no_field", "omitted"} == {item.why for item in draft.set_aside}


@pytest.mark.parametrize("text, holds", [("咳嗽三天。", True), ("腹泻呕吐。", False), ("咳嗽5天。", False)])
def test_chinese_is_checked_by_its_characters(note, text, holds):
    draft = note(text, (1, "咳嗽三天"), said="孩子咳嗽三天了，晚上比较厉害，没有发烧。")
    assert bool(draft.statements) == holds


def test_an_adapter_is_given_its_own_prompt_and_its_reply_is_checked_too(scripted, tmp_path):
    save_prompt(CODE, tmp_path)
    llm = scripted(
        '```python\nrecord = Consultation(story="Denies fever. Has gout.", next_steps="Take naproxen.")\n```'
    )
    draft = RecordExtractor(llm=llm, model=tmp_path).extract(VISIT)
    assert draft.record == {"Story": "Denies fever.", "Next steps": "Take naproxen."}
    [request] = llm.server.requests
    assert "    story: str  # What happened" in request.prompt and "response_format" not in request.body
    with pytest.raises(InputError, match="--llm-url"):
        RecordExtractor(model=tmp_path)


def test_an_adapter_folder_of_format_1_opens(scripted, tmp_path):
    stored = {
        "task": "record",
        "format": 1,
        "prompt": "$fields $dialogue",
        "fields": [{"name": "CC", "description": ""}],
    }
    (tmp_path / "clinscribe.json").write_text(json.dumps(stored))
    llm = scripted('record = Consultation(cc="Denies fever.")')
    assert RecordExtractor(llm=llm, model=tmp_path).extract(VISIT).record == {"CC": "Denies fever."}


def test_code_is_never_run(tmp_path):
    for reply in (
        f"record = Consultation(story=open({str(tmp_path / 'ran')!r}, 'w'))",
        CODE.question([]),
        "# Sorry\nrecord = Consultation()",
    ):
        with pytest.raises(InvalidReply):
            CODE.parse(reply)
    assert not (tmp_path / "ran").exists()


@given(st.text(), st.text(min_size=1).filter(str.strip))
def test_what_training_writes_is_read_back(text, name):
    prompt = CodePrompt(Template((Field(name),)), CODE.text)
    plain = " ".join(text.split())
    assert prompt.parse(prompt.answer({name: text})) == ({name: plain} if plain else {})
