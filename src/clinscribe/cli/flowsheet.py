"""clinscribe flowsheet"""

from argparse import Namespace

from clinscribe.cli.extraction import read_inputs, write_drafts
from clinscribe.cli.output import destination
from clinscribe.flowsheet.extractor import FlowsheetExtractor
from clinscribe.flowsheet.sheet import Flowsheet


def run(options: Namespace) -> int:
    transcripts = read_inputs(options, options.flowsheet)
    flowsheet = Flowsheet.read(options.flowsheet) if options.flowsheet else None
    extractor = FlowsheetExtractor(flowsheet, examples=options.examples, model=options.model)
    with destination(options.output, options.force) as file:
        return write_drafts(extractor.extract_many(transcripts), file, options)
