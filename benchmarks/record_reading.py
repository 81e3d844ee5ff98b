"""Writes notes beside their transcripts, for a reader to judge, and adds up the verdicts that are there.

Usage: python benchmarks/record_reading.py FOLDER [DATA MODEL]
The visits are our own. With a MODEL that was trained without the development sets in DATA, they are from those.
For each FOLDER/NAME.txt, the reader writes NAME.verdicts as cases/record_reading.md says.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from orders_accuracy import own_visits
from reporting import show

from clinscribe import RecordExtractor, Transcript

# Every other dev visit is left unstudied. These are evenly spread among those.
CHOSEN = {"aci": slice(1, None, 8), "primock": slice(1, 20, 4)}
VERDICTS = ("wrong", "unreadable", "misplaced")


def chosen_visits(data):
    if not data:
        return {"ours": [visit.transcript for visit in own_visits()[1::2]]}
    return {name: [*Transcript.read_many(Path(data, name, "dev.jsonl"))][some] for name, some in CHOSEN.items()}


def main(folder, data=None, model=None):
    extractor, sets = RecordExtractor(model=model), chosen_visits(data)
    Path(folder).mkdir(exist_ok=True)
    show("Set", "Statements", *map(str.capitalize, VERDICTS), "Key facts missing")
    print("|---|--:|--:|--:|--:|--:|")
    totals = {name: Counter() for name in sets}
    for name, visits in sets.items():
        for visit in visits:
            statements = extractor.extract(visit).statements
            lines = [f"{turn.speaker}: {turn.text}" for turn in visit.turns]
            lines += ["", "NOTE", *(f"{at} [{each.field}] {each.text}" for at, each in enumerate(statements))]
            path = Path(folder, f"{visit.id}.txt")
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
            if (verdicts := path.with_suffix(".verdicts")).exists():
                totals[name].update(re.findall(r"(?m)^(?:\d+ )?(\w+)", verdicts.read_text(encoding="utf-8")))
                totals[name]["all"] += len(statements)
    for name, counts in (*totals.items(), ("all", sum(totals.values(), Counter()))):
        if counts:
            shares = (f"{counts[verdict]} ({counts[verdict] / counts['all']:.1%})" for verdict in VERDICTS)
            show(name, counts["all"], *shares, f"{counts['MISSING']} of {counts['MISSING'] + counts['KEY']}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (2, 4) else sys.exit(__doc__)
