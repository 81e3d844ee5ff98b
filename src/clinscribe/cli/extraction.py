"""What the extracting commands share: their inputs, and writing each draft as it is made."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TextIO

from clinscribe.cli.output import destination, say
from clinscribe.errors import InputError
from clinscribe.export.filing import Filing
from clinscribe.export.formats import FOR_AN_EHR, written
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.reading.audio.recogniser import Recogniser
from clinscribe.reading.jsonl import parse_time
from clinscribe.runtime.extractor import Draft, Extractor
from clinscribe.transcript import UNGROUNDED, Failure, Transcript

_FORMATS = {".jsonl": "jsonl", ".md": "markdown", ".conll": "conll", ".html": "html", ".csv": "csv", ".hl7": "hl7"}


def read_inputs(
    options: Namespace, *also_read: Path | None, vocabulary: Iterable[str] = ()
) -> Iterator[Transcript | Failure]:
    refuse_overwriting(options.output, *options.inputs, getattr(options, "examples", None), *also_read)
    language = getattr(options, "language", None)
    recogniser = Recogniser(options.speech_model, language=language, vocabulary=vocabulary, progress=True)
    return _filed(Transcript.read_many(*options.inputs, recogniser=recogniser), options)


def refuse_overwriting(output: Path | None, *read: str | Path | None) -> None:
    if output and any(output.resolve().is_relative_to(Path(path).resolve()) for path in read if path):
        raise InputError(f"{output} is among the inputs. Write the result somewhere else.")


def write_drafts(drafts: Iterable[Draft], file: TextIO, options: Namespace, flowsheet: Flowsheet | None = None) -> int:
    """The exit status."""
    form = options.format or _FORMATS.get(options.output.suffix.lower() if options.output else "", "table")
    form = form if form in options.formats else "table"
    failed = False
    if form == "csv" and options.output:
        file.write("\ufeff")  # without it, Excel misreads UTF-8
    for position, draft in enumerate(drafts):
        error = draft.error
        for message in _remarks(draft, form):
            say(f"{draft.id}: {message}")
        if form == "table" and (options.output or not error):
            from clinscribe.export.table import Tables

            Tables(file).draft(draft)
        elif form != "table" and not (error and form in FOR_AN_EHR):
            try:
                file.write(written(Filing(draft, flowsheet), form, position, options.row_system))
            except InputError as refusal:
                error = f"{draft.id}: {refusal}"
        file.flush()
        if error:
            failed = True
            say(error)
    return int(failed)


def extract[D: Draft](
    transcripts: Iterable[Transcript | Failure],
    extractor: Extractor[D],
    options: Namespace,
    write: Callable[[Iterable[D], TextIO, Namespace], int] = write_drafts,
) -> int:
    """The exit status."""
    with destination(options.output, options.force) as file:
        status = write(extractor.extract_many(transcripts), file, options)
    if extractor.llm and extractor.llm.usage.replies:
        say(str(extractor.llm.usage))
    return status


def _remarks(draft: Draft, form: str) -> Iterator[str]:
    """What the output has no place for."""
    if ungrounded := draft.set_aside.count(UNGROUNDED):
        yield f"proposals set aside because the LLM gave words that nobody said: {ungrounded}"
    if form in FOR_AN_EHR and draft.patient and not draft.at:
        yield "no time of speaking was given, so the present time is used. Give --at, or `at` on its JSON line."
    for item in draft.set_aside if form in (*FOR_AN_EHR, "conll") else ():
        if item.evidence and item.why == "other_language":
            yield f"turn {item.evidence[0].turn} is in another language, and was not read."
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
