"""clinscribe score"""

import json
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from clinscribe.cli.output import destination
from clinscribe.errors import InputError
from clinscribe.export.table import Tables

if TYPE_CHECKING:
    from clinscribe.flowsheet.score import Score as ChartScore
    from clinscribe.orders.score import Score as OrderScore
    from clinscribe.record.score import Score as RecordScore


def run(options: Namespace) -> int:
    with destination() as file:
        tables = Tables(file)
        if options.loose_text and options.task != "flowsheet":
            raise InputError("--loose-text is for flowsheets. Other tasks always ignore case; leave it out.")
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


_SCORERS: dict[str, Callable[[Namespace], ChartScore | OrderScore | RecordScore]] = {
    "flowsheet": _flowsheet,
    "orders": _orders,
    "record": _record,
}
