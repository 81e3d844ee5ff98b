"""What the extracting commands share: their inputs, and writing each draft as it is made."""

import json
import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from clinscribe.cli.journal import Journal
from clinscribe.cli.output import say
from clinscribe.errors import InputError
from clinscribe.export.filing import Filing
from clinscribe.export.formats import FOR_AN_EHR, written
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.orders.result import OrderSheet
from clinscribe.reading.audio.recogniser import Recogniser
from clinscribe.reading.inputs import read_transcripts, roughly_how_many
from clinscribe.reading.jsonl import parse_time
from clinscribe.runtime.extractor import Draft, Extractor
from clinscribe.runtime.progress import progress
from clinscribe.transcript import UNGROUNDED, Failure, Transcript

_MOST_JOBS = 32
_FORMATS = {".jsonl": "jsonl", ".md": "markdown", ".conll": "conll", ".html": "html", ".csv": "csv", ".hl7": "hl7"}


def read_inputs(options: Namespace, vocabulary: Iterable[str], skip: int = 0) -> Iterator[Transcript | Failure]:
    language = getattr(options, "language", None)
    recogniser = Recogniser(
        options.speech_model, language=language, vocabulary=vocabulary, progress=True, use_cache=True
    )
    transcripts = read_transcripts(options.inputs, recogniser, skip)
    return transcripts if skip else _filed(transcripts, options)


def refuse_overwriting(output: Path | None, *read: str | Path | None) -> None:
    if output and any(output.resolve().is_relative_to(Path(path).resolve()) for path in read if path):
        raise InputError(f"{output} is among the inputs. Write the result somewhere else.")


def extract(extractor: Extractor[Any], options: Namespace, *also_read: Path | None) -> int:
    """The exit status."""
    form = options.format or _FORMATS.get(options.output.suffix.lower() if options.output else "", "table")
    form = form if form in options.formats else "table"
    also_read = (*also_read, options.examples)
    refuse_overwriting(options.output, *options.inputs, *also_read)
    journal = Journal(options, (*also_read, options.model, options.prompts), can_resume=form != "mediqa")
    with journal.held():
        _run(extractor, options, form, journal)
    if extractor.llm and extractor.llm.usage.replies:
        say(str(extractor.llm.usage))
    return int(journal.failed)


def _run(extractor: Extractor[Any], options: Namespace, form: str, journal: Journal) -> None:
    flowsheet: Flowsheet | None = getattr(extractor, "flowsheet", None)
    transcripts = read_inputs(options, flowsheet.terms() if flowsheet else (), journal.done)
    drafts = extractor.extract_many(transcripts, options.jobs or min(os.process_cpu_count() or 1, _MOST_JOBS))
    submission: dict[str, Any] = {}
    with (
        journal.writing() as file,
        progress("Extracting", lambda: roughly_how_many(options.inputs), not file.isatty()) as show,
    ):
        if form == "csv" and options.output and not journal.done:
            file.write("\ufeff")  # without it, Excel misreads UTF-8
        for draft in drafts:
            error = (
                _submit(draft, submission)
                if form == "mediqa"
                else _write(Filing(draft, flowsheet), form, file, journal.done, options)
            )
            for message in (*(f"{draft.id}: {remark}" for remark in _remarks(draft, form)), *filter(None, [error])):
                say(message)
            file.flush()
            journal.advance(bool(error))
            show(journal.done)
        if form == "mediqa":
            print(json.dumps(submission, indent=1), file=file)


def _write(filing: Filing, form: str, file: TextIO, position: int, options: Namespace) -> str | None:
    """What went wrong, if anything did."""
    draft = filing.draft
    if form == "table" and (options.output or not draft.error):
        from clinscribe.export.table import Tables

        Tables(file).draft(draft)
    elif form != "table" and not (draft.error and form in FOR_AN_EHR):
        try:
            file.write(written(filing, form, position, options.row_system))
        except InputError as refusal:
            return f"{draft.id}: {refusal}"
    return draft.error


def _submit(sheet: OrderSheet, submission: dict[str, Any]) -> str | None:
    """MEDIQA's form has no place for an error, and an empty list would pass for a visit without orders."""
    if sheet.error or sheet.id in submission:
        return sheet.error or f"A second visit with the id {sheet.id} is left out. Give each its own."
    submission[sheet.id] = sheet.to_submission()
    return None


def _remarks(draft: Draft, form: str) -> Iterator[str]:
    """What the output has no place for."""
    if ungrounded := draft.set_aside.count(UNGROUNDED):
        yield f"proposals set aside because the LLM gave words that nobody said: {ungrounded}"
    if form in FOR_AN_EHR and draft.patient and not draft.at:
        yield "no time of speaking was given, so the present time is used. Give --at, or `at` on its JSON line."
    for item in draft.set_aside if form in (*FOR_AN_EHR, "conll") else ():
        if item.evidence and item.why == "other_language":
            yield f"turn {item.evidence[0].turn} has speech in another language, which was not read."
        elif item.evidence:
            yield f"set aside as {item.why}: turn {item.evidence[0].turn}, from character {item.evidence[0].start}."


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
