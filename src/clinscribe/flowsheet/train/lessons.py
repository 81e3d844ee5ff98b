"""What one training step sees: a flowsheet, and labelled dictations against it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np

from clinscribe.flowsheet.gold import LabelledChart
from clinscribe.flowsheet.local.statements import CLOCK, MAX_WORDS, OPENS, STANDINGS, TAG_COUNT, Statement
from clinscribe.flowsheet.local.targets import Label
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.train.corpus import Span, Ward
from clinscribe.flowsheet.train.generate import Speaker, joined, recognised, renamed
from clinscribe.flowsheet.unit_rows import without_unit_rows
from clinscribe.language.speech import Speech
from clinscribe.language.word import Word
from clinscribe.language.words import split_words
from clinscribe.runtime.pieces import Floats

_WORDS_IN_A_LESSON = 650
_UNUSED_ROWS = 14
_SHARE_OF_CHARTS = 0.11


class Marked(NamedTuple):
    statement: Statement
    charted: tuple[Label, ...] = ()
    traps: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Example:
    """Corpus text says where each label was spoken. A signed chart does not, and has only `loose` labels."""

    words: list[Word]
    marked: Sequence[Marked] = ()
    tags: Floats | None = None
    loose: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Lesson:
    rows: list[Row]
    examples: list[Example]


def lessons(
    wards: Sequence[Ward], charted: Sequence[tuple[Flowsheet, list[LabelledChart]]], steps: int, rng: Random
) -> Iterator[Lesson]:
    speakers = [Speaker(ward, rng) for ward in wards]
    chart_lessons = [_chart_lessons(flowsheet, charts, rng) for flowsheet, charts in charted]
    # A vocabulary line stands for many phrasings, so it is drawn more often than its length suggests.
    weights = [sum(len(line) for line in s.ward.lines) * (2 if s.is_vocabulary else 1) for s in speakers]
    vocabularies = [speaker for speaker in speakers if speaker.is_vocabulary]
    for step in range(steps):
        # Charts are aligned by the model itself, which first has to learn what a statement is.
        if chart_lessons and step > steps // 8 and rng.random() < _SHARE_OF_CHARTS:
            yield next(rng.choice(chart_lessons))
        else:
            [speaker] = rng.choices(speakers, weights)
            neighbours = [rng.choice(vocabularies)] if speaker.is_vocabulary else []
            yield _corpus_lesson([speaker] * 3 + neighbours, rng)


def _corpus_lesson(speakers: list[Speaker], rng: Random) -> Lesson:
    def passage(is_written: bool) -> list[Span]:
        speaker = rng.choice(speakers)
        spans = speaker.written() if is_written else speaker.composed()
        return [s._replace(labels=tuple(Label(f"{speaker.ward.name}.{k}", v) for k, v in s.labels)) for s in spans]

    dictations, size = [], 0
    while size < _WORDS_IN_A_LESSON * (0.6 if speakers[0].is_vocabulary else 1):
        if speakers[0].is_vocabulary:
            spans = joined([passage(rng.random() < 0.85) for _ in range(rng.randint(1, 7))], rng)
        elif rng.random() < 0.3:
            spans = joined([passage(False) for _ in range(rng.choice((1, 1, 2, 4, 6, 9)))], rng)
        else:
            spans = passage(True)
        dictations.append(recognised(spans, rng))
        size += sum(len(span.text.split()) for span in spans)

    used = defaultdict(list)
    for label in (label for spans in dictations for span in spans for label in span.labels):
        used[label.key].append(label.value)
    concepts = {f"{s.ward.name}.{key}": concept for s in speakers for key, concept in s.ward.concepts.items()}
    unused = [key for key in concepts if key not in used]
    # A few rows go missing, so that the model learns to chart nothing rather than the nearest thing.
    keys = [key for key in used if rng.random() > 0.04] + rng.sample(unused, min(len(unused), _UNUSED_ROWS))
    variants = {key: renamed(key, concepts[key], used.get(key, ()), rng) for key in keys or concepts}

    def respelled(span: Span) -> Span:
        kept = (Label(key, variants[key][1].get(value or "", value)) for key, value in span.labels if key in variants)
        return span._replace(labels=tuple(kept))

    examples = [example_of([respelled(span) for span in spans], rng) for spans in dictations]
    return Lesson([row for row, _ in variants.values()], [example for example in examples if example.marked])


def example_of(spans: Sequence[Span], rng: Random) -> Example:
    braced = "".join(span.text for span in spans)
    words = split_words(re.sub("[{}]", " ", braced))
    offsets = [word.start for word in words]
    tags = np.zeros((len(words), TAG_COUNT), dtype=np.float32)
    for clock in re.finditer(r"\{[^{}]*\}", braced):
        tags[bisect_left(offsets, clock.start()) : bisect_left(offsets, clock.end()), CLOCK] = 1

    def statement(start: int, end: int) -> Statement:
        return Statement(words, start, end, tuple(index for index in range(start, end) if tags[index, CLOCK]))

    marked: list[Marked] = []
    position = 0
    for span in spans:
        first, last = bisect_left(offsets, position), bisect_left(offsets, position + len(span.text))
        position += len(span.text)
        for start, end in _runs(words, first, last, by_sentence=span.standing == "not_clinical"):
            tags[start, OPENS] = 1
            tags[start:end, STANDINGS.index(span.standing)] = 1
            charted, traps = (span.labels, ()) if span.standing == "current" else ((), span.labels)
            # The reader must also cope with two statements that the tagger failed to part.
            if marked and rng.random() < 0.1 and end - marked[-1].statement.start < MAX_WORDS // 2:
                earlier = marked.pop()
                start, charted, traps = earlier.statement.start, earlier.charted + charted, earlier.traps + traps
            marked.append(Marked(statement(start, end), charted, traps))
    return Example(words, marked, tags)


def _runs(words: list[Word], first: int, last: int, by_sentence: bool) -> Iterator[tuple[int, int]]:
    spoken: list[int] = []
    for index in range(first, last):
        if not words[index].is_punctuation:
            spoken.append(index)
        if spoken and (index == last - 1 or (by_sentence and words[index].ends_sentence)):
            yield spoken[0], spoken[-1] + 1
            spoken = []


def _chart_lessons(flowsheet: Flowsheet, charts: list[LabelledChart], rng: Random) -> Iterator[Lesson]:
    # A row that no chart uses is left out, or the model would learn never to fill it.
    seen = {entry.row for chart in charts for entry in chart.entries}
    rows = {row.id: replace(row, synonyms=()) for row in without_unit_rows(flowsheet) if row.id in seen}
    examples = [
        Example(
            Speech.of(chart.transcript).words,
            loose=tuple(Label(row, str(value)) for row, value in chart.entries if row in rows),
        )
        for chart in charts
        if chart.transcript
    ]
    examples = [example for example in examples if example.words]
    taken: list[Example] = []
    while True:
        for example in rng.sample(examples, len(examples)):
            taken.append(example)
            if sum(len(example.words) for example in taken) >= _WORDS_IN_A_LESSON:
                used = {label.key for example in taken for label in example.loose}
                others = set(rng.sample(sorted(rows), min(len(rows), 70)))
                yield Lesson([row for id, row in rows.items() if id in used or id in others], taken)
                taken = []
