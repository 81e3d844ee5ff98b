"""clinscribe entities"""

from argparse import Namespace

from clinscribe.cli.extraction import read_inputs, write_drafts
from clinscribe.cli.output import destination
from clinscribe.entities.extractor import EntityExtractor


def run(options: Namespace) -> int:
    transcripts = read_inputs(options)
    extractor = EntityExtractor(options.language, examples=options.examples, model=options.model)
    with destination(options.output, options.force) as file:
        return write_drafts(extractor.extract_many(transcripts), file, options)
