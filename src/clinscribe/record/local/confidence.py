"""The chance that a statement is true, readable and in its field."""

from itertools import pairwise
from math import log

import numpy as np

from clinscribe.record.checks.evidence import Claim
from clinscribe.record.lexicon import denies
from clinscribe.record.local.engine import Wording
from clinscribe.record.local.passages import DENIED
from clinscribe.runtime.odds import probability
from clinscribe.runtime.pieces import Floats

# A logistic regression on model-judged statements of the bundled model. docs/benchmarks.md has the method.
_WEIGHTS = {
    "always": 2.2,
    "sure of its words": 4.76,
    "sure that there is something to state": 0.62,
    "listener agrees on the field": 1.18,
    "listener disagrees on polarity": -1.23,
    "words": -0.19,
    "long jumps": -0.35,
    "skips a negation or condition": -0.3,
}


def clues(wording: Wording, chance: float, claim: Claim, tags: Floats, field_tag: int) -> dict[str, float]:
    """The listener's `tags` are a second opinion on the writer's field and polarity."""
    places = claim.places
    nearby = claim.talk.said[max(places[0] - 4, 0) : places[-1]]
    skipped = [word for word in nearby if word not in claim.texts]
    return {
        "always": 1,
        "sure of its words": log(wording.clarity),
        "sure that there is something to state": log(chance),
        "listener agrees on the field": float(tags[places, field_tag].mean()),
        "listener disagrees on polarity": abs(float(tags[places, DENIED].mean()) - denies(claim.texts)),
        "words": log(len(wording.words)),
        "long jumps": sum(b - a > 5 for a, b in pairwise(wording.places)),
        "skips a negation or condition": denies(skipped) or "if" in skipped,
    }


def confidence(found: dict[str, float]) -> float:
    return float(probability(np.array(sum(_WEIGHTS[name] * value for name, value in found.items()))))
