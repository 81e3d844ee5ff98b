"""The first three stages: from seed dictations to a flowsheet."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import batched
from typing import Any

from clinscribe.errors import InputError, InvalidReply
from clinscribe.flowsheet.llm.engine import rows_text
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.language.grounding import Ground
from clinscribe.language.speech import Speech
from clinscribe.language.words import split_words
from clinscribe.reading import jsonl
from clinscribe.runtime.chat.excerpts import Excerpt
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.prompts import quoted
from clinscribe.runtime.chat.quoting import in_excerpts
from clinscribe.runtime.chat.replies import TEXT, TEXT_OR_NULL, list_of, named, one_of, shape
from clinscribe.transcript import Transcript

_AT_ONCE, _MOST_OPTIONS, _MOST_KNOWN = 15, 12, 150
_LONGEST_SPEECH = 300  # tokens
_A_LITTLE_VARIED = 0.4  # so that a second try may differ

_OBSERVATIONS = shape(observations=list_of(shape(quote=TEXT, name=TEXT, value=TEXT), 40))
_CONCEPT = shape(
    name=TEXT, group=TEXT, value_type=one_of(ValueType), unit=TEXT_OR_NULL, options=list_of(TEXT, _MOST_OPTIONS)
)

Mined = list[tuple[str, str]]


def mine(llm: LLM, seed: Transcript) -> jsonl.Record:
    """Only observations whose quote is in the seed."""
    ground = Ground(Speech.of(seed).words, split_words)

    def ask(excerpt: Excerpt) -> list[dict[str, str]]:
        prompt = llm.prompts.fill("synthesis_mine", speech=excerpt.text)
        return llm.ask(prompt, _OBSERVATIONS, excerpt.text, temperature=_A_LITTLE_VARIED)["observations"]

    found = (each for _, entries in in_excerpts(seed, ask, _LONGEST_SPEECH, llm) for each in entries)
    said = [each for each in found if each["name"].strip() and ground.find(each["quote"], ground.whole)]
    if not said:
        raise InvalidReply("The LLM found no observation that it could quote. Check that the seed is a dictation.")
    return {"observations": list({(each["name"], each["value"]): each for each in said}.values())}


def mined_in(line: jsonl.Record, _: str) -> Mined:
    entries = line.get("observations")
    if not isinstance(entries, list) or not all(isinstance(each, dict) and each.get("name") for each in entries):
        raise InputError("It has no list of observations. Give one, with a name and a value in each.")
    return [(str(each["name"]).strip(), str(each.get("value", ""))) for each in entries]


def batches_of(observations: Iterable[tuple[str, str]]) -> list[str]:
    """Like names sort together, so that they meet in one prompt."""
    values: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, value in observations:
        values[name.casefold()][value] = None
    lines = (quoted([name, list(values[name])[:_MOST_OPTIONS]]) for name in sorted(values))
    return ["\n".join(batch) for batch in batched(lines, _AT_ONCE, strict=False)]


def consolidate(llm: LLM, known: Sequence[Row], observations: str) -> list[Row]:
    names = quoted([row.name for row in known[-_MOST_KNOWN:]])
    prompt = llm.prompts.fill("synthesis_consolidate", known=names, observations=observations)
    return _concepts(llm, prompt, observations, len(observations.splitlines()) + 2)


def in_groups(rows: Iterable[Row]) -> list[tuple[Row, ...]]:
    return list(batched(sorted(rows, key=lambda row: (row.group or "").casefold()), _AT_ONCE, strict=False))


def expand(llm: LLM, rows: Sequence[Row]) -> list[Row]:
    shown = rows_text(rows)
    return _concepts(llm, llm.prompts.fill("synthesis_expand", rows=shown), shown, 2 * len(rows) + 2)


def merged(rows: Iterable[Row]) -> list[Row]:
    """The first row of each name stands, and takes the later ones' options."""
    by_name: dict[str, Row] = {}
    ids: set[str] = set()
    for row in rows:
        if first := by_name.get(row.name.casefold()):
            spellings = {option.casefold(): option for option in reversed(first.options + row.options)}
            options = dict.fromkeys(spellings[option.casefold()] for option in first.options + row.options)
            by_name[row.name.casefold()] = replace(first, options=tuple(options) if first.options else ())
        else:
            by_name[row.name.casefold()] = row = replace(row, id=f"{row.id}_{len(ids)}") if row.id in ids else row
            ids.add(row.id)
    return list(by_name.values())


def _concepts(llm: LLM, prompt: str, about: str, most: int) -> list[Row]:
    def rows(reply: Any) -> list[Row]:
        if not (found := [_row(concept) for concept in reply["concepts"] if concept["name"].strip()]):
            raise InvalidReply("it has no concepts")
        return found

    return llm.ask(prompt, shape(concepts=list_of(_CONCEPT, most)), about, rows, _A_LITTLE_VARIED)


def _row(concept: dict[str, Any]) -> Row:
    name, kind = " ".join(concept["name"].split()), named(concept["value_type"]).upper()
    if kind not in ValueType:
        raise InvalidReply(f"a value_type is not one of {', '.join(ValueType)}")
    options = tuple(dict.fromkeys(filter(None, map(str.strip, concept["options"])))) * ValueType(kind).is_select
    value_type = ValueType.STRING if ValueType(kind).is_select and not options else ValueType(kind)
    unit = (concept["unit"] or "").strip() * (value_type == ValueType.NUMERIC)
    id = re.sub(r"\W+", "_", name.lower()).strip("_")[:60] or "row"
    return Row(id, name, value_type, options, unit or None, concept["group"].strip() or None)
