"""Prints the flowsheet accuracy in docs/benchmarks.md. Those that need the shared data are skipped without it."""

from flowsheet_traps import run_traps
from reporting import CASES, has_shared, may_score_dev, read_options, show_traps

from clinscribe import Flowsheet, FlowsheetExtractor
from clinscribe.flowsheet.gold import Entry, read_charts
from clinscribe.flowsheet.score import loosely, score
from clinscribe.flowsheet.train.corpus import Ward, charts_of

OWN_WARDS = ("oncology_us", "orthopaedic_rehab_ireland")


def measure(name, runs, loose_text=True):
    """`runs` pairs an extractor with the labelled charts that it is to reproduce."""
    gold = [chart for _, charts in runs for chart in charts]
    predicted = [extractor.extract(chart.transcript) for extractor, charts in runs for chart in charts]
    result = score(gold, predicted, loose_text)
    compared = loosely if loose_text else lambda entry: entry
    sure = []
    for truth, chart in zip(gold, predicted, strict=True):
        charted = set(map(compared, truth.entries))
        for observation in chart.observations:
            values = observation.value if isinstance(observation.value, list) else [observation.value]
            if observation.confidence > 0.9:
                sure += (compared(Entry(observation.id, value)) in charted for value in values)
    overall, (low, high) = result.overall, result.interval
    print(
        f"| {name} | {100 * overall.f1:.1f} ({100 * low:.1f} to {100 * high:.1f}) | {100 * overall.precision:.1f} "
        f"| {100 * overall.recall:.1f} | {100 * sum(sure) / max(len(sure), 1):.1f} "
        f"| {100 * len(sure) / (overall.right + overall.extra):.0f}% |",
        flush=True,
    )


def measure_traps(name, extractor, path):
    show_traps(name, run_traps(extractor, path))


def main():
    options = read_options(__doc__)
    shared = options.shared

    def extractor(flowsheet=None, examples=None):
        return FlowsheetExtractor(flowsheet, examples=examples, model=options.model)

    print("| Set | F1 (95% interval) | Precision | Recall | Precision above 0.9 | Values above 0.9 |")
    print("|---|---|--:|--:|--:|--:|")
    if may_score_dev(options, "synur"):
        synur = Flowsheet.read(shared / "data/synur/schema.json")
        dev = read_charts(shared / "data/synur/dev.jsonl", synur)
        adapted = extractor(synur, shared / "data/synur/train.jsonl")
        measure("SYNUR dev, train as examples", [(adapted, dev)], loose_text=False)
        measure("SYNUR dev, no examples", [(extractor(synur), dev)], loose_text=False)
    if has_shared(options, "cases"):
        ward = Flowsheet.read(shared / "cases/ward/flowsheet.json")
        measure("Medical-surgical ward", [(extractor(ward), read_charts(shared / "cases/ward/dictations.jsonl", ward))])
    own = [Ward.read(CASES / f"{name}.txt") for name in OWN_WARDS]
    for ward in own:
        measure(ward.name, [(extractor(ward.flowsheet()), charts_of(ward))])
    halves = [
        (extractor(ward.flowsheet(), charts_of(ward)[half::2]), charts_of(ward)[1 - half :: 2])
        for ward in own
        for half in (0, 1)
    ]
    measure("Those two, each half with the other as examples", halves)

    print("\n| Traps | Count | With a forbidden value | Complete |\n|---|--:|--:|--:|")
    if has_shared(options, "cases"):
        synur = Flowsheet.read(shared / "data/synur/schema.json")
        measure_traps("Shared, on SYNUR's rows", extractor(synur), shared / "cases/flowsheet_traps.jsonl")
    for name in ("studied", "unseen"):
        measure_traps(f"Ours, {name}, on the bundled flowsheet", extractor(), CASES / f"flowsheet_traps_{name}.jsonl")


if __name__ == "__main__":
    main()
