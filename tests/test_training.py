import json
from pathlib import Path

import pytest

from clinscribe import EntityExtractor, FlowsheetExtractor, OrderExtractor, RecordExtractor
from clinscribe.cli.main import main

pytest.importorskip("torch", reason="needs the train extra")

from clinscribe.training.base import DEFAULT_BASE  # noqa: E402

CORPUS = Path(__file__).parents[1] / "corpus/flowsheet"


def test_training_makes_a_model_that_extraction_can_load(tmp_path, ward):
    charts = tmp_path / "signed.jsonl"
    charts.write_text('{"transcript": "Pulse is 80.", "observations": [{"id": "heart_rate", "value": 80}]}')
    rows = CORPUS.parents[1] / "src/clinscribe/flowsheet/data/ward.json"
    corpus = [CORPUS / "wards/icu_us.txt", CORPUS / "tuning/medical_us.txt", charts, "--flowsheet", rows]
    assert main(["train", "flowsheet", *map(str, corpus), "--steps", "8", "-o", str(tmp_path / "model")]) == 0

    chart = FlowsheetExtractor(model=tmp_path / "model").extract("Respiratory rate is 18.")
    assert chart.observations or chart.set_aside
    assert chart.engine.version != ward.engine.version
    assert not any(str(CORPUS.parents[1]).encode() in file.read_bytes() for file in (tmp_path / "model").iterdir())


def test_training_on_labelled_visits_makes_an_order_model(tmp_path, orders):
    visits = tmp_path / "signed.jsonl"
    order = '{"order_type": "lab", "description": "ferritin", "reason": "tired", "provenance": [1]}'
    visits.write_text(f'{{"transcript": "You are tired, so I will order a ferritin.", "expected_orders": [{order}]}}')
    corpus = [CORPUS.parent / "orders/scenes/not_needed.txt", CORPUS.parent / "orders/names", visits]
    assert main(["train", "orders", *map(str, corpus), "--steps", "30", "-o", str(tmp_path / "model")]) == 0

    sheet = OrderExtractor(model=tmp_path / "model").extract("Doctor: You don't need an MRI. Take ibuprofen.")
    assert sheet.orders or sheet.set_aside
    assert sheet.engine.version != orders.engine.version


def test_training_on_pairs_learns_a_template_in_another_language(tmp_path):
    def pair(symptom, advice):
        speech = f"Guten Tag. Ich habe {symptom} seit gestern.\nBitte {advice} jeden Tag. Auf Wiedersehen."
        return {"transcript": speech, "record": {"Anamnese": f"{symptom} seit gestern.", "Rat": f"{advice} jeden Tag."}}

    pairs = [pair(symptom, advice) for symptom in ("Husten", "Fieber", "Schnupfen") for advice in ("Tee", "Ruhe")]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    arguments = [tmp_path / "pairs.jsonl", "--base", DEFAULT_BASE, "--steps", "14", "-o", tmp_path / "model"]
    assert main(["train", "record", *map(str, arguments)]) == 0

    unseen = pair("Durchfall", "Zwieback")
    assert RecordExtractor(model=tmp_path / "model").extract(unseen["transcript"]).record == unseen["record"]


def test_training_learns_any_label_set_from_conll(tmp_path):
    def sentence(pet, place):
        return f"the O\n{pet} B-ANIMAL\nbit O\nhim O\nin O\nthe O\nold B-PLACE\n{place} I-PLACE\n\n"

    pets, places = ("dog", "cat", "horse", "rat", "snake", "goat"), ("park", "barn", "house", "yard", "shed")
    (tmp_path / "bites.conll").write_text("".join(sentence(pet, place) for pet in pets for place in places))
    arguments = [tmp_path / "bites.conll", "--base", DEFAULT_BASE, "--steps", "60", "-o", tmp_path / "model"]
    assert main(["train", "entities", *map(str, arguments)]) == 0

    tagged = EntityExtractor(model=tmp_path / "model").extract("The ferret bit him in the old garden")
    assert [(entity.type, entity.text, entity.assertion) for entity in tagged.entities] == [
        ("ANIMAL", "ferret", None),
        ("PLACE", "old garden", None),
    ]


def test_a_missing_base_model_names_the_remedy(tmp_path, capsys):
    (tmp_path / "base").mkdir()
    arguments = [str(CORPUS / "wards/icu_us.txt"), "--base", str(tmp_path / "base"), "-o", str(tmp_path / "model")]
    assert main(["train", "flowsheet", *arguments]) == 1
    assert "pass its folder as --base" in capsys.readouterr().err
