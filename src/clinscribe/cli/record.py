"""clinscribe record"""

from argparse import Namespace
from pathlib import Path

from clinscribe.cli.extraction import extract
from clinscribe.cli.llm import engine_of
from clinscribe.cli.output import say
from clinscribe.record.extractor import RecordExtractor
from clinscribe.record.template import BUNDLED


def run(options: Namespace) -> int:
    is_own = options.template and options.template.lower() not in BUNDLED
    scribe = extractor(options)
    for field, sources in scribe.sources.items():
        if not sources:
            say(
                f"The model cannot fill {field}. Name its sources with `from` in the template, or train a model for it."
            )
        elif is_own and sources != (field,):
            say(f"{field} is filled from {', '.join(sources)}.")
    return extract(scribe, options, Path(options.template) if is_own else None)


def extractor(options: Namespace) -> RecordExtractor:
    return RecordExtractor(options.template, **engine_of(options))
