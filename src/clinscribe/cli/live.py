"""clinscribe live"""

import codecs
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable

from clinscribe.cli.rows import flowsheet_of
from clinscribe.flowsheet.extractor import FlowsheetExtractor
from clinscribe.flowsheet.live import Change, LiveChart
from clinscribe.reading.jsonl import parse_time


def run(options: Namespace) -> int:
    extractor = FlowsheetExtractor(flowsheet_of(options), examples=options.examples, model=options.model)
    live = LiveChart(extractor, "stdin", parse_time(options.at) if options.at else None)
    arriving = iter(lambda: os.read(sys.stdin.fileno(), 1 << 16), b"")
    for text in codecs.iterdecode(arriving, "utf-8-sig", errors="replace"):
        _report(live.add(text))
    _report(live.finish())
    print(json.dumps({"chart": live.chart and live.chart.to_dict()}))
    return 0


def _report(changes: Iterable[Change]) -> None:
    for change in changes:
        print(json.dumps(change.to_dict()), flush=True)
