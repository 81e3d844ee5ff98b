import json

import pytest
from scripted import Response, completion

from clinscribe import OrderExtractor, Shots, Transcript
from clinscribe.runtime.chat.prompts import tokens_in

PLAN = "Doctor: This is strep throat.\nDoctor: Take amoxicillin five hundred milligrams three times a day."
SMALL_TALK = "Patient: The garden has been keeping us very busy this year, what with the weather and all.\n" * 250


def order(name, quote, turn=1, kind="medication", status="new", reason=None, **details):
    listed = [{"kind": key, "words": words} for key, words in details.items()]
    quotes = [{"turn": turn, "quote": quote}]
    return {"quotes": quotes, "status": status, "order_type": kind, "name": name, "details": listed, "reason": reason}


@pytest.fixture
def sheet(scripted):
    return lambda said, *orders: OrderExtractor(llm=scripted({"orders": list(orders)})).extract(said)


def test_an_order_is_written_from_the_words_that_were_said(sheet):
    details = {"dose": "500 milligrams", "frequency": "three times a day", "duration": "for ten days"}
    draft = sheet(PLAN, order("Amoxicillin", "take amoxicillin", 7, reason="strep throat", **details))
    [found] = draft.orders
    assert found.description == "amoxicillin five hundred milligrams three times a day"
    assert found.details == {"drug": "amoxicillin", "dose": 500, "unit": "mg", "frequency": "3 times a day"}
    assert (found.reason, found.provenance, found.flags) == ("strep throat", (1, 2), ("check_dosing",))
    assert "ungrounded" in [item.why for item in draft.set_aside]


@pytest.mark.parametrize(
    "said, proposal, why",
    [
        (PLAN, order("warfarin", "start warfarin"), "ungrounded"),
        (PLAN, order("warfarin", "Take amoxicillin", 2), "unsupported"),
        (PLAN, order("amoxicillin", "Take amoxicillin", 2, kind="surgery"), "invalid"),
        (PLAN, order("amoxicillin", "Take amoxicillin", 2, status="declined"), "declined"),
        ("Doctor: You don't need an MRI.", order("MRI", "MRI", kind="imaging"), "not_needed"),
        ("Patient: My wife takes warfarin.", order("warfarin", "takes warfarin"), "other_person"),
        (PLAN, order("", ""), "unsure"),
        (PLAN, order("amoxicillin", "Take amoxicillin", 2, status="stop"), "unsupported"),
        ("Don't stop the warfarin.", order("warfarin", "stop the warfarin", status="stop"), "unsupported"),
        ("The ibuprofen has to be stopped.", order("ibuprofen", "The ibuprofen"), "unsupported"),
        ("Start amoxicillin. Actually, cancel the amoxicillin.", order("amoxicillin", "Start"), "retracted"),
    ],
)
def test_what_was_not_ordered_is_set_aside(sheet, said, proposal, why):
    draft = sheet(said, proposal)
    assert not draft.orders and why in [item.why for item in draft.set_aside]


@pytest.mark.parametrize(
    "said, dose, charted",
    [
        ("Start lisinopril ten milligrams.", "twenty milligrams", None),
        ("Start lisinopril 2.5 mg.", "5 mg", None),
        ("Start lisinopril forty milligrams, sorry, ten milligrams.", "forty milligrams", None),
        ("Start lisinopril 10 mg and metformin 500 mg.", "500 mg", None),
        ("Start lisinopril daily. And for the sugar, metformin, 500 mg.", "500 mg", None),
        ("You weigh 80 kg. Start lisinopril 10 mg daily.", "80 kg", None),
        ("Start lisinopril forty milligrams, sorry, ten milligrams.", "ten milligrams", 10),
        ("Start lisinopril one twenty milligrams.", "twenty milligrams", 120),
    ],
)
def test_a_dose_must_be_whole_uncorrected_and_this_drugs(sheet, said, dose, charted):
    [found] = sheet(said, order("lisinopril", said, dose=dose)).orders
    assert found.details.get("dose") == charted and (charted or "dose_missing" in found.flags)


def test_a_weekly_drug_does_not_take_anothers_daily(sheet):
    said = "Start methotrexate 15 mg once a week, and folic acid 1 mg daily."
    [found] = sheet(said, order("methotrexate 15 mg", said, dose="15 mg", frequency="daily")).orders
    assert (found.description, found.flags) == ("methotrexate 15 mg", ("check_dosing",))


def test_a_stop_is_never_an_order_to_give(sheet):
    [found] = sheet("Stop the ibuprofen.", order("ibuprofen", "Stop the ibuprofen")).orders
    assert (found.action, found.description) == ("stop", "stop ibuprofen")


@pytest.mark.parametrize(
    "merged, tests",
    [
        ("CBC, BMP, and a lipid panel", ["CBC", "BMP", "lipid panel"]),
        ("urine culture and sensitivity", ["urine culture and sensitivity"]),
        ("liver and kidney function", ["liver and kidney function"]),
        ("hepatitis B and C serology", ["hepatitis B and C serology"]),
    ],
)
def test_merged_lab_orders_are_split(sheet, merged, tests):
    draft = sheet(f"I'll order {merged} today.", order(merged, merged, kind="lab"))
    assert [each.description for each in draft.orders] == tests


def test_provenance_is_bounded_and_holds_only_turns_that_were_quoted(sheet):
    said = "Get a chest x-ray.\n" + "Okay then.\n" * 50
    run_on = order("chest x-ray", "chest x-ray", kind="imaging")
    run_on["quotes"] += [{"turn": turn, "quote": "okay then" if turn % 2 else "scan"} for turn in range(2, 500)]
    assert sheet(said, run_on).orders[0].provenance == (1, 3, 5, 7, 9)


def too_long(request):
    return Response({"error": {"message": "the request exceeds the available context size"}}, 400)


def start_dropped(request):
    return completion({"orders": []}, usage=(2050, 5))


@pytest.mark.parametrize("when_long", [too_long, start_dropped, lambda _: {"orders": []}])
def test_a_visit_too_long_for_the_server_is_split_and_loses_neither_end(scripted, when_long):
    proposals = [order("ferritin", "a ferritin", kind="lab"), order("MRI", "an MRI", 252, kind="imaging")]

    def answer(request):
        shown = [each for each in proposals if each["name"] in request.prompt]
        return when_long(request) if tokens_in(request.prompt) > 4096 else {"orders": shown}

    draft = OrderExtractor(llm=scripted(answer)).extract(f"Doctor: Get a ferritin.\n{SMALL_TALK}Doctor: Get an MRI.")
    assert [(each.description, each.provenance) for each in draft.orders] == [("ferritin", (1,)), ("MRI", (252,))]


def test_an_order_taken_back_in_a_later_part_is_not_charted(scripted):
    def answer(request):
        given = [order("MRI", "Get an MRI", kind="imaging")] * ("Get an MRI" in request.prompt)
        return {
            "orders": given
            + [order("MRI", "Cancel the MRI", 252, "imaging", "retracted")] * ("Cancel" in request.prompt)
        }

    llm = scripted(answer, context=4096)
    draft = OrderExtractor(llm=llm).extract(f"Doctor: Get an MRI.\n{SMALL_TALK}Doctor: Cancel the MRI.")
    assert len(llm.server.requests) > 1 and not draft.orders


def test_examples_are_parted_into_name_and_dose_and_never_shown_their_own_visit(scripted, tmp_path):
    def visit(said, description):
        labelled = {"order_type": "medication", "description": description, "provenance": [1]}
        return json.dumps({"transcript": said, "expected_orders": [labelled]})

    path = tmp_path / "signed.jsonl"
    path.write_text(f"{visit('Start naproxen 500 mg.', 'naproxen 500 mg')}\n{visit('Start aspirin.', 'aspirin')}")
    llm = scripted({"orders": []})
    extractor = OrderExtractor(llm=llm, examples=path, shots=Shots(1, "random"))
    extractor.extract(Transcript.parse("Start aspirin."))
    [request] = llm.server.requests
    [shown] = request.part("Reply")["orders"]
    assert (shown["name"], shown["details"]) == ("naproxen", [{"kind": "dose", "words": "500 mg"}])
