"""clinscribe score"""

import json
from argparse import Namespace

from clinscribe.cli.output import destination
from clinscribe.export.table import Tables
from clinscribe.flowsheet.gold import read_charts
from clinscribe.flowsheet.score import score


def run(options: Namespace) -> int:
    result = score(read_charts(options.gold), read_charts(options.predicted), options.loose_text)
    with destination() as file:
        if options.format == "json":
            print(json.dumps(result.to_dict(), indent=2), file=file)
        else:
            Tables(file).score(result)
    return 0
