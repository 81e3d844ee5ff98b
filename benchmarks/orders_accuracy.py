"""Prints the order accuracy in docs/benchmarks.md. Figures that need the shared data are skipped without it."""

from orders_traps import run_traps
from reporting import CASES, has_shared, may_score_dev, read_options, show, show_traps

from clinscribe import OrderExtractor
from clinscribe.orders.gold import read_visits
from clinscribe.orders.score import MEASURES, score
from clinscribe.orders.train.corpus import read_scripts, visit_of


def own_visits():
    paths = sorted(CASES.glob("orders_*.txt"))
    return [visit_of(script, f"{path.stem}-{n}") for path in paths for n, script in enumerate(read_scripts(path), 1)]


def measure(name, gold, predicted):
    result = score(gold, predicted)
    low, high = result.intervals["average"]
    figures = [f"{100 * f1:.1f}" for f1 in result.f1.values()]
    show(name, *figures[:-1], f"{figures[-1]} ({100 * low:.1f} to {100 * high:.1f})")


def main():
    options = read_options(__doc__)
    extractor = OrderExtractor(model=options.model)

    def extracted(visits):
        return [extractor.extract(visit.transcript) for visit in visits]

    show("Set", *map(str.capitalize, MEASURES), "Average (95% interval)")
    print("|---|--:|--:|--:|--:|--:|---|")
    if may_score_dev(options, "simord"):
        dev = read_visits(options.shared / "data/simord/dev.jsonl", with_transcripts=True)
        sheets = extracted(dev)
        measure("SIMORD dev", dev, sheets)
        measure("Its studied half", dev[::2], sheets[::2])
        measure("Its other half", dev[1::2], sheets[1::2])
    own = own_visits()
    measure("Ours, from five specialties left out of training", own, extracted(own))

    print("\n| Traps | Count | With a forbidden order | Complete |\n|---|--:|--:|--:|")
    if has_shared(options, "cases"):
        show_traps("Shared", run_traps(extractor, options.shared / "cases/order_traps.jsonl"))
    for name in ("studied", "further", "unseen"):
        show_traps(f"Ours, {name}", run_traps(extractor, CASES / f"orders_traps_{name}.jsonl"))


if __name__ == "__main__":
    main()
