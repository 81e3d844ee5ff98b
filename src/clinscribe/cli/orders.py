"""clinscribe orders"""

import json
from argparse import Namespace
from collections.abc import Iterable
from typing import Any, TextIO

from clinscribe.cli.extraction import read_inputs, write_drafts
from clinscribe.cli.output import destination, say
from clinscribe.orders.extractor import OrderExtractor
from clinscribe.orders.result import OrderSheet


def run(options: Namespace) -> int:
    transcripts = read_inputs(options)
    sheets = OrderExtractor(examples=options.examples, model=options.model).extract_many(transcripts)
    with destination(options.output, options.force) as file:
        return _write_submission(sheets, file) if options.format == "mediqa" else write_drafts(sheets, file, options)


def _write_submission(sheets: Iterable[OrderSheet], file: TextIO) -> int:
    """The form has no place for an error, and an empty list would pass for a visit without orders."""
    submission: dict[str, Any] = {}
    failed = False
    for sheet in sheets:
        if sheet.error or sheet.id in submission:
            failed = True
            say(sheet.error or f"A second visit with the id {sheet.id} is left out. Give each its own.")
        else:
            submission[sheet.id] = sheet.to_submission()
    print(json.dumps(submission, indent=1), file=file)
    return int(failed)
