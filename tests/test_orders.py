"""What a clinician should find on the order sheet, from the bundled model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from orders_traps import run_traps

from clinscribe import InputError, OrderExtractor, Transcript

VISIT = """Doctor: What brings you in?
Patient: It burns when I pee, and my back aches. My sister takes trimethoprim for hers.
Doctor: This is a kidney infection.
Doctor: I'll prescribe ciprofloxacin 500 mg by mouth twice a day for seven days.
Patient: Okay.
Doctor: We'll send a urine culture and a creatinine, and I'd like to see you back in two weeks."""


def described(sheet):
    return [order.description for order in sheet.orders]


def aside(sheet):
    return {each.quote: item.why for item in sheet.set_aside for each in item.evidence}


def test_a_visit_gives_each_order_with_its_details_reason_and_words(orders):
    transcript = Transcript.parse(VISIT)
    drug, culture, creatinine, review = orders.extract(transcript).orders
    assert (drug.order_type, drug.action, drug.reason, drug.provenance) == (
        "medication",
        "new",
        "kidney infection",
        (3, 4),
    )
    assert drug.description == "ciprofloxacin 500 mg by mouth twice a day for seven days"
    assert drug.details == {
        "drug": "ciprofloxacin",
        "dose": 500,
        "unit": "mg",
        "route": "by mouth",
        "frequency": "twice a day",
        "duration": "7 days",
    }
    assert (culture.details, creatinine.details) == ({"test": "urine culture"}, {"test": "creatinine"})
    assert (review.order_type, review.details) == ("followup", {"interval": "2 weeks"})
    for each in drug.evidence:
        assert transcript.turns[each.turn - 1].text[each.start : each.end] == each.quote


@pytest.mark.parametrize(
    "resaved",
    [
        VISIT.replace("Doctor", "#").replace("Patient", "Doctor").replace("#", "Patient"),
        VISIT.replace("Doctor: ", "").replace("Patient: ", ""),
        VISIT.replace("Doctor: ", "").replace("Patient: ", "").replace("\n", " "),
        VISIT.replace("twice a day", "twice\na day"),
        VISIT.lower().replace(",", "").replace(".", "").replace("?", ""),
        VISIT.upper(),
    ],
    ids=["swapped speakers", "no speakers", "one line", "wrapped", "no punctuation", "capitals"],
)
def test_the_orders_do_not_depend_on_how_it_was_transcribed(orders, resaved):
    assert [text.lower() for text in described(orders.extract(resaved))] == described(orders.extract(VISIT))


@pytest.mark.parametrize(
    "said, details",
    [
        ("Let's get an MRI of your left knee.", {"modality": "MRI", "site": "knee", "side": "left"}),
        ("Take naproxen two fifty milligrams as needed.", {"dose": 250, "unit": "mg", "as_needed": True}),
        ("start propranolol forty three times a day", {"dose": 40, "frequency": "3 times a day"}),
        ("Start tamsulosin point four milligrams at night.", {"dose": 0.4, "unit": "mg"}),
        ("Use the salbutamol, one to two puffs q.d.s.", {"dose": 1, "dose_max": 2, "unit": "puffs"}),
        ("I'll start you on zorvatinib 75 mg once a day.", {"drug": "zorvatinib", "dose": 75}),
        ("Let's increase your sertraline from 50 to 100 milligrams.", {"dose": 100}),
        ("I'll start bisoprolol 10 mg, sorry, I mean 2.5 mg daily.", {"dose": 2.5}),
    ],
)
def test_details_are_as_said(orders, said, details):
    [order] = orders.extract(said).orders
    assert details.items() <= order.details.items()


def test_a_missing_dose_is_flagged_and_not_borrowed(orders):
    said = "Doctor: Keep taking the metformin 500 mg twice a day, and I'm going to start you on empagliflozin."
    [order] = orders.extract(said).orders
    assert (order.details, order.flags) == ({"drug": "empagliflozin"}, ("dose_missing",))


def test_a_taper_has_no_single_dose(orders):
    [order] = orders.extract("Take prednisone 40 mg for three days, then 20 mg for three days.").orders
    assert order.description == "prednisone 40 mg for three days then 20 mg for three days"
    assert "dose" not in order.details and order.flags == ("check_dosing",)


@pytest.mark.parametrize("verb", ["I want you to stop the", "Discontinue", "Let's take you off the", "Hold your"])
def test_a_stop_never_reads_as_a_prescription(orders, verb):
    [order] = orders.extract(f"Doctor: {verb} diclofenac 50 mg twice a day.").orders
    assert (order.action, order.description, order.details) == ("stop", "stop diclofenac", {"drug": "diclofenac"})


def test_a_stop_does_not_borrow_the_reason_for_a_new_drug(orders):
    stop, start = orders.extract("Doctor: This is gout. Stop the ibuprofen. Take colchicine 500 mcg daily.").orders
    assert (stop.reason, start.reason) == (None, "gout")


def test_an_order_said_twice_is_one(orders):
    said = "Doctor: Let's check a lipid panel.\nPatient: Sure.\nDoctor: So I'll order that lipid panel."
    assert described(orders.extract(said)) == ["lipid panel"]


@pytest.mark.parametrize(
    "said, name, why",
    [
        (
            "Doctor: I'll start naproxen.\nPatient: I have an ulcer.\nDoctor: Scratch that, then.",
            "naproxen",
            "retracted",
        ),
        ("Can I have some diazepam?\nNo, I won't prescribe that.", "diazepam", "declined"),
        ("We won't order an MRI today.", "MRI", "not_needed"),
        ("You don't need a CT scan.", "CT scan", "not_needed"),
        ("If it doesn't settle we might consider an ultrasound.", "ultrasound", "conditional"),
        ("I ordered a mammogram last year and it was normal.", "mammogram", "past"),
        ("I'm allergic to codeine.", "codeine", "allergy"),
        ("My husband takes warfarin 5 mg a day.", "warfarin", "other_person"),
        ("Continue the atorvastatin at the same dose.", "atorvastatin", "unchanged"),
        ("I'm going to refer you to cardiology.", "cardiology", "referral"),
        ("We'll schedule a colonoscopy.", "colonoscopy", "procedure"),
    ],
)
def test_what_only_sounds_like_an_order_is_set_aside_with_its_reason(orders, said, name, why):
    sheet = orders.extract(said)
    assert not sheet.orders and aside(sheet)[name] == why


def test_an_hour_long_visit_is_read_whole(orders):
    chat = (
        "Patient: The garden has been lovely, and the grandchildren came on Sunday.\nDoctor: How nice for you.\n" * 280
    )
    sheet = orders.extract(
        f"Doctor: I'll order a ferritin. I'll prescribe ibuprofen 400 mg.\n{chat}"
        f"Doctor: Let's get a chest x-ray.\n{chat}"
        "Doctor: Actually, cancel the ibuprofen, I'm not going to prescribe it. Come back in six weeks."
    )
    assert described(sheet) == ["ferritin", "chest x-ray", "Come back in six weeks"]
    assert aside(sheet)["ibuprofen"] == "retracted"


@pytest.mark.parametrize("said", ["Doctor: Everything looks fine.\nPatient: Thank you, goodbye.", "um ...", "120/80"])
def test_a_visit_with_no_orders_gives_an_empty_list(orders, said):
    assert orders.extract(said).to_dict()["orders"] == []


@pytest.mark.parametrize(
    "said",
    [
        "Le voy a recetar amoxicilina de 500 mg tres veces al día. Vuelva en dos semanas.",
        "Ich verschreibe Ihnen Ibuprofen 400 mg dreimal täglich.",
        "Tôi sẽ kê cho anh thuốc kháng sinh, uống ngày ba lần.",
        "我给你开阿莫西林，每天三次。",
    ],
)
def test_another_language_is_an_error_and_the_batch_goes_on(orders, said):
    with pytest.raises(InputError, match="not in English"):
        orders.extract(said)
    foreign, english = orders.extract_many([said, VISIT])
    assert "not in English" in foreign.error and english.orders


def test_an_interpreters_sentence_is_listed_as_unread(orders):
    spanish = "Me duele mucho la espalda desde hace tres días y no puedo dormir."
    sheet = orders.extract(f"Patient: {spanish}\n{VISIT}")
    assert aside(sheet)[spanish] == "other_language" and len(sheet.orders) == 4


def test_examples_point_to_training():
    with pytest.raises(InputError, match="clinscribe train orders"):
        OrderExtractor(examples="signed.jsonl")


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*VISIT.split(), "\n", "b.i.d.", "do n't", "mm-hmm", "forty three times", "é", "½"])))
def test_any_speech_gives_only_words_that_were_said(orders, words):
    transcript = Transcript.parse(" ".join(["Right,", *words]))
    turns = {turn.number: turn.text for turn in transcript.turns}
    sheet = orders.extract(transcript)
    for found in (*sheet.orders, *sheet.set_aside):
        assert found.evidence and all(turns[e.turn][e.start : e.end] == e.quote for e in found.evidence)
    for order in sheet.orders:
        quoted = " ".join(each.quote for each in order.evidence)
        assert all(word in quoted for word in order.description.removeprefix("stop ").split())


def test_the_shared_traps_give_nothing_forbidden(orders, shared):
    outcomes = run_traps(orders, shared / "cases/order_traps.jsonl")
    assert [outcome.trap["id"] for outcome in outcomes if outcome.forbidden] == []
    assert sum(not outcome.missing for outcome in outcomes) >= 0.9 * len(outcomes)
