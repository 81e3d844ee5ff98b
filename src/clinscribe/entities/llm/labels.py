"""The types that an LLM is asked to find."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from clinscribe.entities.gold import Labelled
from clinscribe.entities.syllables import table
from clinscribe.errors import InputError
from clinscribe.reading.definitions import read_definitions

MAX_LABELS = 200

Labels = str | Path | Iterable[str] | Mapping[str, str]


def labels_for(given: Labels | None, examples: Sequence[Labelled], language: str | None) -> dict[str, str]:
    """Each type with its description. The default is the examples' types, or else the local model's."""
    if isinstance(given, str) and not Path(given).suffix and not os.path.lexists(given):
        given = given.split(",")
    if isinstance(given, str | Path):
        pairs = [(each.name, each.description) for each in read_definitions(given)]
    elif isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        known = table("labels")
        names = dict.fromkeys(entity.type for example in examples for entity in example.entities)
        chosen = (names or known[language or "en"]) if given is None else map(str.strip, given)
        pairs = [(name, (known["en"] | known["vi"]).get(name, "")) for name in chosen]
    if not 0 < len({name.casefold() for name, _ in pairs if name}) == len(pairs) <= MAX_LABELS:
        raise InputError(f"Give from 1 to {MAX_LABELS} labels, each with a name of its own.")
    return dict(pairs)
