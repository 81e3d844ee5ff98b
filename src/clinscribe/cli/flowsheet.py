"""clinscribe flowsheet"""

from argparse import Namespace
from functools import partial

from clinscribe.cli.extraction import extract, read_inputs, write_drafts
from clinscribe.cli.llm import engine_of
from clinscribe.cli.rows import flowsheet_of
from clinscribe.flowsheet.extractor import FlowsheetExtractor


def run(options: Namespace) -> int:
    ward = extractor(options)
    transcripts = read_inputs(options, options.flowsheet, vocabulary=ward.flowsheet.terms())
    return extract(transcripts, ward, options, partial(write_drafts, flowsheet=ward.flowsheet))


def extractor(options: Namespace) -> FlowsheetExtractor:
    return FlowsheetExtractor(flowsheet_of(options), **engine_of(options))
