"""Tells a speaker's label from the start of what was said. In "Pulse: 82", the label is speech."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from clinscribe.language.roles import is_role
from clinscribe.language.vocabulary import DATA, abbreviations, table

_NAME = r"[\w+][^:\[\]<>*\t]{0,50}?"
_LABEL = re.compile(
    rf"""\s{{0,9}}(?:-\s|>>\s?)?
    (?: \[(?P<tag>{_NAME})\]:? | \((?P<aside>[^():]{{1,20}})\):? | <(?P<angled>{_NAME})>:?
      | \*\*(?P<bold>{_NAME})(?::\*\*|\*\*:) | (?P<name>{_NAME})(?:\s?[:：](?!(?<=\d:)\d)|\t|$) )\s*""",
    re.VERBOSE,
)
_TAGGED_ROLE = re.compile(r"(?:provider|caregiver|family|guest|parent|interpreter)(?:[_. ]+[a-z]+| ?\d)?", re.I)
_NUMBERED = re.compile(r"(?:speaker|spk|voice|participant|channel)[ _-]?(?:\d{1,3}|[a-z])|speaker[ _]\w\w", re.I)
_TITLED = re.compile(r"(?:Dr|Doctor|Nurse|Prof|Sister|BS)\.? .+|.+[ (](?:MD|DO|RN|NP|GP)\)?")
_CAPITALISED = re.compile(r"[^\W\d_]+(?:['’.-][^\W\d_]*)*")
_SMALL = re.compile(r"\d{1,6}[a-zA-Z]{0,2}")
_PARTICLES = frozenset(["van", "von", "de", "del", "der", "den", "la", "le", "da", "di", "bin", "al", "el"])
_CONVERSES = re.compile(r"\?|\b(?:i|you|your|my|we|me|yes|okay|thanks|hello|hi|tôi|em|anh|chị|dạ)\b", re.IGNORECASE)


class Label(NamedTuple):
    """A `sure` one is a speaker wherever it stands, and a `name` only in a conversation.

    A `handle`, as "john's iPhone", is one only where nearly every line has a label.
    """

    name: str
    rest: str
    form: Literal["sure", "name", "handle"]


def label_of(line: str) -> Label | None:
    if not (match := _LABEL.match(line)) or not match.lastgroup:
        return None
    name, rest = " ".join(match[match.lastgroup].split()), line[match.end() :]
    # Alone on its line with no colon, "Patient" may be the start of a wrapped sentence.
    is_bare = match.lastgroup == "name" and match.end("name") >= len(line.rstrip())
    is_tagged_role = _TAGGED_ROLE.fullmatch(name) or is_role(re.sub(r"[_. ]+[^\W\d]+$", "", name))
    if is_role(name) or _NUMBERED.fullmatch(name) or (match.lastgroup == "tag" and is_tagged_role):
        return Label(name, rest, "name" if is_bare else "sure")
    words = re.sub(r"\([^()]*\)|,", " ", name).split()
    if match.lastgroup == "aside" or not 0 < len(words) <= 5 or (name.endswith(".") and len(words[-1]) > 4):
        return None
    is_known = len(name) == 1 or _TITLED.fullmatch(name) or name.lower() in table("speakers")["guests"]
    if not is_known and all(word.lower().strip(".") in _chart_words() or _SMALL.fullmatch(word) for word in words):
        return None
    if all(word in _PARTICLES or (word[0].isupper() and _CAPITALISED.fullmatch(word)) for word in words):
        return Label(name, rest, "sure" if _TITLED.fullmatch(name) and not is_bare else "name")
    return None if is_bare else Label(name, rest, "handle")


def speakers_among(labels: Sequence[Label | None], lines: Sequence[str]) -> set[str]:
    """The labels that are speakers. `lines` are those that they open."""
    is_dense = sum(map(bool, labels)) >= 0.9 * len(lines)
    found = [(at, label) for at, label in enumerate(labels) if label and (label.form != "handle" or is_dense)]
    sure = {label.name for _, label in found if label.form == "sure"}
    counts, talking = Counter(label.name for _, label in found), Counter[str]()
    for at, label in found:
        talking[label.name] += bool(_CONVERSES.search(label.rest or "".join(lines[at + 1 : at + 2])))
    spoken = {label.name for _, label in found if label.rest.strip()}
    # A label that is seen once, or beside two known speakers, may well be a drug: "Metformin: you can stop that."
    named = sure | {name for name in counts if counts[name] > 1 and (len(sure) < 2 or _is_person(name))}
    handles = {label.name for _, label in found if label.form == "handle" and len(named) < 2}
    named |= {name for name in spoken if talking[name] and (name in handles or _is_person(name))}
    changes = len([*groupby(label.name for _, label in found if label.name in named)])
    if talking.total() >= 0.3 * len(found) and changes > 1 and len(found) >= 0.1 * len(lines):
        return named
    is_monologue = len(counts) == 1 and len(found) == len(lines) and found[0][1].form == "name"
    return spoken if is_monologue and (len(lines) > 1 or _is_person(found[0][1].name)) else sure


def _is_person(name: str) -> bool:
    words = name.lower().split()
    if len(name) == 1:
        return True
    return name.lower() in table("speakers")["guests"] or (
        len(words) > 1 and name.istitle() and _chart_words().isdisjoint(words)
    )


@cache
def _chart_words() -> frozenset[str]:
    """What a label in a nurse's or doctor's notes is made of."""
    meanings = " ".join(abbreviations().values()).split()
    return frozenset([*abbreviations(), *meanings, *(DATA / "chart_words.txt").read_text(encoding="utf-8").split()])
