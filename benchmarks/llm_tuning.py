"""Prints weighted F1 on MTS-Dialog's short visits, before and after EMRModel's tuning. --model skips the tuning."""

import json
import tempfile
from pathlib import Path

from llama import BASE, running, write_gguf
from reporting import read_options, show

from clinscribe import LLM, LLMError, RecordExtractor
from clinscribe.record.gold import LabelledRecord, read_records
from clinscribe.record.llm.adapter import read_prompt
from clinscribe.record.score import score
from clinscribe.record.train.tune import tune

SHORT, STEPS = 100, 200  # words; about one pass
LONGEST_REPLY = 400  # tokens, which no short visit's section needs


def short_visits(shared, split, folder):
    lines = (shared / f"data/mts/{split}.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
    path = folder / f"{split}.jsonl"
    path.write_text("".join(line for line in lines if len(json.loads(line)["transcript"].split()) <= SHORT), "utf-8")
    return path


class Remembering(LLM):
    """Keeps what the model wrote before any check, which is what the paper scores."""

    def converse(self, *arguments, **named):
        self.written = super().converse(*arguments, **named)
        return self.written


def measure(name, url, adapter, visits):
    llm = Remembering(url, name, max_tokens=LONGEST_REPLY, concurrency=1)
    scribe = RecordExtractor(llm=llm, model=adapter)
    written, checked = [], []
    for visit in visits:
        try:
            checked.append(LabelledRecord(visit.id, scribe.extract(visit.transcript).record))
        except LLMError:
            continue
        fields = dict.fromkeys(field.name for field in read_prompt(adapter).template.fields)
        written.append(LabelledRecord(visit.id, {field: llm.written.get(field, "") for field in fields}))
    figures = (f"{100 * score(visits, records).weighted_f1:.1f}" for records in (written, checked))
    show(name, *figures, f"{len(visits) - len(written)} of {len(visits)}")


def main():
    options = read_options(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        adapter = options.model or folder / "adapter"
        if not options.model:
            tune([short_visits(options.shared, "train", folder)], adapter, BASE, steps=STEPS)
        visits = read_records(short_visits(options.shared, "dev", folder), with_transcripts=True)
        show("Model", "Weighted F1, as written", "After our checks", "Unusable replies")
        for name, served in (("Tuned", adapter), ("Untuned", None)):
            with running(write_gguf(folder / "model.gguf", served)) as url:
                measure(name, url, adapter, visits)


if __name__ == "__main__":
    main()
