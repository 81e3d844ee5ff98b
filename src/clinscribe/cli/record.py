"""clinscribe record"""

from argparse import Namespace
from pathlib import Path

from clinscribe.cli.extraction import read_inputs, write_drafts
from clinscribe.cli.output import destination, say
from clinscribe.record.extractor import RecordExtractor
from clinscribe.record.template import BUNDLED


def run(options: Namespace) -> int:
    is_own = options.template and options.template.lower() not in BUNDLED
    transcripts = read_inputs(options, Path(options.template) if is_own else None)
    extractor = RecordExtractor(options.template, examples=options.examples, model=options.model)
    for field, sources in extractor.sources.items():
        if not sources:
            say(
                f"The model cannot fill {field}. Name its sources with `from` in the template, or train a model for it."
            )
        elif is_own and sources != (field,):
            say(f"{field} is filled from {', '.join(sources)}.")
    with destination(options.output, options.force) as file:
        return write_drafts(extractor.extract_many(transcripts), file, options)
