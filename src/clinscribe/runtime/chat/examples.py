"""Chooses the labelled examples to show in a prompt."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, NamedTuple

from clinscribe.errors import InputError
from clinscribe.language.word import CHARACTERS
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.prompts import quoted, tokens_in
from clinscribe.transcript import Transcript

_TERM = re.compile(rf"[{CHARACTERS}]|[^\W\d_{CHARACTERS}]+")


@dataclass(frozen=True)
class Shots:
    """How many examples go into a prompt at most, and whether they are the nearest or drawn at random."""

    count: int = 3
    choice: Literal["nearest", "random"] = "nearest"

    def __post_init__(self) -> None:
        if self.count < 1 or self.choice not in ("nearest", "random"):
            raise InputError("Give a count of examples above 0, and nearest or random as the choice.")


class Example(NamedTuple):
    """`speech` is as a prompt shows it, and `reply` is the right answer, for JSON."""

    source: Transcript
    speech: str
    reply: dict[str, list[Any]]


class Examples:
    def __init__(self, examples: Sequence[Example], shots: Shots | None, llm: LLM, is_wanted: bool) -> None:
        """`is_wanted` says that the user gave some, so that having none to show is an error."""
        self._shots, self._prompts, self._room = shots or Shots(), llm.prompts, llm.room_for_examples
        sized = ((example, tokens_in(self._text(example))) for example in examples)
        self._shown = [(example, size) for example, size in sized if size <= self._room]
        if is_wanted and not examples:
            raise InputError("No example's labels were found in its transcript. Check that they belong together.")
        if examples and not self._shown:
            raise InputError("Every example is too long for a prompt. Give the model's context with --llm-context.")
        terms = [set(_TERM.findall(example.speech.lower())) for example, _ in self._shown]
        spread = Counter(term for own in terms for term in own)
        self._weights: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        for at, own in enumerate(terms):
            weights = {term: math.log(1 + len(terms) / spread[term]) ** 2 for term in sorted(own)}
            length = math.sqrt(sum(weights.values()))
            for term, weight in weights.items():
                self._weights[term].append((at, weight / length))

    def chosen(self, speech: str, transcript: Transcript) -> list[Example]:
        """A transcript is never shown its own labels, so that a measurement on the examples' file stays fair."""
        likeness = [0.0] * len(self._shown)
        for term in sorted(self._weights.keys() & _TERM.findall(speech.lower())):
            for at, weight in self._weights[term]:
                likeness[at] += weight
        order = sorted(range(len(likeness)), key=lambda at: -likeness[at])
        if self._shots.choice == "random":
            Random(ascii(speech)).shuffle(order)
        chosen, room = list[Example](), self._room
        for example, size in map(self._shown.__getitem__, order):
            if len(chosen) == self._shots.count:
                break
            if size <= room and example.source.turns != transcript.turns:
                chosen.append(example)
                room -= size
        return chosen

    def text(self, chosen: Sequence[Example]) -> str:
        return self._prompts.fill("examples", examples="\n\n".join(map(self._text, chosen))) if chosen else ""

    def _text(self, example: Example) -> str:
        return self._prompts.fill("example", speech=example.speech, reply=quoted(example.reply))
