"""Writes 15 notes beside their transcripts, for a reader to judge, and adds up the verdicts that are there.

Usage: python benchmarks/record_reading.py FOLDER [DATA]
For each FOLDER/NAME.txt, the reader writes NAME.verdicts as cases/record_reading.md says.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from reporting import show

from clinscribe import RecordExtractor, Transcript

# Every other dev visit is left unstudied. These are evenly spread among those.
CHOSEN = {"aci": slice(1, None, 8), "primock": slice(1, 20, 4)}
VERDICTS = ("wrong", "unreadable", "misplaced")


def main(folder, data=Path(__file__).parents[2] / "shared/data"):
    extractor = RecordExtractor()
    Path(folder).mkdir(exist_ok=True)
    show("Set", "Statements", *map(str.capitalize, VERDICTS), "Key facts missing")
    print("|---|--:|--:|--:|--:|--:|")
    totals = {name: Counter() for name in CHOSEN}
    for name, chosen in CHOSEN.items():
        for visit in [*Transcript.read_many(Path(data, name, "dev.jsonl"))][chosen]:
            statements = extractor.extract(visit).statements
            lines = [f"{turn.speaker}: {turn.text}" for turn in visit.turns]
            lines += ["", "NOTE", *(f"{at} [{each.field}] {each.text}" for at, each in enumerate(statements))]
            path = Path(folder, f"{visit.id}.txt")
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
            if (verdicts := path.with_suffix(".verdicts")).exists():
                totals[name].update(re.findall(r"(?m)^(?:\d+ )?(\w+)", verdicts.read_text(encoding="utf-8")))
                totals[name]["all"] += len(statements)
    for name, counts in (*totals.items(), ("both", sum(totals.values(), Counter()))):
        if counts:
            shares = (f"{counts[verdict]} ({counts[verdict] / counts['all']:.1%})" for verdict in VERDICTS)
            show(name, counts["all"], *shares, f"{counts['MISSING']} of {counts['MISSING'] + counts['KEY']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
