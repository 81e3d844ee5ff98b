"""The project's own training text: speech with entities marked in it, and term lists. See corpus/entities."""

import re
from pathlib import Path

from clinscribe.entities.passage import Line, Part, Passage
from clinscribe.entities.result import ASSERTIONS
from clinscribe.entities.words import words
from clinscribe.errors import InputError
from clinscribe.reading.decoding import naming

_MARK = re.compile(r"\[([^\[\]|]+)\|([^\[\]|,]+)(?:,([^\[\]|]+))?\]")
_HEADING = re.compile(r"^\[([^\[\]|]+)\][ \t\r]*$", re.MULTILINE)


def is_marked(text: str) -> bool:
    return bool(_MARK.search(text))


def is_term_list(text: str) -> bool:
    return bool(_HEADING.search(text))


def read_marked(text: str, path: str | Path) -> list[Passage]:
    passages: list[list[Line]] = [[]]
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            passages.append([])
        elif not line.startswith("#"):
            with naming(f"{path}, line {number}"):
                passages[-1].append(marked_line(line))
    return [tuple(lines) for lines in passages if lines]


def marked_line(line: str) -> Line:
    parts, at = [], 0
    for mark in _MARK.finditer(line):
        if mark[3] and mark[3] not in ASSERTIONS:
            raise InputError(f"An assertion is not one of {', '.join(ASSERTIONS)}. Correct it.")
        if not words(mark[1]):
            raise InputError("A mark holds no words. Remove it.")
        parts += [_between(line[at : mark.start()]), Part(tuple(words(mark[1])), mark[2], mark[3] or "present")]
        at = mark.end()
    return tuple(part for part in (*parts, _between(line[at:])) if part.words)


def _between(text: str) -> Part:
    if re.search(r"[\[\]|]", text):
        raise InputError("A mark is broken. Write it as [words|type] or [words|type,assertion].")
    return Part(tuple(words(text)))


def read_terms(text: str) -> list[tuple[str, tuple[str, ...]]]:
    """Each term after its type."""
    _, *sections = _HEADING.split(text)
    return [
        (type, term)
        for type, lines in zip(sections[::2], sections[1::2], strict=True)
        for line in lines.splitlines()
        if not line.startswith("#") and (term := tuple(words(line)))
    ]
