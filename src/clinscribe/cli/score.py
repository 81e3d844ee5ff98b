"""clinscribe score"""

import json
from argparse import Namespace
from typing import TYPE_CHECKING

from clinscribe.cli.output import destination
from clinscribe.errors import InputError
from clinscribe.export.table import Tables

if TYPE_CHECKING:
    from clinscribe.flowsheet.score import Score as ChartScore
    from clinscribe.orders.score import Score as OrderScore


def run(options: Namespace) -> int:
    with destination() as file:
        tables = Tables(file)
        result = _orders(options) if options.task == "orders" else _flowsheet(options)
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

    if options.loose_text:
        raise InputError("--loose-text is for flowsheets. Orders are always compared without case; leave it out.")
    return score(read_visits(options.gold), read_visits(options.predicted))
