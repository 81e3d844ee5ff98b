"""Precision, recall and F1 from counts, with a bootstrap interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_RESAMPLES = 1000


class Counts(NamedTuple):
    right: int = 0
    extra: int = 0
    missed: int = 0

    @classmethod
    def total(cls, counts: Sequence["Counts"]) -> "Counts":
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


def f1_interval(by_transcript: Sequence[Counts]) -> tuple[float, float]:
    """The 95% interval. Whole transcripts are resampled, since the errors in one go together."""
    counts, rng = np.array(by_transcript), np.random.default_rng(0)
    draws = (counts[rng.integers(len(counts), size=len(counts))].sum(0) for _ in range(_RESAMPLES))
    low, high = np.percentile([Counts(*draw).f1 for draw in draws], [2.5, 97.5])
    return float(low), float(high)
