"""Prints what an update of a live dictation costs as the dictation grows."""

import statistics

from reporting import read_options, seconds, show

from clinscribe import Flowsheet, FlowsheetExtractor, LiveChart, Transcript

ward = read_options(__doc__).shared / "cases/ward"
words = [word for each in Transcript.read_many(ward / "dictations.jsonl") for word in each.turns[0].text.split()]
live = LiveChart(FlowsheetExtractor(Flowsheet.read(ward / "flowsheet.json")))
show("Words so far", "Median update of 10 words")
for round in range(1, 4):
    times = [seconds(live.add, " ".join(words[at : at + 10]) + " ") for at in range(0, len(words), 10)]
    show(f"up to {round * len(words):,}", f"{1000 * statistics.median(times):.0f} ms")
show("Finishing", f"{seconds(live.finish):.1f} s")
