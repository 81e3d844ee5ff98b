"""Training material: consultations whose statements are tied, word by word, to what was said."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from clinscribe.errors import InputError
from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues
from clinscribe.record.alignment import Aligner, Taken
from clinscribe.record.gold import read_records
from clinscribe.record.hearing import hear
from clinscribe.record.identity import IDENTITY
from clinscribe.record.lexicon import Lexicon, table
from clinscribe.record.score import tokens
from clinscribe.record.train.corpus import Script, Written, read_scripts
from clinscribe.record.train.pairs import echoes_of, script_of, without_inventions
from clinscribe.training.files import corpus_files
from clinscribe.transcript import Transcript, Turn

_MARKS = [",", "-", "/", ":"]
_MOST_JOINING = 60
_SUMMARY = 150  # words
_LONGEST_STATEMENT = 45
_AS_HE = {"she": "he", "her": "his", "herself": "himself"}


class Lesson(NamedTuple):
    field: str
    words: list[Taken]

    @property
    def places(self) -> list[int]:
        return sorted(word.at for word in self.words if word.at is not None)


class Visit(NamedTuple):
    """`echoes` gives for each field the words that its text shares, where a record does not say which it came from."""

    talk: Talk
    lessons: list[Lesson]
    echoes: dict[str, set[int]]


@dataclass(frozen=True)
class Material:
    """`settings` go with the model. `unplaced` counts the statements that could not be found in their transcripts."""

    visits: list[Visit]
    settings: dict[str, Any]
    unplaced: int

    @classmethod
    def gather(cls, paths: Iterable[Path]) -> Material:
        scripts: list[Script] = []
        wanted: dict[str, str] = {}
        for file in corpus_files(paths):
            if file.suffix.lower() == ".txt":
                scripts += read_scripts(file)
            else:
                for pair in read_records(file, with_transcripts=True):
                    scripts.append(script_of(pair))
                    wanted |= pair.record
        if not scripts:
            raise InputError(
                "There is nothing to train on. Give .jsonl pairs of transcript and record, or corpus text."
            )
        settings = _settings(scripts)
        visits, unplaced = _aligned(scripts, settings)
        if not any(visit.lessons for visit in visits):
            raise InputError("No record's words were found in its transcript. Check that the pairs belong together.")
        learned = {lesson.field for visit in visits for lesson in visit.lessons}
        unlearned = _by_the_model([name for name in wanted if name not in learned], settings["english"])
        return cls(visits, settings | {"unlearned": unlearned}, unplaced)


def _settings(scripts: Sequence[Script]) -> dict[str, Any]:
    turns = [turn for script in scripts for turn in script.turns]
    spoken = [word for turn in turns for word in turn.text.lower().split()]
    english = sum(word in cues("only_english") for word in spoken) > 0.05 * len(spoken)
    labels = Counter(turn.speaker for turn in turns if turn.speaker).most_common(2)
    statements = [statement for script in scripts for statement in script.statements]
    fields = dict.fromkeys(statement.field for statement in statements)
    # A sentence's first word says nothing about capitals.
    spellings = Counter(word for each in statements for word in re.findall(r"(?<=[ -])[A-Za-z]+\b", each.text))
    usual = (word for word, count in reversed(spellings.most_common()) if count > 1)
    commonest = {
        word.lower(): word.lower() if spellings[word.lower()] > spellings[word] / 4 else word for word in usual
    }
    lengths = [sum(len(tokens(statement.text)) for statement in script.statements) for script in scripts]
    settings = {
        "english": english,
        "summarises": not any(statement.turn for statement in statements) and median(lengths) <= _SUMMARY,
        "fields": _by_the_model(fields, english),
        "speakers": {} if english else {label: 1 - 2 * rank for rank, (label, _) in enumerate(labels)},
        "spellings": sorted(commonest.values(), key=lambda word: -spellings[word]),
        "joining": _MARKS + (table("wording")["joining"].split() if english else []),
    }
    if not english:
        settings["joining"] = _MARKS + _learned_joining(scripts[:500], settings)
    return settings


def _by_the_model(fields: Iterable[str], english: bool) -> list[str]:
    """In English, age and gender are read by rule."""
    return [name for name in fields if not (english and name in IDENTITY)]


def _learned_joining(scripts: Sequence[Script], settings: dict[str, Any]) -> list[str]:
    """Words that records often add to what was said, as English ones add "the patient reports"."""
    added, used = Counter[str](), Counter[str]()
    lexicon = Lexicon.of(settings)
    for script in scripts:
        for _, words in _attempts(script, _talk(script, settings), lexicon):
            if sum(word.at is not None for word in words) > 1:
                used.update(word.text for word in words)
                added.update(
                    word.text for word in words if word.at is None and word.text.isalpha() and not word.text.isnumeric()
                )
    usual = (word for word, count in added.most_common(_MOST_JOINING) if count > max(0.03 * len(scripts), 4))
    return [word for word in usual if added[word] > 0.4 * used[word]]


def _aligned(scripts: Sequence[Script], settings: dict[str, Any]) -> tuple[list[Visit], int]:
    lexicon = Lexicon.of(settings)
    visits, unplaced = [], 0
    for script in scripts:
        talk, lessons = _talk(script, settings), []
        written: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for statement, words in _attempts(script, talk, lexicon):
            kept = words if statement.turn else without_inventions(words, talk, lexicon)
            said = sum(word.at is not None for word in kept)
            is_found = all(word.at is not None or word.text in lexicon.joining for word in kept)
            is_found &= said > (0 if statement.turn else max(1, len(words) // 4)) and len(kept) <= _LONGEST_STATEMENT
            lessons += [Lesson(statement.field, kept)] * is_found
            unplaced += not is_found
            if not statement.turn:
                written[statement.field].update(pairwise(word.text for word in words))
        if talk.words:
            echoes = {field: echoes_of(talk.said, pairs, lexicon) for field, pairs in written.items()}
            if not settings["summarises"]:
                lessons.sort(key=lambda lesson: lesson.places[-1])
            visits.append(Visit(talk, lessons, echoes))
    return visits, unplaced


def _talk(script: Script, settings: dict[str, Any]) -> Talk:
    return hear(Transcript(tuple(script.turns)), settings["english"], settings["speakers"])


def _attempts(script: Script, talk: Talk, lexicon: Lexicon) -> Iterator[tuple[Written, list[Taken]]]:
    aligner, turns = Aligner(talk.said, lexicon), [word.turn for word in talk.words]
    for statement in script.statements:
        if statement.field in lexicon.fields:
            said = hear(Transcript((Turn(1, statement.text),)), lexicon.english, {}).said
            words = [_AS_HE.get(word, word) if lexicon.english else word for word in said if word not in '.;?!"()']
            turn = statement.turn
            line = range(bisect_left(turns, turn), bisect_right(turns, turn)) if turn else None
            yield statement, aligner.align(words, line)
