"""From the chances of every span to entities that do not overlap."""

from typing import NamedTuple

import numpy as np

from clinscribe.runtime.pieces import Floats

# A span's worth is partly that its words lie in some entity of its type, so that a doubtful edge loses no entity.
_FOR_THE_WORDS = 0.4
_WORTH_TAGGING = 0.4


class Span(NamedTuple):
    start: int
    end: int
    type: int
    confidence: float


def best_spans(chances: Floats) -> list[Span]:
    """`chances` is by first word, length and type, and is zero where no span may be."""
    count, longest, _ = chances.shape
    reaching = np.cumsum(chances[:, ::-1], 1)[:, ::-1]
    by_word = np.zeros((count + longest, chances.shape[2]), dtype=np.float32)
    for extra in range(longest):
        by_word[extra : extra + count] += reaching[:, extra]
    sums = np.cumsum(np.pad(np.minimum(by_word, 1), ((1, 0), (0, 0))), 0)
    lengths = np.arange(1, longest + 1)
    shared = (sums[np.add.outer(np.arange(count), lengths)] - sums[:count, None]) / lengths[:, None]
    worth = np.where(chances > 0.1, (1 - _FOR_THE_WORDS) * chances + _FOR_THE_WORDS * shared, 0)
    gains = worth.max(-1) - _WORTH_TAGGING

    # The best total from each word to the end, and the span that starts it.
    totals, choices = [0.0] * (count + 1), dict[int, Span]()
    for start in reversed(range(count)):
        totals[start] = totals[start + 1]
        for extra in np.flatnonzero(gains[start] > 0).tolist():
            end = start + extra + 1
            if (total := totals[end] + gains[start, extra] * (extra + 1) ** 0.5) > totals[start]:
                type = int(worth[start, extra].argmax())
                totals[start], choices[start] = total, Span(start, end, type, float(chances[start, extra, type]))
    spans: list[Span] = []
    for start in sorted(choices):
        if not spans or start >= spans[-1].end:
            spans.append(choices[start])
    return spans
