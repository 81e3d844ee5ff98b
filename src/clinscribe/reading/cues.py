"""Captions, segments and single words, joined into turns so that no sentence is broken."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from clinscribe.language.word import CHARACTERS
from clinscribe.transcript import Seconds, Timing, Turn

_ENDED = re.compile(r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bProf)[.?!。？！][\"”’')]*$")
_UNSPACED = re.compile(f"[{CHARACTERS}。，？！]{{2}}")
_PAUSE, _LONG_PAUSE = 1.0, 5.0
_LONG_TURN = 600
_WORDS_IN_AN_INTERJECTION = 3
_MOST_WORDS_MATCHED = 2000


class Cue(NamedTuple):
    text: str
    speaker: str | None = None
    seconds: Seconds | None = None
    confidence: float | None = None


def turns_of(cues: Iterable[Cue]) -> tuple[Turn, ...]:
    """A turn is all that one speaker says before another does. With no speakers, it is a sentence or so."""
    turns: list[list[Cue]] = []
    length = 0
    for sentence in _uninterrupted(list(_sentences(cues))):
        before, first = turns[-1][-1] if turns else None, sentence[0]
        goes_on = before and first.speaker and first.speaker == before.speaker and length < _LONG_TURN
        if not (before and goes_on and _gap(before, first) < _LONG_PAUSE):
            turns.append([])
            length = 0
        turns[-1] += sentence
        length += sum(len(cue.text) for cue in sentence)
    return tuple(_turn(number, turn) for number, turn in enumerate(turns, 1))


def merged(channels: Sequence[Sequence[Cue]]) -> list[Cue]:
    """In order of time, with whole sentences kept together. A channel that only repeats another is left out."""
    from rapidfuzz import fuzz

    texts = [" ".join(cue.text for cue in channel[:_MOST_WORDS_MATCHED]) for channel in channels]
    distinct = [
        channel
        for at, channel in enumerate(channels)
        if texts[at].strip() and not any(fuzz.ratio(texts[at], other) > 90 for other in texts[:at])
    ]
    if len(distinct) == 1:
        return list(distinct[0])
    named = (
        [cue._replace(speaker=f"Channel {number}") for cue in channel] for number, channel in enumerate(distinct, 1)
    )
    sentences = [sentence for channel in named for sentence in _sentences(channel, _PAUSE)]
    return [cue for each in sorted(sentences, key=lambda each: each[0].seconds or (0, 0)) for cue in each]


def word_by_word(segment: Cue, words: Sequence[Cue]) -> list[Cue]:
    """The segment's own text, with the times of its words. Those may be spelled otherwise, untimed or missing."""
    tokens = segment.text.split()
    if not words or not tokens or len(tokens) + len(words) > 2 * _MOST_WORDS_MATCHED:
        return [segment]
    bare = [[re.sub(r"\W", "", text).lower() for text in each] for each in (tokens, [word.text for word in words])]
    heard: list[Cue] = []
    for kind, start, end, first, last in SequenceMatcher(None, bare[0], bare[1]).get_opcodes():
        for at in range(start, end):
            own = [words[first + at - start]] if kind == "equal" else words[first:last]
            spans = [word.seconds for word in own if word.seconds]
            sure = min((word.confidence for word in own if word.confidence is not None), default=None)
            heard.append(Cue(tokens[at], segment.speaker, (spans[0][0], spans[-1][1]) if spans else None, sure))
    return with_times_filled(heard, segment.seconds)


def by_sentence(words: Sequence[Cue]) -> list[Cue]:
    """Each sentence goes to whoever has most of its words, since a word at its edge is often given to the next."""
    voted: list[Cue] = []
    for sentence in _sentences(word._replace(speaker=None) for word in words):
        own = words[len(voted) : len(voted) + len(sentence)]
        speaker = mode([word.speaker for word in own if word.speaker] or [voted[-1].speaker if voted else None])
        voted += (word._replace(speaker=speaker) for word in own)
    return voted


def with_times_filled(words: Sequence[Cue], within: Seconds | None = None) -> list[Cue]:
    """An untimed word lies between its timed neighbours."""
    spans = [word.seconds for word in words if word.seconds]
    if not spans:
        return [word._replace(seconds=within) for word in words]
    start, end = within or (spans[0][0], spans[-1][1])
    gaps = list(zip([start, *(span[1] for span in spans)], [*(span[0] for span in spans), end], strict=True))
    filled, passed = [], 0
    for word in words:
        filled.append(word if word.seconds else word._replace(seconds=(min(gaps[passed]), max(gaps[passed]))))
        passed += bool(word.seconds)
    return filled


def _sentences(cues: Iterable[Cue], pause: float = _LONG_PAUSE) -> Iterator[list[Cue]]:
    said = [cue._replace(text=" ".join(cue.text.split())) for cue in cues if cue.text.strip()]
    # Without punctuation, pauses are all there is.
    pause = pause if any(_is_ended(cue) for cue in said) else _PAUSE
    sentence = said[:1]
    for before, cue in pairwise(said):
        is_over = _is_ended(before) and not cue.text[0].islower()
        is_mid_number = before.text[-1].isdigit() and _gap(before, cue) < _LONG_PAUSE
        if is_over or cue.speaker != before.speaker or (_gap(before, cue) > pause and not is_mid_number):
            yield sentence
            sentence = []
        sentence.append(cue)
    if sentence:
        yield sentence


def _uninterrupted(sentences: list[list[Cue]]) -> list[list[Cue]]:
    """A listener's "okay" goes after the sentence that it fell into."""
    if not any(_is_ended(sentence[-1]) for sentence in sentences):
        return sentences
    ordered: list[list[Cue]] = []
    for sentence in sentences:
        if len(ordered) > 1 and _resumes(ordered[-2][-1], ordered[-1], sentence[0]):
            ordered[-2] += sentence
        else:
            ordered.append(sentence)
    return ordered


def _resumes(broken: Cue, between: list[Cue], rest: Cue) -> bool:
    is_brief = sum(len(cue.text.split()) for cue in between[:9]) <= _WORDS_IN_AN_INTERJECTION
    is_same = broken.speaker == rest.speaker != between[0].speaker
    return is_same and is_brief and not _is_ended(broken) and not rest.text[0].isupper()


def _is_ended(cue: Cue) -> bool:
    return bool(_ENDED.search(cue.text[-12:]))


def _gap(before: Cue, after: Cue) -> float:
    return after.seconds[0] - before.seconds[1] if before.seconds and after.seconds else 0


def _turn(number: int, cues: list[Cue]) -> Turn:
    parts: list[str] = []
    timings, end = [], 0
    for cue in cues:
        space = " " if parts and not _UNSPACED.match(parts[-1][-1] + cue.text[0]) else ""
        parts.append(space + cue.text)
        end += len(parts[-1])
        if cue.seconds or cue.confidence is not None:
            timings.append(Timing(end - len(cue.text), end, cue.seconds, cue.confidence))
    return Turn(number, "".join(parts), cues[0].speaker, timings=tuple(timings))
