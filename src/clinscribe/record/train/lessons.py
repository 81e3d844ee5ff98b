"""What each training step reads: excerpts of visits, written down in other ways each time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from random import Random

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.record.hearing import features
from clinscribe.record.lexicon import FORM_COUNT, FULL_STOP, NOTHING_MORE, Lexicon, denies
from clinscribe.record.local.passages import ASKED, CONTINUES, DENIED, FIRST_FIELD
from clinscribe.record.train.material import Lesson, Visit
from clinscribe.runtime.pieces import Floats
from clinscribe.training.files import endless
from clinscribe.training.labels import UNKNOWN

_WORDS_IN_A_STEP = 2000
_EXCERPT, _CONTEXT = 450, 30
_STUMBLES = ("you know", "you know", "like", "kind of", "kinda", "sort of", "just", "basically", "really", "okay")
_LONGEST_GAP = 10


@dataclass(frozen=True)
class Example:
    """The words before `first` are only context."""

    said: list[str]
    features: Floats
    tags: Floats
    lessons: list[Lesson]
    first: int

    def choices(self, passage: range, lexicon: Lexicon) -> list[int]:
        """What the writer should choose for this passage, in order."""
        chosen, origin = [], passage.start - lexicon.reach.before
        for lesson in self.lessons:
            if (places := lesson.places)[-1] in passage and places[0] >= origin:
                chosen.append(lexicon.field_choices.start + lexicon.fields.index(lesson.field))
                for text, at, form in lesson.words:
                    taken = None if at is None else len(lexicon.own) + (at - origin) * FORM_COUNT + form
                    chosen.append(taken or lexicon.joining[text])
                chosen.append(FULL_STOP)
        return [*chosen, NOTHING_MORE]


def batches(visits: Sequence[Visit], lexicon: Lexicon, steps: int, rng: Random) -> Iterator[list[Example]]:
    excerpts = []
    for visit in visits:
        count = len(visit.talk.words)
        edges = (
            np.linspace(0, count, max(round(count / max(_EXCERPT, 2 * lexicon.reach.window)), 1) + 1)
            .astype(int)
            .tolist()
        )
        excerpts += [(visit, range(*pair)) for pair in pairwise(edges)]
    supply = endless(excerpts, rng)
    for _ in range(steps):
        examples: list[Example] = []
        while sum(len(example.said) for example in examples) < _WORDS_IN_A_STEP:
            examples.append(_example(*next(supply), lexicon, rng))
        yield examples


def _example(visit: Visit, excerpt: range, lexicon: Lexicon, rng: Random) -> Example:
    talk, stop = visit.talk, excerpt.stop
    spoken = [*_retold(talk, range(max(excerpt.start - _CONTEXT, 0), stop), lexicon.english, rng)]
    said, kept = [word for word, _, _ in spoken], [at for _, at, _ in spoken]
    moved = {at: place for place, (_, at, is_own) in enumerate(spoken) if is_own}
    unlabelled = rng.random() < 0.12
    lessons = [
        Lesson(lesson.field, [word if word.at is None else word._replace(at=moved[word.at]) for word in lesson.words])
        for lesson in visit.lessons
        if all(at in moved for at in lesson.places)
    ]
    tags = np.zeros((len(kept), FIRST_FIELD + len(lexicon.fields)), dtype=np.float32)
    tags[:, ASKED], tags[:, DENIED] = _asked(talk.said)[kept], UNKNOWN
    for lesson in lessons:
        places = lesson.places
        opening = max([places[0], *(b for a, b in pairwise(places) if b - a > _LONGEST_GAP)])
        tags[opening + 1 : places[-1] + 1, CONTINUES] = 1
        tags[places, FIRST_FIELD + lexicon.fields.index(lesson.field)] = 1
        tags[places, DENIED] = denies([word.text for word in lesson.words])
    for field, echoes in visit.echoes.items():
        tags[[moved[at] for at in echoes if at in moved], FIRST_FIELD + lexicon.fields.index(field)] = 1
    clues = features(talk.said[:stop], talk.speakers[:stop] * (not unlabelled))[kept]
    return Example(said, clues, tags, lessons, sum(at < excerpt.start for at in kept))


def _retold(talk: Talk, part: range, english: bool, rng: Random) -> Iterator[tuple[str, int, bool]]:
    """The words with less punctuation or more stumbles: each with its position, and whether it is the original."""
    unpunctuated = english and rng.random() < 0.25
    stumbling = rng.choice((0, 0.02, 0.05)) * english
    for at in part:
        word = talk.said[at]
        if unpunctuated and word in (",", ".", "?", "!", "..."):
            if at + 1 == part.stop or talk.speakers[at] != talk.speakers[at + 1]:
                yield ".", at, True
            continue
        # Not inside "41-year-old", "a1c" or "40 milligrams".
        if word.isalpha() and len(talk.said[at - 1]) > 1 and talk.said[at - 1].isalpha() and rng.random() < stumbling:
            restart = [*takewhile(str.isalpha, talk.said[at : at + rng.choice((1, 1, 2, 3))])]
            stumble = rng.choice((restart, rng.choice(_STUMBLES).split()))
            yield from ((extra, at, False) for extra in [*stumble, *[","] * (not unpunctuated and rng.random() < 0.5)])
        yield word, at, True


def _asked(said: Sequence[str]) -> Floats:
    """Which words are in a question. Where there is no question mark at all, that is unknown."""
    asked = np.full(len(said), 0 if "?" in said else UNKNOWN, dtype=np.float32)
    ends = [at + 1 for at, word in enumerate(said) if word in (".", "?", "!")]
    for start, end in pairwise([0, *ends]):
        if said[end - 1] == "?":
            asked[start:end] = 1
    return asked
