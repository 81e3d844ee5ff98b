"""Runs a file of traps, each with entries that its draft `must` and `must_not` meet."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    trap: dict
    missing: list[dict]
    forbidden: list[dict]


def outcomes(extractor, path, found) -> list[Outcome]:
    """`found(entry, draft)` says, for each thing that the entry names, whether the draft has it."""
    result = []
    for trap in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        draft = extractor.extract(trap["transcript"])
        missing = [entry for entry in trap["must"] if not all(found(entry, draft))]
        forbidden = [entry for entry in trap["must_not"] if any(found(entry, draft))]
        result.append(Outcome(trap, missing, forbidden))
    return result
