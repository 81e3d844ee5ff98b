"""Learning from a user's pairs, whose records do not say where their words came from and may hold words never said."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise, product

from clinscribe.language.talk import Talk
from clinscribe.language.word import CHARACTERS
from clinscribe.record.alignment import Taken
from clinscribe.record.gold import LabelledRecord
from clinscribe.record.lexicon import Lexicon, denies
from clinscribe.record.sentences import BULLET
from clinscribe.record.train.corpus import Script, Written

_LONGEST_JOIN = 4
_BREAK = re.compile(rf"[\n。；，]|(?<=[{CHARACTERS}])[,;.]|(?<=\w\w\w[.;!?])\s|(?<=[\d%)][.;])\s")


def script_of(pair: LabelledRecord) -> Script:
    assert pair.transcript
    parts = ((field, BULLET.sub("", part)) for field, text in pair.record.items() for part in _BREAK.split(text))
    return Script(list(pair.transcript.turns), [Written(field, part) for field, part in parts if part.strip()])


def without_inventions(words: list[Taken], talk: Talk, lexicon: Lexicon) -> list[Taken]:
    """Drops each run of added words that is more than joining words, or that denies what nobody denied."""
    places = [word.at for word in words if word.at is not None] or [0]
    words = [Taken(word.text) if _is_by_chance(word, places) else word for word in words]
    was_denied = denies(talk.said[max(min(places) - 10, 0) : max(places) + 20])
    kept = []
    for is_added, group in groupby(words, lambda word: word.at is None):
        run = list(group)
        texts = [word.text for word in run]
        # A long run of learned joining words is a stock phrase: "with no obvious cause".
        joins = all(text in lexicon.joining for text in texts) and (lexicon.english or len(run) <= _LONGEST_JOIN)
        if not is_added or (joins and (was_denied or not denies(texts))):
            kept += run
    return kept


def _is_by_chance(word: Taken, places: Sequence[int]) -> bool:
    """One Chinese character is found almost anywhere, so it counts only beside another of the statement."""
    if word.at is None or not re.fullmatch(f"[{CHARACTERS}]", word.text) or denies([word.text]):
        return False
    return not any(0 < abs(word.at - other) <= 2 for other in places)


def echoes_of(said: Sequence[str], written: set[tuple[str, str]], lexicon: Lexicon) -> set[int]:
    forms = ({*lexicon.forms(word)} - {""} for word in said)
    shared = (at for at, pair in enumerate(pairwise(forms)) if not written.isdisjoint(product(*pair)))
    return {at + step for at in shared for step in (0, 1)}
