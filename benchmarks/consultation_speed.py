"""Prints the order and record timings in docs/benchmarks.md. Run it on an idle Linux machine."""

import statistics
import tempfile
from itertools import cycle
from pathlib import Path

from orders_accuracy import own_visits
from reporting import command, read_options, seconds, show

from clinscribe import OrderExtractor, RecordExtractor, Transcript

EXTRACTORS = {"orders": OrderExtractor, "record": RecordExtractor}


def visit_of_length(turns, words):
    """The next turns, as text, up to that many words."""
    lines = []
    while words > 0:
        turn = next(turns)
        said = turn.text.split()[:words]
        lines.append(f"{turn.speaker}: {' '.join(said)}")
        words -= len(said)
    return "\n".join(lines)


def main():
    options = read_options(__doc__, tasks=EXTRACTORS)
    turns = cycle(turn for visit in own_visits() for turn in visit.transcript.turns)
    visits = [visit_of_length(turns, 1300) for _ in range(15)]
    print("| Job | Time |\n|---|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "visit.txt")
        path.write_text(visits[0], encoding="utf-8")
        show(
            "Command, 1,300 words", command(options.task, path, *(["--model", options.model] if options.model else []))
        )

    extractor = EXTRACTORS[options.task](model=options.model)
    extractor.extract("Let's get a chest x-ray.")

    def median(transcripts):
        return f"{1000 * statistics.median(seconds(extractor.extract, each) for each in transcripts):.0f} ms"

    show("Library, 100 words", median(visit_of_length(turns, 100) for _ in range(15)))
    show("Library, 1,300 dense words", median(visits))
    if options.shared.is_dir():
        dev = Transcript.read_many(options.shared / "data/simord/dev.jsonl")
        typical = [each for each in dev if 1200 <= sum(len(turn.text.split()) for turn in each.turns) <= 1400]
        show(f"Library, SIMORD's {len(typical)} dev visits of 1,200 to 1,400 words", median(typical))
    for words in (10_000, 100_000):
        show(f"Library, {words:,} words", f"{seconds(extractor.extract, visit_of_length(turns, words)):.1f} s")


if __name__ == "__main__":
    main()
