"""What the network is told beside the encoder's vectors."""

from collections.abc import Sequence

import numpy as np

from clinscribe.entities.local.lexicon import Lexicon
from clinscribe.runtime.pieces import Floats


def hints(lines: Sequence[Sequence[str]], lexicon: Lexicon) -> tuple[Floats, Floats]:
    """For each word, with whether it opens or closes its turn, and for each span."""
    by_span, by_word = lexicon.hints([word for line in lines for word in line])
    left = words_left(lines)
    marks = np.column_stack([np.roll(left, 1) == 1, left == 1, np.ones(len(left))]).astype(np.float32)
    return np.hstack([by_word, marks]), by_span


def words_left(lines: Sequence[Sequence[str]]) -> np.ndarray:
    """From each word to the end of its turn, which no span passes."""
    return np.concatenate([np.arange(len(line), 0, -1) for line in lines])
