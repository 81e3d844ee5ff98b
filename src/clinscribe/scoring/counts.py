"""Precision, recall and F1 from counts, with a bootstrap interval."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

_RESAMPLES = 1000


class Counts(NamedTuple):
    right: int = 0
    extra: int = 0
    missed: int = 0

    @classmethod
    def total(cls, counts: Sequence[Counts]) -> Counts:
        return cls(*map(sum, zip(*counts, strict=True)))

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.extra, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.right + self.missed, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.extra + self.missed, 1)

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}


def intervals(by_transcript: np.ndarray, figures: Callable[[np.ndarray], list[float]]) -> list[tuple[float, float]]:
    """The 95% interval of each figure that is computed from summed counts.

    Whole transcripts are resampled, since the errors in one go together.
    """
    count, rng = len(by_transcript), np.random.default_rng(0)
    draws = [figures(by_transcript[rng.integers(count, size=count)].sum(0)) for _ in range(_RESAMPLES)]
    return [(low, high) for low, high in np.percentile(draws, [2.5, 97.5], axis=0).T.tolist()]
