"""Everything that an entity model is trained on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import batched, groupby
from pathlib import Path

import numpy as np

from clinscribe.entities.gold import Labelled, Renaming, parse_labelled
from clinscribe.entities.languages import main_language
from clinscribe.entities.local.lexicon import Lexicon, Terms
from clinscribe.entities.passage import UNLABELLED, Line, Part, Passage, placed, said
from clinscribe.entities.train import corpus
from clinscribe.entities.words import tokens
from clinscribe.errors import InputError
from clinscribe.reading import conll
from clinscribe.reading.decoding import read_text
from clinscribe.reading.formats import records_in
from clinscribe.training.files import corpus_files

_LONGEST_SPAN = 24
_PASSAGE_WORDS = 300
_LANGUAGE_SAMPLE = 2000


@dataclass(frozen=True)
class Material:
    """`longest` is the most words in an entity. `language` is None unless it is English alone or Vietnamese alone."""

    passages: list[Passage]
    terms: Terms
    types: list[str]
    longest: int
    language: str | None

    @classmethod
    def gather(cls, paths: Iterable[Path], renaming: Renaming | None = None) -> Material:
        renaming = renaming or {}
        passages, listed = _read(paths)
        unmarked = {(type.removeprefix("not "), term) for type, term in listed if type.startswith("not ")}
        passages = [
            tuple(tuple(_relabelled(part, renaming, unmarked) for part in line) for line in passage)
            for passage in passages
        ]
        terms = defaultdict[str, list[tuple[str, ...]]](list)
        for type, term in dict.fromkeys(listed):
            part = _relabelled(Part(term, type), renaming, unmarked)
            if part.type not in (None, UNLABELLED) and not type.startswith("not "):
                terms[str(part.type)].append(term)

        entities = [part for passage in passages for _, part in placed(passage) if part.is_entity]
        if not entities:
            raise InputError("The corpus has no entities. Give labelled sentences, as JSON Lines or CoNLL.")
        types = sorted({str(entity.type) for entity in entities})
        if terms.keys() - set(types):
            raise InputError(f"A term list has a heading that is none of these types: {', '.join(types)}. Correct it.")
        longest = int(np.percentile([len(entity.words) for entity in entities], 99.7, method="higher"))
        sample = passages[:: len(passages) // _LANGUAGE_SAMPLE + 1]
        language = main_language(said(line) for passage in sample for line in passage)
        return cls(passages, dict(terms), types, min(longest + 2, _LONGEST_SPAN), language)

    def lexicon(self, passages: Sequence[Passage], terms: Terms) -> Lexicon:
        return Lexicon.learn(passages, terms, self.types, self.language, self.longest)


def _read(paths: Iterable[Path]) -> tuple[list[Passage], list[tuple[str, tuple[str, ...]]]]:
    passages, terms = [], []
    for path in corpus_files(paths, also=conll.SUFFIXES):
        text = read_text(path)
        is_gold = records_in(text, path) is not None
        if not is_gold and corpus.is_marked(text):
            passages += corpus.read_marked(text, path)
        elif not is_gold and corpus.is_term_list(text):
            terms += corpus.read_terms(text)
        else:
            passages += [passage for labelled in parse_labelled(text, path) for passage in _passages(labelled)]
    return passages, terms


def _relabelled(part: Part, renaming: Renaming, unmarked: Set[tuple[str, tuple[str, ...]]]) -> Part:
    if not part.type or (part.type, part.words) in unmarked or not (type := renaming.get(part.type, part.type)):
        return Part(part.words)
    return part._replace(type=type)


def _passages(labelled: Labelled) -> Iterator[Passage]:
    """A long transcript is cut, but never within an entity."""
    lines: list[Line] = []
    size = 0
    for parts in _turns(labelled):
        lines.append(())
        for part in parts:
            if size + len(part.words) > _PASSAGE_WORDS and size:
                yield tuple(filter(None, lines))
                lines, size = [()], 0
            lines[-1] += (part,)
            size += len(part.words)
    if size:
        yield tuple(filter(None, lines))


def _turns(labelled: Labelled) -> Iterator[list[Part]]:
    owners = {(each.turn, at): each for each in labelled.entities for at in range(each.start, each.end)}
    for turn in labelled.transcript.turns if labelled.transcript else ():
        parts = []
        owned = (
            (owners.get((turn.number, token.start)) or owners.get((turn.number, token.end - 1)), token.text)
            for token in tokens(turn.text)
        )
        for entity, group in groupby(owned, lambda pair: pair[0]):
            for words in batched((word for _, word in group), _PASSAGE_WORDS, strict=False):
                parts.append(Part(words, entity.type, entity.assertion) if entity else Part(words))
        yield parts
