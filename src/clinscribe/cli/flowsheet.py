"""clinscribe flowsheet"""

from argparse import Namespace

from clinscribe.cli.extraction import extract
from clinscribe.cli.llm import engine_of
from clinscribe.cli.rows import flowsheet_of
from clinscribe.flowsheet.extractor import FlowsheetExtractor


def run(options: Namespace) -> int:
    return extract(extractor(options), options, options.flowsheet)


def extractor(options: Namespace) -> FlowsheetExtractor:
    return FlowsheetExtractor(flowsheet_of(options), **engine_of(options))
