"""What the extracting commands share: their inputs, and writing each draft as it is made."""

import json
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TextIO

from clinscribe.cli.output import destination, say
from clinscribe.entities.result import TaggedTranscript
from clinscribe.errors import InputError
from clinscribe.export import html
from clinscribe.export.conll import conll
from clinscribe.export.markdown import markdown
from clinscribe.reading.audio.recogniser import Recogniser
from clinscribe.reading.jsonl import parse_time
from clinscribe.record.result import Note
from clinscribe.runtime.extractor import Draft, Extractor
from clinscribe.transcript import UNGROUNDED, Failure, SetAside, Transcript

_FORMATS = {".jsonl": "jsonl", ".md": "markdown", ".conll": "conll", ".html": "html"}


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


def write_drafts(drafts: Iterable[Draft], file: TextIO, options: Namespace) -> int:
    """The exit status."""
    form = options.format or _FORMATS.get(options.output.suffix.lower() if options.output else "")
    failed = False
    is_page = form == "html" and options.command == "entities"
    if is_page:
        print(html.OPENING, file=file)
    for draft in drafts:
        if draft.error:
            failed = True
            say(draft.error)
        if ungrounded := draft.set_aside.count(UNGROUNDED):
            say(f"{draft.id}: proposals set aside because the LLM gave words that nobody said: {ungrounded}")
        if form == "jsonl":
            print(json.dumps(draft.to_dict()), file=file, flush=True)
        elif form == "markdown" and isinstance(draft, Note):
            print(markdown(draft), file=file, flush=True)
        elif form == "conll" and isinstance(draft, TaggedTranscript):
            for item in filter(attrgetter("evidence"), draft.set_aside):
                say(f"{draft.id}: {_reason(item)}")
            print(conll(draft), end="", file=file, flush=True)
        elif is_page and isinstance(draft, TaggedTranscript):
            print(html.section(draft), file=file, flush=True)
        elif options.output or not draft.error:
            from clinscribe.export.table import Tables

            Tables(file).draft(draft)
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


def _reason(item: SetAside) -> str:
    if item.why == "other_language":
        return f"turn {item.evidence[0].turn} is in another language, and was not read."
    return f"a proposal by the LLM was set aside as {item.why}."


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
