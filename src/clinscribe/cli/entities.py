"""clinscribe entities"""

from argparse import Namespace
from pathlib import Path

from clinscribe.cli.extraction import extract
from clinscribe.cli.llm import engine_of
from clinscribe.entities.extractor import EntityExtractor


def run(options: Namespace) -> int:
    return extract(extractor(options), options, options.labels and Path(options.labels))


def extractor(options: Namespace) -> EntityExtractor:
    return EntityExtractor(options.language, labels=options.labels, **engine_of(options))
