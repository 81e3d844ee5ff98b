"""Prints what the LLM engine's retrieval and checks keep of right answers, and let through of wrong ones.

--model names a folder that holds flowsheet/ and orders/, both trained without the development sets.
"""

from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean

from oracles import ChartOracle, OrderOracle, shown_rows
from reporting import may_score_dev, read_options, show
from scripted import serving
from speed_inputs import large_flowsheet

from clinscribe import LLM, Flowsheet, FlowsheetExtractor, OrderExtractor
from clinscribe.flowsheet.gold import Entry, LabelledChart, read_charts
from clinscribe.flowsheet.llm.engine import rows_text
from clinscribe.flowsheet.score import score as score_charts
from clinscribe.orders.gold import LabelledVisit, orders_of, read_visits
from clinscribe.orders.score import score as score_orders
from clinscribe.runtime.chat.prompts import Prompts, tokens_in


def charted(flowsheet, charts, model=None):
    """Each chart's draft, and the requests that were made for it."""
    oracle = ChartOracle(flowsheet)
    with serving(oracle) as server:
        extractor = FlowsheetExtractor(flowsheet, model=model, llm=LLM(server.url, "oracle", context=32_768))
        for oracle.chart in charts:
            server.requests.clear()
            yield extractor.extract(oracle.chart.transcript), list(server.requests)


def right_answers(name, flowsheet, charts, model):
    drafts, requests = zip(*charted(flowsheet, charts, model), strict=True)
    shown = [[shown_rows(request) for request in own] for own in requests]
    kept = [
        any(row in rows for rows in segments)
        for chart, segments in zip(charts, shown, strict=True)
        for row in {entry.row for entry in chart.entries}
    ]
    speech = (" ".join(turn.text for turn in chart.transcript.turns) for chart in charts)
    whole = [Prompts().fill("flowsheet", rows=rows_text(flowsheet), speech=text) for text in speech]
    sizes = [[tokens_in(request.prompt) for request in own] for own in requests]
    show(
        name,
        f"{len(flowsheet):,}",
        f"{fmean(kept):.1%}",
        max(len(rows) for segments in shown for rows in segments),
        f"{100 * score_charts(charts, drafts).overall.f1:.1f}",
        *(f"{fmean(each):,.0f}" for each in (map(max, sizes), map(sum, sizes), map(tokens_in, whole))),
    )


def spoiled(chart, flowsheet, rng):
    """Each number is changed, and each option swapped for another of its row."""
    entries = []
    for row, value in chart.entries:
        others = [option for option in flowsheet[row].options if Entry(row, option) not in chart.entries]
        if isinstance(value, float):
            entries.append(Entry(row, value + rng.choice((1, 2, 10))))
        elif others and not flowsheet[row].name.endswith("unit"):
            entries.append(Entry(row, rng.choice(others)))
    return replace(chart, entries=tuple(entries))


def wrong_answers(name, flowsheet, charts, model):
    rng, outcomes = Random(0), {"number": Counter(), "option": Counter()}
    lies = [spoiled(chart, flowsheet, rng) for chart in charts]
    for lie, (draft, _) in zip(lies, charted(flowsheet, lies, model), strict=True):
        flagged = {each.id for each in draft.observations if "unconfirmed" in each.flags}
        passed = LabelledChart.of(draft).entries
        for entry in lie.entries:
            outcome = "refused" if entry not in passed else "flagged" if entry.row in flagged else "charted"
            outcomes["number" if isinstance(entry.value, float) else "option"][outcome] += 1
    for kind, counts in outcomes.items():
        shares = (f"{counts[each] / counts.total():.1%}" for each in ("refused", "flagged", "charted"))
        show(f"{name}, wrong {kind}", counts.total(), *shares)


def ordered(visits, context, model):
    oracle = OrderOracle()
    with serving(oracle) as server:
        extractor = OrderExtractor(model=model, llm=LLM(server.url, "oracle", context=context))
        for oracle.visit in visits:
            yield extractor.extract(oracle.visit.transcript)


def main():
    options = read_options(__doc__)
    if not may_score_dev(options, "synur"):
        return
    shared, models = options.shared, options.model
    synur, ward = (Flowsheet.read(shared / path) for path in ("data/synur/schema.json", "cases/ward/flowsheet.json"))
    sets = [
        ("SYNUR dev", synur, read_charts(shared / "data/synur/dev.jsonl", synur)),
        ("Ward", ward, read_charts(shared / "cases/ward/dictations.jsonl", ward)),
    ]
    show("Dictations", "Rows", "Gold rows kept", "Most shown", "F1", "Longest prompt", "All prompts", "Whole flowsheet")
    padded = Flowsheet([*synur, *large_flowsheet(3000 - len(synur))])
    for each in (*sets, ("SYNUR dev, among other wards' rows", padded, sets[0][2])):
        right_answers(*each, models / "flowsheet")
    show("Proposal", "Count", "Not charted", "Charted, flagged", "Charted")
    for each in sets:
        wrong_answers(*each, models / "flowsheet")
    show("SIMORD dev", "Match")
    visits = read_visits(shared / "data/simord/dev.jsonl", with_transcripts=True)
    for name, context in (("Whole visits", 32_768), ("Split for a context of 4,096", 4096)):
        lines = (sheet.to_dict() for sheet in ordered(visits, context, models / "orders"))
        guesses = [LabelledVisit(line["id"], orders_of(line)) for line in lines]
        show(name, f"{100 * score_orders(visits, guesses).f1['match']:.1f}")


if __name__ == "__main__":
    main()
