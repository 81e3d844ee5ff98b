"""The stretches of speech that a statement rests on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from clinscribe.language.grounding import Stretch
from clinscribe.language.talk import Talk
from clinscribe.language.vocabulary import cues, ends_with_any, holds_any
from clinscribe.record.alignment import Taken
from clinscribe.record.lexicon import denies
from clinscribe.runtime.pieces import Floats

_LONGEST_GAP, _AROUND = 12, 7
_REPLY_WITHIN, _REPLY_LENGTH = 45, 14
_CORRECTION_REACH = 8


@dataclass(frozen=True)
class Claim:
    """A statement beside the speech. `places` are the words that it took, in the order in which they were said.

    `reply` is None unless they were a question, and is empty if nobody answered it.
    """

    talk: Talk
    words: list[Taken]
    places: list[int]
    stretches: list[Stretch]
    reply: Stretch | None

    @classmethod
    def of(cls, talk: Talk, words: list[Taken], asked: Floats) -> Claim:
        places = sorted(word.at for word in words if word.at is not None)
        breaks = [at for at, (a, b) in enumerate(pairwise(places), 1) if b - a > _LONGEST_GAP]
        stretches = [_sentence(talk, places[a], places[b - 1]) for a, b in pairwise([0, *breaks, len(places)])]
        last, said = places[-1], talk.said[slice(*stretches[-1])]
        # Without punctuation a question is hard to tell, but a denial that its speaker did not make must have had one.
        was_denied_later = denies(word.text for word in words) and not denies(said) and talk.speakers[last] >= 0
        end = stretches[-1].end
        talks_on = said[-1] == "." and end < len(talk.words) and talk.speakers[end] == talk.speakers[last] > 0
        was_denied_later &= not talks_on or denies(talk.said[end : end + 1])
        is_tag = said[-2:] in (["okay", "?"], ["ok", "?"], ["alright", "?"])
        is_question = ((said[-1] == "?" or asked[last] > 0.5) and not is_tag) or was_denied_later
        return cls(talk, words, places, stretches, _reply(talk, last) if is_question else None)

    @cached_property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def quoted(self) -> list[Stretch]:
        return [*self.stretches, self.reply] if self.reply and self.reply.start < self.reply.end else self.stretches

    def before(self, at: int, reach: int) -> Iterator[int]:
        """The positions before this one in its sentence, nearest first."""
        return self._in_sentence(range(at - 1, max(at - reach, 0) - 1, -1))

    def after(self, at: int, reach: int) -> Iterator[int]:
        return self._in_sentence(range(at + 1, min(at + reach + 1, len(self.talk.words))))

    def _in_sentence(self, positions: range) -> Iterator[int]:
        return takewhile(lambda at: not self.talk.words[at].ends_sentence, positions)

    def is_corrected(self, at: int, by: int) -> bool:
        """Whether the later word replaces the earlier: "fifty, sorry, twenty"."""
        said = self.talk.said
        between = [word for word in said[at + 1 : by] if word != ","]
        # "Six days ago. No, that's not right, nine days ago."
        is_same_thing = (
            said[at + 1 : at + 2] == said[by + 1 : by + 2] and self.talk.speakers[at] == self.talk.speakers[by]
        )
        if is_same_thing and (".", "no") in pairwise(between):
            return True
        between = between if by - at <= _CORRECTION_REACH else []
        unpreferred = f" {' '.join(between)} ".replace(" rather than ", " ").split()
        return ("no" in between[-2:] and len(between) < 4) or holds_any(unpreferred, cues("order_corrections"))

    def is_rejected(self, at: int) -> bool:
        """Whether it follows "not" or "rather than", and the statement leaves that out."""
        lead = (word for word in self.talk.said[max(at - 3, 0) : at] if word != "the")
        return ends_with_any(lead, (cue for cue in cues("rejections") if cue.split()[0] not in self.texts))


def _sentence(talk: Talk, first: int, last: int) -> Stretch:
    """Widens to the ends of the sentence, or by a few words where it runs on."""
    start, end = first, last + 1
    while start > max(first - _AROUND, 0) and not talk.words[start - 1].ends_sentence:
        start -= 1
    while end < min(last + _AROUND + 1, len(talk.words)) and not talk.words[end - 1].ends_sentence:
        end += 1
    return Stretch(start, end)


def _reply(talk: Talk, last: int) -> Stretch:
    """The next speaker's first words. Where labels do not help, the next sentence, or simply the next words."""
    count, speakers, said = len(talk.words), talk.speakers, talk.said
    starts = [at for at in range(last + 1, min(last + _REPLY_WITHIN, count)) if talk.words[at - 1].ends_sentence]
    is_asking = [said[at - 1] == "?" for at in [*starts[1:], count]]
    # Labels sometimes put the reply into the asker's own turn, or share a line with it.
    start = next(
        (
            at
            for at, asks in zip(starts, is_asking, strict=False)
            if speakers[at] != speakers[last]
            or said[at] in ("no", "nope", "yes", "patient")
            or not (speakers[at] or asks)
        ),
        None,
    )
    if start is None:
        if "?" in said[last : last + _REPLY_LENGTH]:
            return Stretch(last + 1, last + 1)
        start = last + 1
    end = start
    while end < min(start + _REPLY_LENGTH, count) and speakers[end] == speakers[start]:
        end += 1
        if talk.words[end - 1].ends_sentence and end - start > 4:
            break
    return Stretch(start, end)
