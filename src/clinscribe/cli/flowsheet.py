"""clinscribe flowsheet"""

from argparse import Namespace

from clinscribe.cli.extraction import extract, read_inputs
from clinscribe.cli.llm import engine_of
from clinscribe.cli.rows import flowsheet_of
from clinscribe.flowsheet.extractor import FlowsheetExtractor


def run(options: Namespace) -> int:
    ward = extractor(options)
    return extract(read_inputs(options, options.flowsheet, vocabulary=ward.flowsheet.terms()), ward, options)


def extractor(options: Namespace) -> FlowsheetExtractor:
    return FlowsheetExtractor(flowsheet_of(options), **engine_of(options))
