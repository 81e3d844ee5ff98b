"""Consultations in the corpus format (corpus/orders/README.md)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clinscribe.errors import InputError
from clinscribe.language.talk import Talk
from clinscribe.orders.gold import LabelledOrder, LabelledVisit
from clinscribe.orders.labels import ACTIONS, DESCRIBING, KINDS, ORDER_TYPES, ROLES, STATUSES, WITHDRAWALS
from clinscribe.reading.decoding import read_text
from clinscribe.transcript import Transcript, Turn

_BRACKETS = re.compile(r"\[([^][|]+)\|([^][|]+)\]")
_KINDS = dict(zip(("med", "lab", "img", "fu", "ref", "proc"), KINDS[1:], strict=True))
_SPEAKERS = {"D": "Doctor", "P": "Patient", "O": "Other"}


class Span(NamedTuple):
    """A mention has a kind, and its label is a status. A detail has none, and its label is a role."""

    text: str
    keys: tuple[str, ...] = ()
    kind: str | None = None
    label: str | None = None


class Line(NamedTuple):
    speaker: str | None
    spans: list[Span]


class Mark(NamedTuple):
    """A labelled span, as words `start` to `end` of the talk."""

    start: int
    end: int
    keys: tuple[str, ...]
    kind: str | None
    label: str


Script = list[Line]


def read_scripts(path: Path) -> list[Script]:
    scripts: list[Script] = [[]]
    for number, text in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if text.startswith("=="):
            scripts.append([])
        elif text and not text.startswith("#"):
            try:
                scripts[-1].append(_line(text))
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error} See corpus/orders/README.md.") from None
    return [_keyed(script) for script in scripts if script]


def _line(text: str) -> Line:
    speaker, _, speech = text.partition(":")
    if speaker not in _SPEAKERS or not speech.strip():
        raise InputError("A turn is D:, P: or O: and then the words.")
    plain, *rest = _BRACKETS.split(speech.strip())
    spans = [Span(plain)]
    for words, label, plain in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans += [_span(words, label), Span(plain)]
    if any(re.search(r"[][|]", span.text) for span in spans):
        raise InputError("A bracket is broken or nested.")
    return Line(_SPEAKERS[speaker], spans)


def _span(words: str, label: str) -> Span:
    *keys, last = label.split() or [""]
    if keys and keys[-1] in _KINDS and last in STATUSES:
        return Span(words, tuple(keys[:-1]), _KINDS[keys[-1]], last)
    if keys and last in (*ROLES[1:], *WITHDRAWALS):
        return Span(words, tuple(keys), None, last)
    raise InputError("A label is neither `key type status` nor `keys role`.")


def _keyed(script: Script) -> Script:
    """A mention without a key is its own thing, except that a drug's name always means that drug."""
    spans = [span for line in script for span in line.spans]
    drugs = {span.text.lower(): span.keys for span in spans if span.kind == "medication" and span.keys}

    def keyed(span: Span) -> Span:
        if span.keys or not span.kind:
            return span
        name = span.text.lower()
        return span._replace(keys=drugs.get(name, (f"[{name}]",)))

    return [Line(line.speaker, [*map(keyed, line.spans)]) for line in script]


def transcript_of(script: Script, id: str = "script") -> Transcript:
    texts = ("".join(span.text for span in line.spans) for line in script)
    return Transcript(
        tuple(Turn(n, text, line.speaker) for n, (line, text) in enumerate(zip(script, texts, strict=True), 1)), id
    )


def marked(script: Script) -> tuple[Talk, list[Mark]]:
    talk = Talk.of(transcript_of(script))
    starts, ends = [(w.turn, w.start) for w in talk.words], [(w.turn, w.end) for w in talk.words]
    marks = []
    for number, line in enumerate(script, 1):
        offset = 0
        for span in line.spans:
            start, end = bisect_right(ends, (number, offset)), bisect_left(starts, (number, offset + len(span.text)))
            if span.label and start < end:
                marks.append(Mark(start, end, span.keys, span.kind, span.label))
            offset += len(span.text)
    return talk, marks


def final_status(mention: Mark, marks: Sequence[Mark]) -> str:
    """An order stands unless the last word on it takes it back."""
    decisions = [mark.label for mark in marks if mention.keys[0] in mark.keys and mark.label in ACTIONS + WITHDRAWALS]
    return decisions[-1] if mention.label in ACTIONS and decisions[-1] in WITHDRAWALS else mention.label


def visit_of(script: Script, id: str) -> LabelledVisit:
    """A corpus consultation, with each standing order described by its first name and its details."""
    talk, marks = marked(script)

    def quoted(chosen: list[Mark]) -> str:
        quotes = (each.quote for mark in chosen for each in talk.evidence(mark.start, mark.end))
        return " ".join(dict.fromkeys(quotes))

    orders: dict[str, LabelledOrder] = {}
    for name in marks:
        if name.kind in ORDER_TYPES and final_status(name, marks) in ACTIONS and name.keys[0] not in orders:
            details = [mark for mark in marks if name.keys[0] in mark.keys and not mark.kind]
            described = [name, *(mark for mark in details if mark.label in DESCRIBING)]
            reasons = [mark for mark in details if mark.label == "why"][:1]
            turns = sorted({talk.words[mark.start].turn for mark in described + reasons})
            description = "stop " * (name.label == "stop") + quoted(described)
            orders[name.keys[0]] = LabelledOrder(name.kind, description, quoted(reasons), tuple(turns))
    return LabelledVisit(id, tuple(orders.values()), transcript_of(script, id))
