"""Chooses one wording of each proposal, and says why if it is not fit for the note."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import NamedTuple

from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import stems
from clinscribe.record.alignment import Taken
from clinscribe.record.checks.evidence import Claim
from clinscribe.record.checks.support import Checker
from clinscribe.record.lexicon import UNDO, Lexicon, denies, listed
from clinscribe.record.local.confidence import clues, confidence
from clinscribe.record.local.engine import Proposal, Wording
from clinscribe.record.local.passages import ASKED, FIRST_FIELD, SENTENCES
from clinscribe.runtime.pieces import Floats

_WORTH_STATING, _CLEAR = 0.3, 0.65


class Stance(NamedTuple):
    is_conditional: bool
    stops: bool


@dataclass(eq=False)
class Choice:
    """`why` is the reason for setting it aside, if there is one."""

    field: str
    words: list[Taken]
    confidence: float
    claim: Claim
    content: frozenset[tuple[str, bool]]
    why: str | None = None

    @cached_property
    def stance(self) -> Stance:
        return Stance(*(not listed(kind).isdisjoint(self.claim.texts) for kind in ("conditions", "stopping")))


class Chooser:
    def __init__(self, talk: Talk, tags: Floats, lexicon: Lexicon, checker: Checker) -> None:
        self._talk, self._tags, self._lexicon, self._checker = talk, tags, lexicon, checker

    def choose(self, proposals: Iterable[Proposal]) -> list[Choice]:
        return [choice for proposal in proposals if (choice := self._best(proposal))]

    def _best(self, proposal: Proposal) -> Choice | None:
        """Another wording may stand in for one that fails, but only if the writer thought nearly as well of it."""
        options = filter(None, (self._judged(wording, proposal.chance) for wording in proposal.wordings))
        first = next(options, None)
        if first is None or not first.why:
            return first
        return next((each for each in options if not each.why and each.confidence > 0.9 * first.confidence), first)

    def _judged(self, wording: Wording, chance: float) -> Choice | None:
        if not (content := self._content(wording.words)):
            return None
        english = self._lexicon.english
        words = [*_with_links(_without_stutters(wording.words, self._talk), self._talk)] if english else wording.words
        claim = Claim.of(self._talk, wording.words, self._tags[:, ASKED])
        field_tag = FIRST_FIELD + self._lexicon.fields.index(wording.field)
        sure = confidence(clues(wording, chance, claim, self._tags, field_tag))
        choice = Choice(wording.field, words, sure, claim, content)
        # A summary has many true wordings, so the writer is never sure of one.
        is_unsure = sure < _CLEAR and wording.field != UNDO and self._lexicon.reach == SENTENCES
        if chance < _WORTH_STATING:
            choice.why = "minor"
        elif is_unsure or (english and _is_garbled(words)):
            choice.why = "unclear"
        elif wording.field != UNDO and self._checker.fault(claim):
            choice.why = "unsupported"
        return choice

    def _content(self, words: Sequence[Taken]) -> frozenset[tuple[str, bool]]:
        """The stem of each spoken word, and whether a negation has come before it."""
        content: set[tuple[str, bool]] = set()
        denied = False
        for text, at, _ in words:
            denied = (denied or denies([text])) and text not in listed("contrasts")
            if at is not None and text[0].isalnum() and text not in self._lexicon.joining:
                content.update((stem, denied) for stem in stems(text) or [text])
        return frozenset(content)


def _without_stutters(words: list[Taken], talk: Talk) -> list[Taken]:
    """Mends "on the on the tip", "nasal, nasal congestion" and "melo- meloxicam"."""
    texts = [word.text for word in words]
    for at, size, gap in product(range(len(words)), (1, 2, 3), (0, 1)):
        first, again = texts[at : at + size], texts[at + size + gap : at + 2 * size + gap]
        mark = texts[at + size : at + size + gap]
        is_broken = mark == ["-"] and size == len(again) == 1 and again[0].startswith(first[0])
        if is_broken and (dash := words[at + 1].at) is not None:
            is_broken = talk.words[dash].end != talk.words[dash + 1].start  # "co-codamol" is whole
        if "".join(first).isalpha() and (is_broken or (first == again and mark in ([], [","]))):
            return _without_stutters(words[:at] + words[at + size + gap :], talk)
    return words


def _with_links(words: list[Taken], talk: Talk) -> Iterator[Taken]:
    """A dose must not run into the drug before it: "tacrolimus and 500 mg of mycophenolate"."""
    for previous, word in pairwise([Taken(""), *words]):
        if word.at and previous.at == word.at - 2 and word.text[0].isdecimal() and talk.said[word.at - 1] == "and":
            yield Taken("and")
        yield word


def _is_garbled(words: Sequence[Taken]) -> bool:
    texts = [word.text for word in words]
    pairs = [pair for pair in pairwise(texts) if pair[0].isalpha() and pair[1].isalpha()]
    places = [word.at for word in words if word.at is not None and word.text not in listed("loose_ends")]
    loops = len(set(places)) < len(places) or len(pairs) - len(set(pairs)) > 1
    is_a_heading = listed("headings").issuperset(texts)
    return loops or is_a_heading or texts[-1] in listed("loose_ends") or not listed("spoken_only").isdisjoint(texts)
