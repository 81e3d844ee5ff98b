"""clinscribe orders"""

from argparse import Namespace

from clinscribe.cli.extraction import extract
from clinscribe.cli.llm import engine_of
from clinscribe.orders.extractor import OrderExtractor


def run(options: Namespace) -> int:
    return extract(extractor(options), options)


def extractor(options: Namespace) -> OrderExtractor:
    return OrderExtractor(**engine_of(options))
