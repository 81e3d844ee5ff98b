"""Labelled speech: words with BIO labels, in JSON Lines or CoNLL, or a transcript with its entities."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from clinscribe.entities.result import ASSERTIONS, Entity
from clinscribe.entities.words import words as words_of
from clinscribe.errors import InputError
from clinscribe.reading import conll, jsonl
from clinscribe.reading.decoding import read_text
from clinscribe.reading.formats import records_in
from clinscribe.transcript import Transcript

Renaming = Mapping[str, str | None]


@dataclass(frozen=True)
class Labelled:
    """A prediction may come without its transcript."""

    id: str
    entities: tuple[Entity, ...]
    transcript: Transcript | None = None
    has_id: bool = True
    has_failed: bool = False

    def renamed(self, types: Renaming) -> Labelled:
        """A type that is not listed keeps its name, and one that is listed with no new name is dropped."""
        named = ((entity, types.get(entity.type, entity.type)) for entity in self.entities)
        return replace(self, entities=tuple(replace(entity, type=type) for entity, type in named if type))


def read_labelled(path: str | Path, needs_transcripts: bool = True) -> list[Labelled]:
    return parse_labelled(read_text(path), path, needs_transcripts)


def parse_labelled(text: str, path: str | Path, needs_transcripts: bool = True) -> list[Labelled]:
    def labelled(line: jsonl.Record, id: str) -> Labelled:
        if line.get("error"):
            return Labelled(id, (), has_failed=True)
        has_id = line.get("id") is not None
        has_text = needs_transcripts or "transcript" in line or "words" in line
        transcript = jsonl.transcript_of(line, id) if has_text else None
        if isinstance(line.get("entities"), list):
            return Labelled(id, tuple(_entity(entry, transcript) for entry in line["entities"]), transcript, has_id)
        if transcript and "words" in line and isinstance(line.get("labels"), list):
            return Labelled(id, tuple(_from_labels(line["words"], line["labels"])), transcript, has_id)
        raise InputError("It has no entities. Give `entities`, or `words` with BIO `labels`.")

    return jsonl.read_all(path, records_in(text, path) or conll.records(text), labelled, "sentence")


def read_renaming(path: str | Path) -> Renaming:
    try:
        types = yaml.safe_load(read_text(path))
    except yaml.YAMLError, RecursionError:
        types = None
    if not isinstance(types, dict) or not all(isinstance(name, str | None) for pair in types.items() for name in pair):
        raise InputError(f"{path} is not a list of types. Write a line such as `Medication: drug` for each.")
    return types


def _from_labels(words: Sequence[str], labels: Sequence[Any]) -> Iterator[Entity]:
    """A stray I- opens an entity."""
    if len(words) != len(labels):
        raise InputError(f"It has {len(words)} words and {len(labels)} labels. Give one label for each word.")
    text, spans = " ".join(words), list[tuple[str, int, int]]()
    start, open_type = 0, None
    for number, (word, label) in enumerate(zip(words, labels, strict=True), 1):
        match = conll.LABEL.fullmatch(str(label).strip())
        if not match:
            raise InputError(f"Label {number} is not O, B-type or I-type. Give the labels by name.")
        if match[1]:
            goes_on = match[1].upper() in "IEL" and match[2] == open_type
            spans.append((match[2], spans.pop()[1] if goes_on else start, start + len(word)))
        open_type = match[2] if match[1] and match[1].upper() in "BI" else None
        start += len(word) + 1
    return (Entity(type, text[start:end], 1, start, end) for type, start, end in spans)


def _entity(entry: Any, transcript: Transcript | None) -> Entity:
    fields = jsonl.checked(entry)
    if isinstance(fields, InputError) or not (type := jsonl.optional_text(fields, "type")):
        raise InputError("An entity has no type. Give each as {type, start, end}.")
    turns = transcript.turns if transcript else ()
    fields.setdefault("turn", turns[0].number if len(turns) == 1 else None if turns else 1)
    numbers = [(jsonl.optional_text(fields, key) or "").strip() for key in ("turn", "start", "end")]
    if not all(number.isdecimal() and len(number) < 19 for number in numbers):
        raise InputError("An entity has no place. Give its `turn`, `start` and `end` as whole numbers.")
    turn, start, end = map(int, numbers)
    text = jsonl.optional_text(fields, "text")
    if transcript:
        found = next((each.text[start:end] for each in turns if each.number == turn), "")
        if len(found) != end - start or not found.strip() or (text and _folded(text) != _folded(found)):
            raise InputError(f"The entity at {start} to {end} in turn {turn} does not fit the text. Check its offsets.")
        text = found
    assertion = (jsonl.optional_text(fields, "assertion") or "").strip().lower().replace(" ", "_")
    if assertion and assertion not in ASSERTIONS:
        raise InputError(f"An assertion is not one of {', '.join(ASSERTIONS)}. Correct it.")
    return Entity(type, text or "", turn, start, end, next((each for each in ASSERTIONS if each == assertion), None))


def _folded(text: str) -> str:
    return "".join(words_of(text))
