"""What the bundled entity models find, and where they say it is."""

import json
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from clinscribe import EntityExtractor, InputError, Transcript
from clinscribe.runtime.model import SHIPPED

ENGLISH = "She is a 54-year-old woman with asthma. She has no fever. Start amoxicillin 500 mg twice a day."
VIETNAMESE = "Bệnh nhân bị đau đầu ba ngày, không sốt. Bác sĩ cho chụp cộng hưởng từ và uống paracetamol."


def found(tagger, speech):
    return [(entity.type, entity.text, entity.assertion) for entity in tagger.extract(speech).entities]


def plain(tagger, speech):
    return [(type, unicodedata.normalize("NFC", text).lower(), said) for type, text, said in found(tagger, speech)]


def test_english_speech_gives_typed_spans(tagger):
    assert found(tagger, ENGLISH) == [
        ("age", "54-year-old", "present"),
        ("sex", "woman", "present"),
        ("problem", "asthma", "present"),
        ("problem", "fever", "absent"),
        ("drug", "amoxicillin", "present"),
        ("dose", "500 mg twice a day", "present"),
    ]


def test_vietnamese_is_detected_and_gets_the_types_of_its_corpus(tagger):
    assert tagger.extract(VIETNAMESE).language == "vi"
    assert set(found(tagger, VIETNAMESE)) >= {
        ("OCCUPATION", "Bệnh nhân", "present"),
        ("DISEASESYMTOM", "đau đầu", "present"),
        ("DATETIME", "ba ngày", "present"),
        ("DISEASESYMTOM", "sốt", "absent"),
        ("DRUGCHEMICAL", "paracetamol", "present"),
    }


@pytest.mark.parametrize(
    "speech, entity, assertion",
    [
        ("I've had this migraine since Monday.", "migraine", "present"),
        ("He denies nausea, vomiting or diarrhoea.", "diarrhoea", "absent"),
        ("Doctor: Any palpitations?\nPatient: No, never.", "palpitations", "absent"),
        ("Doctor: Any palpitations?\nPatient: Yes, most nights.", "palpitations", "present"),
        ("This might be appendicitis.", "appendicitis", "possible"),
        ("I used to take warfarin, but I stopped it years ago.", "warfarin", "past"),
        ("My sister has epilepsy.", "epilepsy", "other_person"),
        ("tôi đang bị viêm họng", "viêm họng", "present"),
        ("tôi không bị tiểu đường", "tiểu đường", "absent"),
        ("Anh có khó thở không?\nDạ không.", "khó thở", "absent"),
        ("Anh có khó thở không?\nDạ có.", "khó thở", "present"),
        ("bác sĩ nghi ngờ là viêm ruột thừa", "viêm ruột thừa", "possible"),
        ("hồi nhỏ tôi từng bị hen suyễn giờ khỏi rồi", "hen suyễn", "past"),
        ("mẹ tôi bị ung thư vú", "ung thư vú", "other_person"),
    ],
)
def test_each_entity_says_how_it_was_meant(tagger, speech, entity, assertion):
    assert [said for _, text, said in found(tagger, speech) if text == entity] == [assertion]


@pytest.mark.parametrize("speech", [ENGLISH, VIETNAMESE])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("case", [str.upper, str.lower, str.title])
def test_letter_case_and_accent_form_change_nothing(tagger, speech, form, case):
    saved = "\ud83d  " + unicodedata.normalize(form, case(speech))
    assert plain(tagger, saved) == plain(tagger, "\ud83d " + speech)
    for entity in tagger.extract(saved).entities:
        assert saved[entity.start : entity.end] == entity.text
        assert not unicodedata.combining(saved[entity.end])


def test_speech_without_punctuation_is_read(tagger):
    assert set(found(tagger, "no fever but i have a headache and i took two tablets of paracetamol")) >= {
        ("problem", "fever", "absent"),
        ("problem", "headache", "present"),
        ("drug", "paracetamol", "present"),
    }


@pytest.mark.parametrize(
    "sentence, term",
    [
        ("Well, she was told that she has atrial fibrillation. ", "atrial fibrillation"),
        ("tôi bị suy tim nên ", "suy tim"),
    ],
)
def test_one_long_turn_loses_and_repeats_nothing(tagger, sentence, term):
    entities = tagger.extract(sentence * 300).entities
    assert [entity.start for entity in entities if entity.text == term] == [
        sentence.index(term) + len(sentence) * at for at in range(300)
    ]


def test_offsets_count_from_the_turn_after_its_speaker(tagger):
    [entity] = tagger.extract("Doctor: Hello.\n\n[patient] I have gout.").entities
    assert (entity.turn, entity.start, entity.end) == (2, 7, 11)


def test_each_turn_of_an_interpreted_visit_is_read_in_its_own_language(tagger):
    tagged = tagger.extract("What is the matter?\ntôi bị chóng mặt\nShe says that she has vertigo.")
    assert [(entity.turn, entity.type) for entity in tagged.entities] == [(2, "DISEASESYMTOM"), (3, "problem")]


def test_a_bare_list_of_drugs_is_not_taken_for_another_language(tagger):
    drugs = ["lisinopril", "atorvastatin", "levothyroxine", "omeprazole"]
    assert [text for _, text, _ in found(tagger, ", ".join(drugs))] == drugs


@pytest.mark.parametrize(
    "speech",
    [
        "No tengo fiebre, pero me duele mucho la cabeza desde ayer por la noche.",
        "我咳嗽三天了，没有发烧，晚上睡不着觉。",
    ],
)
def test_another_language_is_an_error_and_not_an_empty_result(tagger, speech):
    with pytest.raises(InputError, match="not in English or Vietnamese"):
        tagger.extract(speech)


def test_a_turn_in_another_language_is_set_aside(tagger):
    speech = f"{ENGLISH}\nNo tengo fiebre, pero me duele mucho la cabeza desde ayer."
    tagged = tagger.extract(speech)
    assert [(item.why, item.evidence[0].turn) for item in tagged.set_aside] == [("other_language", 2)]
    assert {entity.turn for entity in tagged.entities} == {1}


def test_a_given_language_is_used_whatever_the_speech_looks_like():
    assert EntityExtractor("vi").extract("paracetamol").entities[0].type == "DRUGCHEMICAL"
    with pytest.raises(InputError, match="not en or vi"):
        EntityExtractor("fr")


def test_a_result_does_not_depend_on_the_other_transcripts(tagger):
    together = list(tagger.extract_many([VIETNAMESE, ENGLISH, "", "..."]))
    assert together[1].entities == tagger.extract(Transcript.parse(ENGLISH)).entities
    assert "empty" in together[2].error
    assert together[3].entities == () and not together[3].error


def test_a_damaged_encoder_in_the_cache_is_made_again(tagger):
    before = found(tagger, ENGLISH)
    [weights] = Path(os.environ["CLINSCRIBE_CACHE"]).glob(f"encoder-{english_encoder()[:32]}/*")
    size = weights.stat().st_size
    weights.unlink()
    weights.write_bytes(bytes(size))
    assert found(EntityExtractor(), ENGLISH) == before


def test_with_a_prepared_cache_no_hub_is_needed_and_without_one_the_remedy_is_named(tagger, tmp_path):
    def run(**settings):
        offline = os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"} | settings
        command = [sys.executable, "-m", "clinscribe", "entities", "-"]
        return subprocess.run(command, input="I have gout.", env=offline, capture_output=True, text=True)

    tagger.extract(ENGLISH)
    assert "gout" in run().stdout
    refused = run(CLINSCRIBE_CACHE=str(tmp_path / "empty"))
    assert refused.returncode == 1 and "Connect to huggingface.co once" in refused.stderr


def english_encoder():
    return json.loads((SHIPPED / "entities/en/model.json").read_text())["borrowed"]["sha256"]
