"""The networks' logits as chances."""

import numpy as np

from clinscribe.runtime.pieces import Floats


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def probability(odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(odds / 2)) / 2
