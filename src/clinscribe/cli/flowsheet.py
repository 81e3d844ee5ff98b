"""clinscribe flowsheet"""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from clinscribe.cli.output import destination, say
from clinscribe.errors import InputError
from clinscribe.flowsheet.extractor import FlowsheetExtractor
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.reading.jsonl import parse_time
from clinscribe.transcript import Failure, Transcript


def run(options: Namespace) -> int:
    _protect_inputs(options)
    flowsheet = Flowsheet.read(options.flowsheet) if options.flowsheet else None
    transcripts = _filed(Transcript.read_many(*options.inputs), options)
    extractor = FlowsheetExtractor(flowsheet, examples=options.examples, model=options.model)
    names_jsonl = options.output and options.output.suffix.lower() == ".jsonl"
    as_jsonl = options.format == "jsonl" or (options.format is None and names_jsonl)
    failed = False
    with destination(options.output, options.force) as file:
        for chart in extractor.extract_many(transcripts):
            if chart.error:
                failed = True
                say(chart.error)
            if as_jsonl:
                print(json.dumps(chart.to_dict()), file=file, flush=True)
            elif options.output or not chart.error:
                from clinscribe.export.table import Tables

                Tables(file).chart(chart)
    return int(failed)


def _protect_inputs(options: Namespace) -> None:
    read = [Path(path).resolve() for path in (*options.inputs, options.flowsheet, options.examples) if path]
    if options.output and any(options.output.resolve().is_relative_to(path) for path in read):
        raise InputError(f"{options.output} is among the inputs. Write the result somewhere else.")


def _filed(transcripts: Iterator[Transcript | Failure], options: Namespace) -> Iterator[Transcript | Failure]:
    given = {"patient": options.patient, "encounter": options.encounter, "at": options.at and parse_time(options.at)}
    given = {name: value for name, value in given.items() if value}
    if not given:
        return transcripts
    first, *others = islice(transcripts, 2)
    if others:
        name = next(iter(given))
        raise InputError(f"--{name} serves one transcript, but there are several. Give `{name}` on each JSON line.")
    for name, value in given.items():
        if getattr(first, name, None) not in (None, value):
            raise InputError(f"--{name} differs from the transcript's own `{name}`. Remove the one that is wrong.")
    return iter([first if isinstance(first, Failure) else replace(first, **given)])
