"""Finds the transcripts in files, folders and standard input."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from clinscribe.errors import InputError
from clinscribe.reading import jsonl, vendors
from clinscribe.reading.audio.recogniser import Recogniser, default_recogniser, is_recording
from clinscribe.reading.decoding import limited, naming, opened
from clinscribe.reading.formats import content_of, read_records, streamed
from clinscribe.reading.node import Node
from clinscribe.transcript import Failure, Transcript


def read_transcripts(
    paths: Iterable[str | Path], recogniser: Recogniser | None, skip: int = 0
) -> Iterator[Transcript | Failure]:
    """The first `skip` are left out, and if they are recordings, are not transcribed."""
    for position, given in enumerate(paths, 1):
        is_named = str(given) == "-" or os.path.lexists(given)
        for path, id in (files_in(given) or {given: Path(given).name}).items():
            for found in _read_path(path, id if is_named else f"input {position}", recogniser, is_skipped=skip > 0):
                if (skip := skip - 1) < 0:
                    yield found


def _read_path(
    path: str | Path, id: str, recogniser: Recogniser | None, is_skipped: bool
) -> Iterator[Transcript | Failure]:
    try:
        if str(path) != "-" and os.path.isdir(path) and not files_in(path):  # noqa: PTH112
            raise InputError(f"{path} holds no files. Check the path.")
        with opened(path) as file:
            if is_skipped and is_recording(file, path):
                yield Failure(id, "It was skipped.")
            else:
                yield from read_file(file, path, id, recogniser)
    except InputError as error:
        yield Failure(id, str(error))


def read_file(
    file: IO[bytes], name: str | Path, id: str, recogniser: Recogniser | None = None
) -> Iterator[Transcript | Failure]:
    """A bad record is a Failure. A file that cannot be read at all raises."""
    with naming(name):
        file = file if file.seekable() else io.BytesIO(limited(file))
        if is_recording(file, name):
            yield Transcript((recogniser or default_recogniser()).turns(file, id), id)
        elif isinstance(content := streamed(file) or content_of(limited(file), name), tuple):
            yield Transcript(content, id)
        else:
            yield from _read_records(content, name, id)


def roughly_how_many(paths: Iterable[str | Path]) -> int:
    """Without reading them: one for each file, or for each line of JSON Lines."""
    count = 0
    for path in (Path(each) for given in paths for each in files_in(given)):
        lines = 0
        if path.suffix.lower() in (".jsonl", ".ndjson"):
            with suppress(OSError), path.open("rb") if path.is_file() else io.BytesIO() as file:
                lines = sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
        count += max(lines, 1)
    return count


def transcripts_in(path: str | Path) -> list[Transcript]:
    """Those of a labelled file, with the ids that its labels get."""
    return jsonl.read_all(path, read_records(path), jsonl.transcript_of, "transcript")


def files_in(given: str | Path) -> dict[str | Path, str]:
    """With their ids. Whatever cannot be entered, such as a link to a folder, is tried as a file, to fail aloud."""
    if str(given) == "-":
        return {given: "stdin"}
    if not os.path.isdir(folder := Path(given)):  # noqa: PTH112 - unlike Path's, it takes a name that is too long
        return {given: folder.stem}
    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=lambda error: found.append(Path(error.filename))):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found.extend(Path(parent, name) for name in files + links if not name.startswith((".", "~$")))
    names = {path: path.relative_to(folder).as_posix() for path in sorted(found)}
    stems = {path: name.removesuffix(path.suffix) for path, name in names.items()}
    counts = Counter(stems.values())
    return {path: stem if counts[stem] == 1 else names[path] for path, stem in stems.items()}


def _read_records(records: Iterable[jsonl.Found], path: str | Path, file_id: str) -> Iterator[Transcript | Failure]:
    count = 0
    for count, (place, record) in enumerate(records, 1):
        id = f"{file_id}:{count}"
        try:
            if isinstance(record, InputError):
                raise record
            if place == jsonl.WHOLE and "transcript" not in record and vendors.reader_of(Node(record)):
                id = file_id  # a speech service's own id is that of its job
            else:
                id = jsonl.record_id(record, default=file_id if count == 1 and "is_gathered" in record else id)
            yield jsonl.transcript_of(record, id)
        except InputError as error:
            yield Failure(id, f"{path}, {place}: {error}")
    if not count:
        yield Failure(file_id, f"{path} holds no transcripts. Check that it was saved.")
