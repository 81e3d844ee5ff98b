"""Cuts a consultation into the passages that the writer takes one at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clinscribe.runtime.pieces import Floats, Ints

# The listener's tags for each word. One for each field follows them.
CONTINUES, ASKED, DENIED, FIRST_FIELD = range(4)


class Windows(NamedTuple):
    """For each passage, the words that the writer sees: their positions, their forms, and which are the passage."""

    words: Ints
    forms: Ints
    inside: Floats


class Reach(NamedTuple):
    """In words: the writer's window, how much of it comes before the passage, and the passage's length."""

    window: int
    before: int
    shortest: int
    longest: int

    def cut(self, said: Sequence[str], continues: Floats) -> list[range]:
        """Cuts fall where a statement is least likely to be under way."""
        costs = continues - 0.15 * np.array([word in (".", "?", "!") for word in ["", *said[:-1]]])
        passages, start = [], 0
        while len(said) - start > self.longest:
            end = start + self.shortest + int(costs[start + self.shortest : start + self.longest + 1].argmin())
            passages.append(range(start, end))
            start = end
        return [*passages, range(start, len(said))]

    def windows(self, passages: Sequence[range], forms: Ints) -> Windows:
        starts, stops = np.array([(passage.start, passage.stop) for passage in passages]).T[..., None]
        index = starts - self.before + np.arange(self.window)
        clipped = index.clip(0, len(forms) - 1)
        inside = (index >= starts) & (index < stops)
        return Windows(clipped, np.where((clipped == index)[..., None], forms[clipped], -1), inside.astype(np.float32))


# A full note follows the visit sentence by sentence. A short summary must choose from all of it at once.
SENTENCES = Reach(window=112, before=52, shortest=10, longest=40)
WHOLE_VISIT = Reach(window=1024, before=0, shortest=768, longest=1024)
