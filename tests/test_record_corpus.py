import json
import subprocess
import sys
from pathlib import Path

import pytest

from clinscribe import InputError
from clinscribe.record.train.material import Material

CORPUS = Path(__file__).parents[1] / "corpus/record"


def learned(material):
    return [(lesson.field, " ".join(word.text for word in lesson.words)) for lesson in material.visits[0].lessons]


def test_the_labels_still_fit_the_consultations_that_they_cite(tmp_path):
    subprocess.run([sys.executable, CORPUS / "assemble.py", tmp_path], check=True)
    for name in ("us_raw_cardiology.txt", "uk_hospital_outpatient_clinics.txt", "clear_slips_corrected.txt"):
        material = Material.gather([tmp_path / name, tmp_path / "histories.txt"])
        assert material.unplaced < 0.08 * sum(len(visit.lessons) for visit in material.visits)


def test_a_pair_teaches_what_was_said_and_not_the_stock_phrases(tmp_path):
    turns = [{"speaker": "患者", "transcript": "宝宝咳嗽三天了"}, {"speaker": "医生", "transcript": "多喝水，不用担心"}]
    pair = {"transcript": turns, "record": {"主诉": "咳嗽3天。", "既往史": "既往体健。", "建议": "多喝水。"}}
    (tmp_path / "pairs.jsonl").write_text(json.dumps(pair))
    material = Material.gather([tmp_path / "pairs.jsonl"])
    assert learned(material) == [("主诉", "咳 嗽 3 天"), ("建议", "多 喝 水")]
    assert material.unplaced == 1
    assert material.settings["unlearned"] == ["既往史"]


def test_records_that_belong_to_other_transcripts_are_refused(tmp_path):
    (tmp_path / "pairs.jsonl").write_text('{"transcript": "Take the day off.", "record": {"plan": "Knee brace."}}')
    with pytest.raises(InputError, match="belong together"):
        Material.gather([tmp_path / "pairs.jsonl"])


def test_a_statement_before_any_speech_is_named_by_its_line(tmp_path):
    (tmp_path / "scene.txt").write_text("== Cough\n> ros: Denies fever.\nD: Any fever?")
    with pytest.raises(InputError, match="line 2"):
        Material.gather([tmp_path / "scene.txt"])
