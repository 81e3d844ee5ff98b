"""Entities as BIO labels: a word on each line, and a blank line after each turn."""

import re
from collections.abc import Iterator, Sequence

from clinscribe.entities.result import Entity, TaggedTranscript
from clinscribe.entities.words import tokens
from clinscribe.export.plain import printable
from clinscribe.transcript import Turn


def conll(tagged: TaggedTranscript) -> str:
    return "".join(f"{line}\n" for turn, entities in tagged.by_turn() for line in (*_lines(turn, entities), ""))


def _lines(turn: Turn, entities: Sequence[Entity]) -> Iterator[str]:
    """Words that were given one by one stay as they were, to line up with their gold labels."""
    given = [match.span() for match in re.finditer(r"\S+", turn.text)]
    ahead = list(reversed(entities))
    for start, end in given if turn.is_split else [token[1:] for token in tokens(turn.text)]:
        while ahead and ahead[-1].end <= start:
            ahead.pop()
        label = "O"
        if ahead and ahead[-1].start < end:
            label = ("B-" if ahead[-1].start >= start else "I-") + "_".join(ahead[-1].type.split())
        yield f"{printable(turn.text[start:end]).replace(' ', '\ufffd')}\t{label}"
