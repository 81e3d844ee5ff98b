"""Prints the record accuracy in docs/benchmarks.md. Figures that need the shared data are skipped without it."""

import json
import re
from statistics import fmean

from record_traps import run_traps
from reporting import CASES, may_score_dev, read_options, show, show_traps

from clinscribe import RecordExtractor
from clinscribe.export.markdown import heading
from clinscribe.language.numbers import in_words
from clinscribe.record.gold import LabelledRecord, read_records
from clinscribe.record.score import rouge, score

DIVISIONS = {
    "history": [
        "chief_complaint",
        "present_illness",
        "past_medical_history",
        "medications",
        "allergies",
        "family_history",
        "social_history",
        "review_of_systems",
    ],
    "examination": ["examination"],
    "results": ["results"],
    "diagnosis and treatment": ["preliminary_diagnosis", "treatment_recommendations"],
}
# What counts as given is decided apart from the product's own rules, from the gold value and the bare text.
GENDER_WORDS = {"male": "male|man|gentleman|boy|mr|mister|sir", "female": "female|woman|lady|girl|mrs|ms|miss|ma'am"}


def divided(labelled):
    joined = {name: " ".join(labelled.record[field] for field in fields).strip() for name, fields in DIVISIONS.items()}
    return LabelledRecord(labelled.id, joined)


def with_headings(note):
    return "\n".join(f"{heading(field)}\n{text}" for field, text in note.record.items() if text)


def measure(name, gold, notes, written):
    by_field, by_division = score(gold, notes), score(map(divided, gold), map(divided, notes))
    whole = [rouge(written[note.id], with_headings(note)) for note in notes]
    show(
        name,
        f"{100 * by_division.weighted_f1:.1f} ({100 * by_division.standard_deviation:.1f})",
        f"{100 * by_field.weighted_f1:.1f} ({100 * by_field.standard_deviation:.1f})",
        *(f"{100 * figure:.1f}" for figure in (by_field.rouge_1, by_field.rouge_2, by_field.rouge_l)),
        f"{100 * fmean(figures[0] for figures in whole):.1f}",
    )


def is_given(field, value, transcript):
    spoken = " ".join(turn.text for turn in transcript.turns).lower()
    if field == "age":
        number = value.partition("-")[0]
        return bool(number) and bool(re.search(rf"\b(?:{number}|{in_words(number)})\W+(?:year|month|y\W?o)", spoken))
    return bool(re.search(rf"\b(?:{GENDER_WORDS[value]})\b", spoken))


def identity(gold, notes):
    print(
        "\n| Field | Visits that give it | Right | Filled in all | Of those, unlike the gold |\n|---|--:|--:|--:|--:|"
    )
    for field in ("age", "gender"):
        given, filled = [], []
        for truth, note in zip(gold, notes, strict=True):
            wanted, found = truth.record[field], note.record[field]
            is_right = re.split("[ -]", wanted)[0] == found.split(" ")[0]
            given += [is_right] * (bool(wanted) and is_given(field, wanted, truth.transcript))
            filled += [is_right] * bool(found and wanted)
        show(field, len(given), f"{sum(given)} ({fmean(given):.0%})", len(filled), filled.count(False))


def main():
    options = read_options(__doc__)
    extractor = RecordExtractor(model=options.model)
    if may_score_dev(options, "aci"):
        path = options.shared / "data/aci/dev.jsonl"
        gold = read_records(path, with_transcripts=True)
        written = {visit["id"]: visit["note"] for visit in map(json.loads, path.read_text("utf-8").splitlines())}
        notes = [extractor.extract(visit.transcript) for visit in gold]
        show("Set", "Four divisions", "All fields", "ROUGE-1", "ROUGE-2", "ROUGE-L", "ROUGE-1 with headings")
        print("|---|--:|--:|--:|--:|--:|--:|")
        measure("ACI dev", gold, notes, written)
        measure("Its studied half", gold[::2], notes[::2], written)
        measure("Its other half", gold[1::2], notes[1::2], written)
        identity(gold, notes)

    print("\n| Traps | Count | With a forbidden statement | Complete |\n|---|--:|--:|--:|")
    for name in ("studied", "further", "unseen"):
        show_traps(f"Ours, {name}", run_traps(extractor, CASES / f"record_traps_{name}.jsonl"))


if __name__ == "__main__":
    main()
