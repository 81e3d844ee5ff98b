"""Prints the flowsheet timings in docs/benchmarks.md. Run it on an idle Linux machine."""

import json
import os
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from reporting import command, seconds, show

from clinscribe import Flowsheet, FlowsheetExtractor
from clinscribe.flowsheet.train.corpus import Ward, charts_of

ROOT = Path(__file__).parents[1]
DICTATIONS = (ROOT / "benchmarks/cases/timing.txt").read_text(encoding="utf-8").strip().splitlines()


def per_dictation(extractor):
    extractor.extract("Pulse 80.")
    return f"{1000 * statistics.median(seconds(extractor.extract, text) for text in DICTATIONS * 3):.0f} ms"


def large_flowsheet(size):
    """The corpus wards side by side. Many rows are near twins, so the reader has more to do than on a real one."""
    wards = map(Ward.read, sorted((ROOT / "corpus/flowsheet/wards").glob("*.txt")))
    rows = [replace(row, id=f"{ward.name}.{row.id}") for ward in wards for row in ward.flowsheet()]
    return Flowsheet(rows[:size])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CLINSCRIBE_CACHE"] = f"{scratch}/cache"
        one, rows = Path(scratch, "one.txt"), Path(scratch, "rows.json")
        one.write_text(DICTATIONS[0], encoding="utf-8")
        large = large_flowsheet(3000)
        entries = [{"id": r.id, "name": r.name, "value_type": r.value_type, "value_enum": r.options} for r in large]
        rows.write_text(json.dumps(entries))

        # A child's peak memory counts this process's, so the commands run before it loads a model.
        print("| Job | Time |\n|---|--:|")
        show("Command, 200 words, warm cache", command("flowsheet", one))
        show("Command, 200 words, 3,000 rows, warm cache", command("flowsheet", one, "--flowsheet", rows))
        extractor = FlowsheetExtractor()
        show("Library, 200 words, 150 rows", per_dictation(extractor))
        show("Library, 200 words, 3,000 rows, first indexing", f"{seconds(FlowsheetExtractor, large):.1f} s")
        show("Library, 200 words, 3,000 rows", per_dictation(FlowsheetExtractor(large)))
        for copies in (1, 10):
            text = "\n".join(DICTATIONS * copies)
            show(f"Library, {len(text.split()):,} words", f"{seconds(extractor.extract, text):.1f} s")
        ward = Ward.read(ROOT / "corpus/flowsheet/wards/general_ward.txt")
        fitting = seconds(FlowsheetExtractor, ward.flowsheet(), examples=charts_of(ward))
        show(f"Library, first fitting of {len(ward.lines)} examples", f"{fitting:.1f} s")


if __name__ == "__main__":
    main()
