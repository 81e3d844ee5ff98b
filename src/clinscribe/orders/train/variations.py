"""Seeded variations on a consultation: other names, longer lists, slips of the tongue and a recogniser's noise."""

import re
from collections.abc import Callable
from random import Random

from clinscribe.language.vocabulary import cues
from clinscribe.orders.train.corpus import Line, Script, Span
from clinscribe.training.noise import Recogniser

Names = dict[str, list[str]]

_OTHER_SPEAKER = {"Doctor": "Patient", "Patient": "Doctor"}
_NOT_GIVEN = ("stop", "not_needed", "declined", "unchanged", "conditional", "past")
_SLIPS = {
    "dose": ["five", "ten", "twenty", "twenty five", "forty", "fifty", "a hundred", "two fifty", "500", "2.5", "75"],
    "freq": ["once a day", "twice a day", "three times a day", "every day", "every four hours", "weekly", "at night"],
    "dur": ["for three days", "for five days", "for a week", "for ten days", "for two weeks"],
}


def varied(script: Script, names: Names, rng: Random) -> Script:
    script = _renamed(script, names, rng)
    script = _expanded(script, lambda span: _listed(span, names, rng) if rng.random() < 0.1 else [span])
    script = _expanded(script, lambda span: _misspoken(span, names, rng) if rng.random() < 0.025 else [span])
    script = _expanded(script, lambda span: _dosed(span, rng) if rng.random() < 0.15 else [span])
    return _misheard(_with_added_keys(script), rng)


def _expanded(script: Script, change: Callable[[Span], list[Span]]) -> Script:
    return [Line(line.speaker, [new for span in line.spans for new in change(span)]) for line in script]


def _renamed(script: Script, names: Names, rng: Random) -> Script:
    """Other drugs and tests, some of them invented, so that a name is known by how it is used."""
    share = rng.choice((0, 0, 0.3, 0.7))
    swaps: dict[str, str] = {}
    for span in (span for line in script for span in line.spans):
        # A particular name would not fit the place of general words such as "some labs".
        is_general = span.label == "talk" or span.text.lower() in cues("general_orders")
        if span.kind in names and not is_general and span.text.lower() not in swaps:
            name, other = rng.choice(names[span.kind]), rng.choice(names[span.kind])
            if span.kind == "medication" and rng.random() < 0.2:
                name = name.split()[0][: rng.randint(3, 5)] + other.split()[0][-rng.randint(3, 6) :]
            swaps[span.text.lower()] = name if rng.random() < share else span.text
    return _expanded(script, lambda s: [s._replace(text=swaps.get(s.text.lower(), s.text)) if s.kind else s])


def _listed(span: Span, names: Names, rng: Random) -> list[Span]:
    """An ordered test as the last of several, mostly with nothing between their names."""
    if (span.kind, span.label) != ("lab", "new") or "lab" not in names or span.text.lower() in cues("general_orders"):
        return [span]
    gap, added = Span(rng.choice((" ", " ", ", "))), rng.choices(names["lab"], k=rng.randint(1, 3))
    return [*(new for name in added for new in (span._replace(text=name, keys=(f"{span.keys[0]}+{name}",)), gap)), span]


def _dosed(span: Span, rng: Random) -> list[Span]:
    """A dose after a drug that is not being given, so that a dose alone does not make an order."""
    if span.kind != "medication" or span.label not in _NOT_GIVEN:
        return [span]
    return [span, Span(f" {rng.choice(_SLIPS['dose'])} milligrams {rng.choice(('', *_SLIPS['freq']))}")]


def _with_added_keys(script: Script) -> Script:
    """A test added to a list shares the reason and the time of the one that it was added to."""
    added = [span.keys[0] for line in script for span in line.spans if span.kind and "+" in span.keys[0]]

    def shared(span: Span) -> list[Span]:
        if span.label not in ("why", "when", "if"):
            return [span]
        return [span._replace(keys=(*span.keys, *(key for key in added if key.partition("+")[0] in span.keys)))]

    return _expanded(script, shared)


def _misspoken(span: Span, names: Names, rng: Random) -> list[Span]:
    if span.kind in names and span.label == "new":
        name = rng.choice(names[span.kind])
        slip = Span(name, (f"[{name}]",), span.kind, "corrected")
    elif span.label == "site" and (side := re.search("left|right", span.text)):
        other = span.text[: side.start()] + {"left": "right", "right": "left"}[side[0]]
        slip = span._replace(text=other + span.text[side.end() :] * (rng.random() < 0.6), label="old")
    elif span.label in _SLIPS:
        unit = re.search(r" (milligrams|mg|micrograms|units)$", span.text)
        slip = span._replace(text=rng.choice(_SLIPS[span.label]) + (unit[0] if unit else ""), label="old")
    else:
        return [span]
    if slip.text.lower() in span.text.lower():
        return [span]
    return [
        slip,
        Span(f", {rng.choice(('', '', 'no, ', 'oh, '))}{rng.choice(sorted(cues('order_corrections')))}, "),
        span,
    ]


def _misheard(script: Script, rng: Random) -> Script:
    """A recogniser's spelling, with speakers that are swapped, wrong, missing, or all run together."""
    recognise, draw = Recogniser(rng), rng.random()
    lines = []
    for speaker, spans in script:
        if draw < 0.12 or (draw < 0.24 and rng.random() < 0.3):
            speaker = _OTHER_SPEAKER.get(speaker or "")
        spans = [s._replace(text=recognise(s.text if s.label else _stumbled(s.text, rng))) for s in spans]
        lines.append(Line(None if draw > 0.75 else speaker, spans))
    if draw > 0.9:
        return [Line(None, [span for line in lines for span in (*line.spans, Span(" "))])]
    return lines


def _stumbled(text: str, rng: Random) -> str:
    """Repeats and fillers, and now and then nonsense, since not every strange word is a drug."""
    words = text.split(" ")
    for at, word in enumerate(words):
        if word.isalpha() and rng.random() < 0.014:
            words[at] = rng.choice((f"{word} {word}", f"{word} {word}", f"you know {word}"))
        elif word.isalpha() and len(word) > 5 and rng.random() < 0.015:
            words[at] = word[::-1]
    return " ".join(words)
