"""Works out which of the model's fields fill each field of a template."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from clinscribe.errors import InputError
from clinscribe.record.lexicon import table
from clinscribe.record.template import Field, Template

# A model's field goes to the strongest claim on it, and to the first of equal ones.
_NAMED_OUTRIGHT, _SAME_NAME, _BY_NAME, _BY_DESCRIPTION, _BY_SECTION = range(5)
_LIST = re.compile(r"[,;:.()/&+]|\b(?:and|with|plus)\b", re.IGNORECASE)
_EXCLUDED = re.compile(r"\b(?:not|no|excluding|except|without)\b[^;.]*", re.IGNORECASE)


def place(template: Template, known: Sequence[str]) -> dict[str, tuple[str, ...]]:
    claims = sorted((*claim, at) for at, field in enumerate(template.fields) for claim in _claims(field, known))
    homes: dict[str, int] = {}
    for rank, source, at in claims:
        if homes.setdefault(source, at) != at and rank == _NAMED_OUTRIGHT:
            raise InputError(f"Two fields of the template are filled from {source}. Give it to one.")
    order = sorted(known, key=[*table("fields")["names"], *known].index)
    sources = {field.name: tuple(s for s in order if homes.get(s) == at) for at, field in enumerate(template.fields)}
    if not any(sources.values()):
        raise InputError(f"The model can fill none of the template's fields. Its own are: {', '.join(known)}.")
    return sources


def _claims(field: Field, known: Sequence[str]) -> Iterator[tuple[int, str]]:
    if field.sources is not None:
        if unknown := [source for source in field.sources if source not in known]:
            raise InputError(f"The model has no field {unknown[0]}. In `from`, choose among: {', '.join(known)}.")
        yield from ((_NAMED_OUTRIGHT, source) for source in field.sources)
        return
    yield from ((_SAME_NAME, source) for source in known if _plain(source) == _plain(field.name))
    parts = _LIST.split(field.name.replace("_", " ")) if not _whole(field.name) else [field.name]
    named = [sources for part in parts for sources in _whole(part)]
    yield from ((_BY_NAME if len(sources) == 1 else _BY_SECTION, source) for sources in named for source in sources)
    is_narrower = not named and not set(table("fields")["narrower"]).isdisjoint(_plain(field.name).split())
    if is_narrower or (named and all(sources in table("fields")["exact"] for sources in named)):
        return
    for part in _LIST.split(_EXCLUDED.sub("", field.description)):
        # Under a known name, "medications to start" is a remark. Only a plain "medications" adds to the field.
        mentioned = [] if named else [sources for sources in _phrases(part)[0] if len(sources) == 1]
        for sources in mentioned or _whole(part):
            rank = _BY_DESCRIPTION if len(sources) == 1 else _BY_SECTION
            yield from ((rank, source) for source in sources if not named or _is_akin(source, named))


def _is_akin(source: str, named: Sequence[Sequence[str]]) -> bool:
    """Whether they are in one part of the note: the drugs of a plan are not those of the history."""
    return any(source in part and sources[0] in part for part in table("fields")["parts"] for sources in named)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).casefold()))


def _whole(text: str) -> list[list[str]]:
    """What the text names, if it is one phrase: "treatment history" is not the plan and the history."""
    found, rest = _phrases(text)
    return (
        found
        if len(found) == 1 and all(word in table("fields")["padding"] or word.isdecimal() for word in rest)
        else []
    )


def _phrases(text: str) -> tuple[list[list[str]], list[str]]:
    """The fields of each known phrase, and the words left over."""
    pattern, meanings = _known_phrases()
    plain = _plain(text)
    return [meanings[phrase] for phrase in pattern.findall(plain)], pattern.sub(" ", plain).split()


@cache
def _known_phrases() -> tuple[re.Pattern[str], dict[str, list[str]]]:
    fields = table("fields")
    meanings = {phrase: [source] for source, names in fields["names"].items() for phrase in (_plain(source), *names)}
    meanings |= fields["sections"]
    return re.compile(rf"\b({'|'.join(sorted(meanings, key=len, reverse=True))})s?\b"), meanings
