"""Runs the networks: the listener reads the whole visit, and the writer turns each passage into statements."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from clinscribe.language.talk import Talk
from clinscribe.record.alignment import Taken
from clinscribe.record.hearing import features
from clinscribe.record.lexicon import FORM_COUNT, FULL_STOP, NOTHING_MORE, Lexicon
from clinscribe.record.local.passages import CONTINUES, WHOLE_VISIT
from clinscribe.runtime.concurrency import in_order
from clinscribe.runtime.model import Model
from clinscribe.runtime.odds import probability
from clinscribe.runtime.pieces import Floats, Ints

BEAM = 4

_STRETCH, _OVERLAP = 10_000, 300  # words
_WORTH_WRITING, _TOO_LIKELY_TO_PASS = 0.12, 0.1
_MOST_STATEMENTS, _MOST_WORDS = 24, 48
_PASSAGES_AT_ONCE, _WORTH_SHARING, _CHOICES_TRIED = 64, 16, 8
_FOR_EACH_WORD = 0.2  # without it, the shortest wording would always win
_STAYING = 4  # a summary has many ways to go on with a field and one to leave it, so it would leave too soon
_HOPELESS, _NEVER = 3.0, -1e9


@dataclass(frozen=True)
class Wording:
    """One way to put a statement. `chances` are the writer's, for the field, each word and the full stop."""

    field: str
    words: list[Taken]
    chances: list[float]

    @property
    def places(self) -> list[int]:
        return [word.at for word in self.words if word.at is not None]

    @property
    def clarity(self) -> float:
        return geometric_mean(chance + 1e-9 for chance in self.chances[1:])


class Proposal(NamedTuple):
    """`chance` is that there is something to state at all. The best wording comes first."""

    chance: float
    wordings: list[Wording]


class _Beams(NamedTuple):
    """The writer's inputs that change as it writes, for each passage and beam."""

    chosen: Ints
    cursor: Ints
    used: Floats
    state: Floats

    def of(self, part: np.ndarray | tuple[slice, list[int]]) -> _Beams:
        return _Beams(self.chosen[part], self.cursor[part], self.used[part], self.state[part])


def read(talk: Talk, model: Model, lexicon: Lexicon) -> tuple[Floats, list[Proposal]]:
    """The chance of each tag for each word, and what might be stated, in the order of the visit."""
    heard = np.concatenate([*_listened(talk, model)])
    width = model.settings["width"]
    memory, tags = heard[:, :width], probability(heard[:, width:])
    forms = lexicon.numbered_forms(talk.said)

    def write(passages: Sequence[range]) -> list[Proposal]:
        written = _Writing(talk, model, lexicon, memory, *lexicon.reach.windows(passages, forms)).proposals()
        return [proposal for _, proposal in sorted(written, key=lambda pair: pair[0])]

    groups = _in_groups(lexicon.reach.cut(talk.said, tags[:, CONTINUES]))
    return tags, [proposal for group in in_order(write, groups, model.threads) for proposal in group]


def _listened(talk: Talk, model: Model) -> Iterator[Floats]:
    """The listener takes memory for each word that it is given, so a very long visit goes to it in stretches."""
    clues = features(talk.said, talk.speakers)
    for start in range(0, len(clues), _STRETCH):
        seen = slice(max(start - _OVERLAP, 0), start + _STRETCH + _OVERLAP)
        heard = model.run("listener", words=model.encode([talk.said[seen]])[None], features=clues[None, seen])[0]
        yield heard[start - seen.start :][:_STRETCH]


def _in_groups(passages: Sequence[range]) -> Iterator[Sequence[range]]:
    """Pairs of equal groups, to keep two cores busy. A group sets the scale of rounding, so cores do not decide it."""
    count = 2 * math.ceil(len(passages) / (2 * _PASSAGES_AT_ONCE)) if len(passages) >= _WORTH_SHARING else 1
    return batched(passages, math.ceil(len(passages) / count), strict=False)


def _first_to_state(wordings: Sequence[Wording]) -> int:
    """The best, unless a likely one tells of something earlier: the writer never goes back for what it has passed."""
    best = min(wordings[0].places, default=0)
    for at, wording in enumerate(wordings):
        if max(wording.places, default=best) < best and math.prod(wording.chances) > _TOO_LIKELY_TO_PASS:
            return at
    return 0


class _Writing:
    """Writes for several passages in step: first each one's first statement, then each one's second."""

    def __init__(
        self, talk: Talk, model: Model, lexicon: Lexicon, memory: Floats, index: Ints, forms: Ints, inside: Floats
    ) -> None:
        self._talk, self._model, self._lexicon, self._index = talk, model, lexicon, index
        self._seen = {"memory": memory[index], "exists": (forms >= 0).astype(np.float32), "inside": inside}
        self._own_count, self._state_width = len(lexicon.own), 4 * memory.shape[1]
        own = np.tile(np.arange(self._own_count), (len(index), 1))
        self._word_of = np.concatenate([own, forms.reshape(len(index), -1)], 1)

    def proposals(self) -> Iterator[tuple[int, Proposal]]:
        passages = np.arange(len(self._index))
        shape = (len(passages), BEAM)
        beams = _Beams(
            np.full(shape, NOTHING_MORE),
            np.full(shape, self._lexicon.reach.before - 1),
            np.zeros((*shape, self._index.shape[1]), dtype=np.float32),
            np.zeros((*shape, self._state_width), dtype=np.float32),
        )
        last_fields: list[int] = []
        for _ in range(_MOST_STATEMENTS):
            beams, chances = self._step(passages, beams)
            fields = np.zeros_like(chances)
            fields[:, 0, self._lexicon.field_choices] = chances[:, 0, self._lexicon.field_choices]
            more = fields.sum((1, 2))
            going = more > _WORTH_WRITING
            if last_fields and self._lexicon.reach == WHOLE_VISIT:
                fields[np.arange(len(passages)), 0, last_fields] *= _STAYING
            if not going.any():
                return
            passages, beams = passages[going], beams.of(going)
            wordings = self._search(passages, beams, fields[going] / fields[going].sum((1, 2), keepdims=True))
            last_fields = [self._lexicon.own.index(f"<{own[0].field}>") for own in wordings]
            for passage, chance, own in zip(passages.tolist(), more[going].tolist(), wordings, strict=True):
                yield passage, Proposal(chance, own)
            beams = beams.of(np.s_[:, [0] * BEAM])

    def _step(self, passages: Ints, beams: _Beams) -> tuple[_Beams, Floats]:
        seen = {name: part[passages] for name, part in self._seen.items()}
        output = self._model.run("writer", **seen, **beams._asdict())
        return beams._replace(state=output[..., : self._state_width]), output[..., self._state_width :]

    def _search(self, passages: Ints, beams: _Beams, chances: Floats) -> list[list[Wording]]:
        """A beam search for one statement of each passage. The first of `beams` is left as the chosen one ended."""
        scores = np.zeros((len(passages), BEAM))
        paths = np.full((*scores.shape, _MOST_WORDS), FULL_STOP)
        path_chances = np.ones(paths.shape)
        live, state = np.arange(len(passages)), beams.state
        for step in range(_MOST_WORDS):
            choices, sure = self._likeliest(passages[live], chances)
            totals = scores[live, :, None] + np.log(sure + 1e-30) + _FOR_EACH_WORD
            ended = beams.chosen[live] == FULL_STOP if step else np.zeros(totals.shape[:2], dtype=bool)
            totals[ended], choices[ended], sure[ended] = _NEVER, FULL_STOP, 1
            totals[ended, 0] = scores[live][ended]
            state = np.where(ended[..., None], beams.state[live], state)

            rows = np.arange(len(live))[:, None]
            parent, tried = np.divmod(np.argsort(-totals.reshape(len(live), -1))[:, :BEAM], _CHOICES_TRIED)
            for part in (paths, path_chances, beams.cursor, beams.used):
                part[live] = part[live[:, None], parent]
            scores[live], beams.state[live] = totals[rows, parent, tried], state[rows, parent]
            paths[live, :, step] = beams.chosen[live] = choices[rows, parent, tried]
            path_chances[live, :, step] = sure[rows, parent, tried]
            places = (beams.chosen[live] - self._own_count) // FORM_COUNT
            beams.cursor[live] = np.where(places >= 0, places, beams.cursor[live])
            beams.used[live] = np.maximum(beams.used[live], places[..., None] == np.arange(self._index.shape[1]))

            hopeful = (beams.chosen[live] != FULL_STOP) & (scores[live] > scores[live, :1] - _HOPELESS / 2)
            if not len(live := live[hopeful.any(1)]):
                break
            stepped, chances = self._step(passages[live], beams.of(live))
            state = stepped.state
            chances[..., NOTHING_MORE] = chances[..., self._lexicon.field_choices] = 0
        finished = (beams.chosen == FULL_STOP) & (scores > scores[:, :1] - _HOPELESS)
        finished[:, 0] = True
        found = []
        for row, passage in enumerate(passages):
            kept = np.flatnonzero(finished[row])
            wordings = [self._wording(passage, paths[row, beam], path_chances[row, beam]) for beam in kept]
            first = 0 if self._lexicon.reach == WHOLE_VISIT else _first_to_state(wordings)
            for part in beams:
                part[row, 0] = part[row, kept[first]]
            found.append([wordings.pop(first), *wordings])
        return found

    def _likeliest(self, passages: Ints, chances: Floats) -> tuple[Ints, Floats]:
        """Choices that write the same word pool their chances, under the likeliest of them."""
        choices = np.argpartition(-chances, _CHOICES_TRIED)[..., :_CHOICES_TRIED]
        choices = np.take_along_axis(choices, np.argsort(-np.take_along_axis(chances, choices, -1)), -1)
        words = self._word_of[passages[:, None, None], choices]
        same = words[..., None] == words[..., None, :]
        pooled = (same * np.take_along_axis(chances, choices, -1)[..., None, :]).sum(-1)
        return choices, pooled * (same.argmax(-1) == np.arange(_CHOICES_TRIED))

    def _wording(self, passage: int, path: Ints, chances: np.ndarray) -> Wording:
        field, *choices = path[path != FULL_STOP].tolist()
        words = []
        for choice in choices:
            place, form = divmod(choice - self._own_count, FORM_COUNT)
            at = int(self._index[passage, place]) if place >= 0 else None
            text = self._lexicon.own[choice] if at is None else self._lexicon.forms(self._talk.said[at])[form]
            words.append(Taken(text, at, 0 if at is None else form))
        name = self._lexicon.fields[field - self._lexicon.field_choices.start]
        # One that never came to its full stop is rambling.
        return Wording(name, words, [*chances[: len(words) + 2].tolist(), *[0.0] * bool(path[-1] != FULL_STOP)])
