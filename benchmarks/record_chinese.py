"""Trains a record model on IMCS's Chinese pairs, unless --model gives one, and prints its scores on the dev set."""

import subprocess
import sys
import tempfile
from pathlib import Path

from reporting import read_options, show

from clinscribe import RecordExtractor
from clinscribe.record.gold import LabelledRecord, read_records
from clinscribe.record.score import score

STEPS = 950
# "Not available", "unknown", "none" and "previously healthy": what the records hold where nothing was said.
PLACEHOLDERS = {"暂缺", "暂无", "不详", "无", "既往体健"}


def without_placeholders(labelled):
    kept = {field: text for field, text in labelled.record.items() if text.strip("。") not in PLACEHOLDERS}
    return LabelledRecord(labelled.id, dict.fromkeys(labelled.record, "") | kept)


def main():
    options = read_options(__doc__)
    data = options.shared / "data/imcs"
    with tempfile.TemporaryDirectory() as scratch:
        model = options.model or Path(scratch, "model")
        if not options.model:
            training = ["train", "record", data / "train.jsonl", "--steps", str(STEPS), "-o", model]
            subprocess.run([sys.executable, "-m", "clinscribe", *training], check=True)
        extractor = RecordExtractor(model=model)
    gold = read_records(data / "dev.jsonl", with_transcripts=True)
    notes = [extractor.extract(visit.transcript) for visit in gold]
    show("IMCS dev", "Weighted F1", *gold[0].record, "ROUGE-1")
    print("|---" + "|--:" * (len(gold[0].record) + 2) + "|")
    for name, truth in (("As labelled", gold), ("Without placeholders", [*map(without_placeholders, gold)])):
        result = score(truth, notes)
        figures = (f"{100 * figure:.1f}" for figure in (*result.fields.values(), result.rouge_1))
        show(name, f"{100 * result.weighted_f1:.1f} ({100 * result.standard_deviation:.1f})", *figures)


if __name__ == "__main__":
    main()
