"""A transcript as numbered turns for a prompt, split where it is too long for one."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from clinscribe.errors import TooLong
from clinscribe.runtime.chat.prompts import quoted, tokens_in
from clinscribe.runtime.concurrency import in_order
from clinscribe.transcript import Transcript, Turn

# Up to 300 characters, ending at a sentence if possible, else at a space.
_LINE = re.compile(r".{1,300}\Z|.{1,300}(?:[.!?]\s|[。！？])|.{1,300}\s|.{1,300}", re.DOTALL)
_SHARED_LINES = 2


class Line(NamedTuple):
    """Characters `start` to `end` of a turn."""

    turn: Turn
    start: int
    end: int


@dataclass(frozen=True)
class Excerpt:
    lines: Sequence[Line]

    @classmethod
    def of(cls, transcript: Transcript) -> Excerpt:
        found = ((turn, match) for turn in transcript.turns for match in _LINE.finditer(turn.text))
        return cls([Line(turn, *match.span()) for turn, match in found if match[0].strip()])

    @cached_property
    def parts(self) -> list[Line]:
        """What it holds of each turn."""
        groups = (list(lines) for _, lines in groupby(self.lines, lambda line: line.turn.number))
        return [lines[0]._replace(end=lines[-1].end) for lines in groups]

    @property
    def turns(self) -> list[Turn]:
        return [
            Turn(turn.number, turn.text[start:end].strip(), turn.role or turn.speaker)
            for turn, start, end in self.parts
        ]

    @cached_property
    def text(self) -> str:
        speakers = (f" {quoted(turn.speaker)[1:-1]}" if turn.speaker else "" for turn in self.turns)
        return "\n".join(f"[{t.number}]{who} {quoted(t.text)}" for t, who in zip(self.turns, speakers, strict=True))

    def halves(self) -> list[Self]:
        """They overlap, so that a question stays with its answer."""
        middle = len(self.lines) // 2
        shared = min(_SHARED_LINES, middle // 2)
        return [type(self)(self.lines[:middle]), type(self)(self.lines[middle - shared :])] if middle else []

    def within(self, tokens: int) -> Iterator[Self]:
        if tokens_in(self.text) > tokens and (halves := self.halves()):
            for half in halves:
                yield from half.within(tokens)
        else:
            yield self


def asked_in_parts[P, R](
    parts: Sequence[P], ask: Callable[[P], R], halves: Callable[[P], Sequence[P]], at_once: int
) -> list[tuple[P, R]]:
    """Each part with its answer, in order. One that proves too long is halved until it fits."""

    def attempt(placed: tuple[tuple[int, ...], P]) -> R | TooLong:
        try:
            return ask(placed[1])
        except TooLong as error:
            return error

    pending: list[tuple[tuple[int, ...], P]] = [((at,), part) for at, part in enumerate(parts)]
    answered = {}
    while pending:
        tried, pending = pending, []
        for (place, part), answer in zip(tried, in_order(attempt, tried, at_once), strict=True):
            if not isinstance(answer, TooLong):
                answered[place] = part, answer
            elif smaller := halves(part):
                pending += (((*place, at), half) for at, half in enumerate(smaller))
            else:
                raise answer
    return [answered[place] for place in sorted(answered)]
