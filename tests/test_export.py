import csv
import io
import json
from dataclasses import replace
from datetime import datetime

import pytest
from bs4 import BeautifulSoup
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message

from clinscribe import (
    Filing,
    Flowsheet,
    FlowsheetExtractor,
    Row,
    Signature,
    Transcript,
    to_csv,
    to_fhir,
    to_hl7,
    to_html,
)
from clinscribe.cli.main import main
from clinscribe.export.codes import ucum_of, vital_of
from clinscribe.export.table import Tables
from clinscribe.flowsheet.sheet import BUNDLED
from clinscribe.orders.result import Order, OrderSheet
from clinscribe.transcript import Engine

AT = datetime.fromisoformat("2027-01-31T01:30-05:00")
SIGNATURE = Signature("Ada Obi", datetime.fromisoformat("2027-01-31T07:00Z"), "Practitioner/4")
VITALS = "Blood pressure 128 over 74. Pulse 80. Temp 37.2. Sats 94. Resps 16. Weight 70 kilos. Height 170 cm."
VISIT = """Doctor: Stop the ibuprofen. Start prednisolone 30 mg by mouth twice a day for five days for your gout.
Doctor: Let's check a uric acid and get an x-ray of your left foot. Come back in two weeks."""
OWN_ROWS = [
    Row("5|A", "BP", "STRING", unit="mmHg"),
    Row("6", "Weight (stone)", "NUMERIC"),
    Row("7", "Breath Sounds & Effort", "MULTI_SELECT", ("Clear", "Crackles", "Wheezes"), codes=("C^1", "2", "3")),
    Row("8", "RASS", "NUMERIC"),
]
OWN_SPEECH = "At 23:00 BP 150 over 90. Weight 11 stone. Breath sounds have crackles and wheezes. RASS minus 2."


@pytest.fixture(scope="module")
def own_ward():
    return FlowsheetExtractor(Flowsheet(OWN_ROWS))


def filed(extractor, speech, at=AT, patient="Patient/7", **more):
    draft = extractor.extract(replace(Transcript.parse(speech), patient=patient, encounter="e1", at=at))
    return Filing(draft, getattr(extractor, "flowsheet", None), **more)


def resources(filing, kind):
    return [entry["resource"] for entry in to_fhir(filing)["entry"] if entry["resource"]["resourceType"] == kind]


def code(coded):
    return coded["code"]["coding"][0]["code"]


def measured(resource):
    return resource["valueQuantity"]["value"], resource["valueQuantity"]["code"]


@pytest.mark.parametrize("signature", [None, SIGNATURE], ids=["draft", "signed"])
def test_every_tasks_bundle_meets_the_r4_definitions(fhir_faults, ward, own_ward, orders, scribe, tagger, signature):
    dictation = BUNDLED.with_name("example.txt").read_text()
    cases = [(ward, VITALS), (ward, dictation), (ward, "Systolic 90."), (own_ward, OWN_SPEECH)]
    for extractor, speech in cases + [(each, VISIT + " <b>Pain</b> & swelling.") for each in (orders, scribe, tagger)]:
        bundle = to_fhir(filed(extractor, speech, signature=signature))
        assert bundle["entry"] and fhir_faults(bundle) == []
        statuses = {entry["resource"].get("status") for entry in bundle["entry"]} - {None}
        assert statuses <= ({"final", "active", "stopped"} if signature else {"draft", "preliminary"})


@pytest.mark.parametrize(
    "fault",
    [
        {"status": "draft"},
        {"dataAbsentReason": {"text": "unknown"}},
        {"valueQuantity": {"value": 80, "unit": "kg", "system": "http://unitsofmeasure.org", "code": "kg"}},
        {"effectiveDateTime": "2027-01-31T01:30:00"},
        {"category": [{"text": "vitals"}]},
        {"colour": "red"},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_the_validator_catches_a_faulty_pulse(fhir_faults, ward, fault):
    [pulse] = resources(filed(ward, "Pulse 80."), "Observation")
    assert fhir_faults(pulse | fault)


def test_vital_signs_get_loinc_and_ucum_and_blood_pressure_is_one_panel(ward):
    *others, pressure = resources(filed(ward, VITALS), "Observation")
    assert {code(each): measured(each) for each in others} == {
        "8867-4": (80, "/min"),
        "8310-5": (37.2, "Cel"),
        "2708-6": (94, "%"),
        "9279-1": (16, "/min"),
        "29463-7": (70, "kg"),
        "8302-2": (170, "cm"),
    }
    assert [(code(part), *measured(part)) for part in pressure["component"]] == [
        ("8480-6", 128, "mm[Hg]"),
        ("8462-4", 74, "mm[Hg]"),
    ]
    assert resources(filed(ward, VITALS), "Provenance")[0]["entity"][0]["what"]["display"] == "Pulse 80"


def test_a_hospitals_own_rows_keep_their_ids_and_codes(own_ward):
    pressure, weight, crackles, wheezes, rass = resources(filed(own_ward, OWN_SPEECH), "Observation")
    assert [each["code"] for each in pressure["code"]["coding"]] == ["85354-9", "5|A"]
    assert pressure["effectiveDateTime"] == "2027-01-30T23:00:00-05:00"
    assert measured(weight) == (69.85, "kg")
    assert [each["valueCodeableConcept"]["coding"][0]["code"] for each in (crackles, wheezes)] == ["2", "3"]
    assert (code(rass), rass["valueQuantity"]) == ("8", {"value": -2})


@pytest.mark.parametrize(
    "name, group, vital",
    [
        ("HR", None, "heart_rate"),
        ("SpO2 (%)", "Vital Signs", "saturation"),
        ("Resp", None, "respiratory_rate"),
        ("Fetal heart rate", None, None),
        ("Heart rate", "Baby", None),
        ("Goal weight", None, None),
        ("Temp 2", None, None),
        ("Pedal pulse", None, None),
    ],
)
def test_only_the_patients_own_vital_sign_is_coded_as_one(name, group, vital):
    assert getattr(vital_of(Row("1", name, "NUMERIC", group=group)), "name", None) == vital


def test_a_unit_is_coded_whole_or_not_at_all():
    assert [*map(ucum_of, ("mcg/kg/min", "bpm", "mL/shift", "puffs", "units"))] == [
        "ug/kg/min",
        "/min",
        None,
        None,
        None,
    ]


def test_a_prescription_has_a_structured_dosage_and_a_stop_is_never_active(orders):
    stop, start = resources(filed(orders, VISIT), "MedicationRequest")
    [dosage] = start["dosageInstruction"]
    repeat = dosage["timing"]["repeat"]
    assert (dosage["doseAndRate"][0]["doseQuantity"]["value"], dosage["route"]["coding"][0]["code"]) == (30, "26643006")
    assert (repeat["frequency"], repeat["periodUnit"], repeat["boundsDuration"]["value"]) == (2, "d", 5)
    assert (stop["status"], stop["doNotPerform"]) == ("draft", True)
    signed = filed(orders, VISIT, signature=SIGNATURE)
    assert [each["status"] for each in resources(signed, "MedicationRequest")] == ["stopped", "active"]
    assert len(resources(signed, "ServiceRequest")) == 3


@pytest.mark.parametrize(
    "frequency, repeat",
    [
        ("b.i.d.", (2, 1, "d")),
        ("every 6 hours", (1, 6, "h")),
        ("once weekly", (1, 1, "wk")),
        ("every other day", (1, 2, "d")),
        ("up to 3 times a day", None),
        ("every 1.5 hours", None),
        ("daily except Sundays", None),
    ],
)
def test_a_frequency_is_coded_only_if_all_of_it_is_understood(orders, frequency, repeat):
    filing = filed(orders, "Doctor: Start methotrexate 10 mg.")
    [order] = filing.draft.orders
    draft = replace(filing.draft, orders=(replace(order, details=order.details | {"frequency": frequency}),))
    timing = resources(Filing(draft), "MedicationRequest")[0]["dosageInstruction"][0]["timing"]
    assert (tuple(timing.get("repeat", {}).values()) or None, timing["code"]["text"]) == (repeat, frequency)


def test_the_same_speech_is_filed_once_but_on_another_shift_or_patient_it_is_new(ward):
    def urls(**filing):
        return {entry["request"]["url"] for entry in to_fhir(filed(ward, VITALS, **filing))["entry"]}

    assert urls() == urls() and len(urls()) == 14
    assert urls().isdisjoint(urls(at=AT.replace(hour=13)) | urls(patient="8"))


def test_hl7_passes_a_strict_independent_parser_with_the_hospitals_row_ids(own_ward):
    text = to_hl7(filed(own_ward, OWN_SPEECH, signature=SIGNATURE))
    message = parse_message(text, VALIDATION_LEVEL.STRICT)
    assert message.validate() and message.name == "ORU_R01"
    result = message.oru_r01_patient_result
    assert result.oru_r01_patient.pid.pid_3.value == "7"
    found = [each.obx for each in result.oru_r01_order_observation.oru_r01_observation]
    assert [(each.obx_3.obx_3_1.value, each.obx_2.value, each.obx_11.value) for each in found] == [
        ("5\\F\\A", "ST", "F"),
        ("6", "NM", "F"),
        ("7", "CWE", "F"),
        ("8", "NM", "F"),
    ]
    assert found[0].obx_14.value == "20270130230000-0500"
    assert [each.value for each in found[2].obx_5] == ["2^Crackles^L", "3^Wheezes^L"]


def test_no_cell_is_a_formula_but_a_negative_number_stays_a_number(own_ward):
    filing = filed(own_ward, "RASS minus 2.\n=HYPERLINK(sad face)\n@note to self;+call the lab", patient="=1+1")
    lines = [*csv.DictReader(io.StringIO(to_csv(filing)))]
    assert (lines[0]["value"], lines[0]["patient"], lines[1]["status"]) == ("-2", "'=1+1", "set aside")
    parts = [part for line in lines[1:] for cell in line.values() for part in cell.split(";")]
    assert any("HYPERLINK" in part for part in parts) and not any(part.startswith(tuple("=+-@")) for part in parts)


def test_the_report_marks_evidence_and_keeps_markup_as_text(ward):
    page = BeautifulSoup(to_html(filed(ward, "Pulse 80. <img src=x onerror=alert(1)>")), "html.parser")
    assert not page.select("img, script, link, [src]") and "<img src=x" in page.text
    assert page.select_one(f"mark.value {page.a['href']}").text == "Pulse 80"


def test_the_command_files_only_under_a_patient_and_says_when_it_uses_the_present_time(tmp_path, capsys):
    lines = [{"id": "a", "transcript": "Pulse 80."}, {"id": "b", "transcript": "Pulse 70.", "patient": "Patient/2"}]
    (tmp_path / "shift.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert main(["flowsheet", str(tmp_path / "shift.jsonl"), "--format", "fhir"]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["entry"][0]["resource"]["subject"] == {"reference": "Patient/2"}
    assert "a: It has no patient" in printed.err and "b: no time of speaking was given" in printed.err


@pytest.mark.parametrize(
    "said",
    [
        "Increase your lisinopril by 10 mg.",
        "Take half a tablet of metoprolol 25 mg twice a day.",
        "Start metformin 1000 mg a day in two divided doses.",
    ],
)
def test_a_number_that_is_not_the_dose_taken_is_flagged_and_never_coded(orders, said):
    filing = filed(orders, f"Doctor: {said}")
    assert "check_dosing" in filing.draft.orders[0].flags
    assert "doseAndRate" not in resources(filing, "MedicationRequest")[0]["dosageInstruction"][0]


def test_a_withdrawn_order_has_the_same_empty_cells_as_a_withdrawn_value():
    order = Order("lab", "new", "uric acid", None, (), {"test": "uric acid"}, 0.9, (), ())
    sheet = OrderSheet("1", Engine("test", "1"), (order,))
    amendment = Filing(replace(sheet, orders=()), signature=SIGNATURE, earlier=(Filing(sheet),))
    [line] = csv.DictReader(io.StringIO(to_csv(amendment)))
    assert [line[key] for key in ("status", "description", "confidence", "flags")] == ["withdrawn", "uric acid", "", ""]


def test_a_tables_summary_follows_a_blank_line():
    file = io.StringIO()
    Tables(file).flowsheet(Flowsheet(OWN_ROWS))
    assert file.getvalue().endswith("\n\n4 rows\n")
