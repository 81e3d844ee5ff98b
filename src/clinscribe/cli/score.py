"""clinscribe score"""

import json
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from clinscribe.cli.output import destination
from clinscribe.errors import InputError
from clinscribe.export.score_table import Tables

if TYPE_CHECKING:
    from clinscribe.entities.score import Score as EntityScore
    from clinscribe.flowsheet.score import Score as ChartScore
    from clinscribe.orders.score import Score as OrderScore
    from clinscribe.record.score import Score as RecordScore


type Score = ChartScore | OrderScore | RecordScore | EntityScore


def run(options: Namespace) -> int:
    show(scored(options, options.predicted), options, {}, [])
    return 0


def scored(options: Namespace, predicted: Path) -> Score:
    if options.loose_text and options.task != "flowsheet":
        raise InputError("--loose-text is for flowsheets. Other tasks always ignore case; leave it out.")
    if options.types and options.task != "entities":
        raise InputError("--types is for entities. Leave it out.")
    return _SCORERS[options.task](options, predicted)


def show(score: Score, options: Namespace, more: Mapping[str, object], more_lines: Iterable[str]) -> None:
    with destination() as file:
        if options.format == "json":
            print(json.dumps({**score.to_dict(), **more}, indent=2), file=file)
        else:
            getattr(Tables(file), f"{options.task}_score")(score)
            file.writelines(f"{line}\n" for line in more_lines)


def _flowsheet(options: Namespace, predicted: Path) -> ChartScore:
    from clinscribe.flowsheet.gold import read_charts
    from clinscribe.flowsheet.score import score

    return score(read_charts(options.gold), read_charts(predicted), options.loose_text)


def _orders(options: Namespace, predicted: Path) -> OrderScore:
    from clinscribe.orders.gold import read_visits
    from clinscribe.orders.score import score

    return score(read_visits(options.gold), read_visits(predicted))


def _record(options: Namespace, predicted: Path) -> RecordScore:
    from clinscribe.record.gold import read_records
    from clinscribe.record.score import score

    return score(read_records(options.gold), read_records(predicted))


def _entities(options: Namespace, predicted: Path) -> EntityScore:
    from clinscribe.entities.gold import read_labelled, read_renaming
    from clinscribe.entities.score import score

    types = read_renaming(options.types) if options.types else {}
    gold, guesses = read_labelled(options.gold), read_labelled(predicted, needs_transcripts=False)
    return score([each.renamed(types) for each in gold], guesses)


_SCORERS: dict[str, Callable[[Namespace, Path], Score]] = {
    "flowsheet": _flowsheet,
    "orders": _orders,
    "record": _record,
    "entities": _entities,
}
