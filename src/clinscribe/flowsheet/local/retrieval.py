"""How well each statement suits each target, before the reader looks closely.

These functions take NumPy arrays in extraction and PyTorch tensors in training.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clinscribe.flowsheet.local.cards import Deck
from clinscribe.flowsheet.local.pairs import Heard
from clinscribe.runtime.pieces import Floats

_MEANING_WEIGHT, _WORDING_WEIGHT = 16.0, 4.0


def unit_length(vectors: Any) -> Any:
    return vectors / ((vectors * vectors).sum(-1)[:, None] + 1e-9) ** 0.5


def target_vectors(deck: Deck, slots: Any) -> Any:
    return unit_length(slots[deck.target_slot] + slots[deck.target_name_slot])


def overlaps(deck: Deck, heard: Sequence[Heard]) -> Floats:
    return np.stack([deck.overlap(statement.stems) for statement in heard])


def target_scores(statements: Any, targets: Any, overlap: Any) -> Any:
    """Shape (statements, targets). A statement's vector is the sum of its words'."""
    return _MEANING_WEIGHT * (unit_length(statements) @ targets.T) + _WORDING_WEIGHT * overlap


def card_scores(deck: Deck, scores: Floats) -> Floats:
    return np.maximum.reduceat(scores, deck.first_targets, axis=1)
