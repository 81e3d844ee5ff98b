"""Finds the transcripts in files, folders and standard input."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.reading import jsonl
from clinscribe.reading.decoding import read_text
from clinscribe.transcript import Failure, Transcript


def read_transcripts(paths: Iterable[str | Path]) -> Iterator[Transcript | Failure]:
    for path in paths:
        if str(path) != "-" and Path(path).is_dir():
            yield from _read_folder(Path(path))
        else:
            yield from _read_file(path, "stdin" if str(path) == "-" else Path(path).stem)


def _read_folder(folder: Path) -> Iterator[Transcript | Failure]:
    inside = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = [path for path in inside if not any(part.startswith(".") for part in path.parts)]
    if not visible:
        yield Failure(folder.name, f"{folder} holds no files. Check the path.")
    for path in visible:
        yield from _read_file(folder / path, path.with_suffix("").as_posix())


def _read_file(path: str | Path, id: str) -> Iterator[Transcript | Failure]:
    try:
        text = read_text(path)
    except InputError as error:
        yield Failure(id, str(error))
        return
    if Path(path).suffix.lower() in (".json", ".jsonl", ".ndjson") or jsonl.looks_like_json(text):
        yield from _read_records(text, path, id)
        return
    try:
        yield Transcript.parse(text, id)
    except InputError as error:
        yield Failure(id, f"{path}: {error}")


def _read_records(text: str, path: str | Path, file_id: str) -> Iterator[Transcript | Failure]:
    count = 0
    for count, (place, record) in enumerate(jsonl.records(text), 1):
        id = f"{file_id}:{count}"
        try:
            if isinstance(record, InputError):
                raise record
            id = jsonl.record_id(record, default=id)
            yield jsonl.transcript_of(record, id)
        except InputError as error:
            yield Failure(id, f"{path}, {place}: {error}")
    if not count:
        yield Failure(file_id, f"{path} holds no transcripts. Check that it was saved.")
