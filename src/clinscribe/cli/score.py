"""clinscribe score"""

import json
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from clinscribe.cli.output import destination
from clinscribe.errors import InputError
from clinscribe.export.table import Tables

if TYPE_CHECKING:
    from clinscribe.entities.score import Score as EntityScore
    from clinscribe.flowsheet.score import Score as ChartScore
    from clinscribe.orders.score import Score as OrderScore
    from clinscribe.record.score import Score as RecordScore


def run(options: Namespace) -> int:
    with destination() as file:
        tables = Tables(file)
        if options.loose_text and options.task != "flowsheet":
            raise InputError("--loose-text is for flowsheets. Other tasks always ignore case; leave it out.")
        if options.types and options.task != "entities":
            raise InputError("--types is for entities. Leave it out.")
        result = _SCORERS[options.task](options)
        if options.format == "json":
            print(json.dumps(result.to_dict(), indent=2), file=file)
        else:
            getattr(tables, f"{options.task}_score")(result)
    return 0


def _flowsheet(options: Namespace) -> ChartScore:
    from clinscribe.flowsheet.gold import read_charts
    from clinscribe.flowsheet.score import score

    return score(read_charts(options.gold), read_charts(options.predicted), options.loose_text)


def _orders(options: Namespace) -> OrderScore:
    from clinscribe.orders.gold import read_visits
    from clinscribe.orders.score import score

    return score(read_visits(options.gold), read_visits(options.predicted))


def _record(options: Namespace) -> RecordScore:
    from clinscribe.record.gold import read_records
    from clinscribe.record.score import score

    return score(read_records(options.gold), read_records(options.predicted))


def _entities(options: Namespace) -> EntityScore:
    from clinscribe.entities.gold import read_labelled, read_renaming
    from clinscribe.entities.score import score

    types = read_renaming(options.types) if options.types else {}
    gold, predicted = read_labelled(options.gold), read_labelled(options.predicted, needs_transcripts=False)
    return score([each.renamed(types) for each in gold], predicted)


_SCORERS: dict[str, Callable[[Namespace], ChartScore | OrderScore | RecordScore | EntityScore]] = {
    "flowsheet": _flowsheet,
    "orders": _orders,
    "record": _record,
    "entities": _entities,
}
