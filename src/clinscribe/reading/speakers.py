"""Tells a speaker's label from the start of what was said. In "Pulse: 82", the label is speech."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from clinscribe.language.roles import is_role
from clinscribe.language.vocabulary import DATA, abbreviations, table

_NAME = r"[^\W\d_][^:\[\]<>*\t]{0,50}?"
_LABEL = re.compile(
    rf"""\s{{0,9}}(?:-\s|>>\s?)?
    (?: \[(?P<tag>{_NAME})\]:? | \((?P<aside>[^():]{{1,20}})\):? | <(?P<angled>{_NAME})>:?
      | \*\*(?P<bold>{_NAME})(?::\*\*|\*\*:) | (?P<name>{_NAME})(?:\s?[:：](?!\d\d)|\t|$) )\s*""",
    re.VERBOSE,
)
_TAGGED_ROLE = re.compile(r"(?:provider|caregiver|family|guest|parent|interpreter)(?:[_. ]+[a-z]+| ?\d)?", re.I)
_NUMBERED = re.compile(r"(?:speaker|spk|voice|participant|person|channel)[ _-]?(?:\d{1,3}|[a-z]{1,2})", re.I)
_TITLED = re.compile(r"(?:Dr|Doctor|Nurse|Prof|Sister|BS)\.? .+|.+,? \(?(?:MD|DO|RN|NP|GP)\)?")
_PARTICLES = frozenset(["van", "von", "de", "del", "der", "den", "la", "le", "da", "di", "bin", "al", "el"])
_CONVERSES = re.compile(r"\?|\b(?:i|you|your|my|we|me|yes|okay|thanks|hello|hi|tôi|em|anh|chị|dạ)\b", re.IGNORECASE)


class Label(NamedTuple):
    """`is_role` says that it is a speaker wherever it stands. A name is one only in a conversation."""

    name: str
    rest: str
    is_role: bool


def label_of(line: str) -> Label | None:
    if not (match := _LABEL.match(line)) or not match.lastgroup:
        return None
    name, rest = match[match.lastgroup].strip(), line[match.end() :]
    is_bare = match.lastgroup == "name" and match.end("name") == len(line.rstrip())
    is_plain = is_role(name) or bool(_NUMBERED.fullmatch(name))
    if match.lastgroup == "tag":
        is_plain = is_plain or bool(_TAGGED_ROLE.fullmatch(name)) or is_role(re.sub(r"[_. ]+[^\W\d]+$", "", name))
    if is_plain or (_is_name(name) and match.lastgroup != "aside"):
        # Alone on its line with no colon, "Patient" may be the start of a wrapped sentence.
        return Label(name, rest, is_plain and not is_bare)
    return None


def speakers_among(labels: Sequence[Label | None], lines: Sequence[str]) -> set[str]:
    """The labels that are speakers. `lines` are those that they open."""
    found = [(at, label) for at, label in enumerate(labels) if label]
    roles = {label.name for _, label in found if label.is_role}
    counts = Counter(label.name for _, label in found)
    talking = Counter[str]()
    for at, label in found:
        talking[label.name] += bool(_CONVERSES.search(label.rest or "".join(lines[at + 1 : at + 2])))
    spoken = {label.name for _, label in found if label.rest.strip()}
    titled = {name for name in counts if _TITLED.fullmatch(name) and name in spoken}
    is_repeated = {name for name in counts if counts[name] > 1}
    names = {name for name in counts if talking[name] and (name in is_repeated or name in spoken)} | titled | roles
    changes = len([*groupby(label.name for _, label in found if label.name in names | is_repeated)])
    if talking.total() >= 0.3 * len(found) and names and changes > 1 and len(found) >= 0.1 * len(lines):
        return names | is_repeated
    is_monologue = len(counts) == 1 and len(found) == len(lines) and (len(lines) > 1 or " " in found[0][1].name)
    return roles | titled | (set(counts) & spoken if is_monologue else set())


def _is_name(name: str) -> bool:
    words = re.sub(r"\([^()]*\)|,", " ", name).split()
    is_capitalised = all(
        re.fullmatch(r"[^\W\d_]+(?:['’.-][^\W\d_]*)*", w) and w[0].isupper() or w in _PARTICLES for w in words
    )
    if not (0 < len(words) <= 5 and is_capitalised) or name.endswith(".") and len(words[-1]) > 4:
        return False
    if len(name) == 1 or _TITLED.fullmatch(name) or name.lower() in table("speakers")["guests"]:
        return True
    return not all(word.lower().strip(".") in _chart_words() for word in words)


@cache
def _chart_words() -> frozenset[str]:
    """What a label in a nurse's or doctor's notes is made of."""
    meanings = " ".join(abbreviations().values()).split()
    return frozenset([*abbreviations(), *meanings, *(DATA / "chart_words.txt").read_text(encoding="utf-8").split()])
