"""Weighs each candidate against its rivals, and gives it a calibrated confidence.

The judge is fitted on wards that the networks never trained on, where they are as unsure as they will be in use.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from clinscribe.flowsheet.local import Candidate, Reading
from clinscribe.flowsheet.pairs import Feature
from clinscribe.flowsheet.sheet import ValueType
from clinscribe.flowsheet.statements import CURRENT, NOT_CLINICAL
from clinscribe.runtime.pieces import Floats

_NO_RIVAL = -6.0
_OF_THE_VALUE = [
    Feature.SAID,
    Feature.OWN_WORDS_SAID,
    Feature.NUMBER_FITS,
    Feature.NUMBER_CLASHES,
    Feature.INTERVAL_FITS,
    Feature.UNIT_FITS,
    Feature.SIDE_CLASHES,
]
_OF_THE_NAME = [Feature.SAID, Feature.SAID_NEARBY, Feature.SIDE_FITS, Feature.SIDE_CLASHES, Feature.BOTH_SIDES]


def clues(reading: Reading) -> Floats:
    """A line for each candidate. The first column is the reader's logit."""
    by_statement: defaultdict[int, list[Candidate]] = defaultdict(list)
    by_row: defaultdict[str, dict[float | str, float]] = defaultdict(dict)
    for candidate in sorted(reading.candidates, key=lambda candidate: -candidate.logit):
        by_statement[candidate.statement].append(candidate)
        if len(by_row[candidate.row.id]) < 2:
            by_row[candidate.row.id].setdefault(candidate.value, candidate.logit)
    standings = {statement: reading.standing(statement) for statement in by_statement}
    lines = [
        _clues(candidate, by_statement[candidate.statement], by_row[candidate.row.id], standings[candidate.statement])
        for candidate in reading.candidates
    ]
    return np.array(lines, dtype=np.float32)


def _clues(own: Candidate, neighbours: Sequence[Candidate], row_best: dict[float | str, float], standing: Floats) -> list[float]:
    def behind(logits: Iterable[float]) -> float:
        return max(0.0, max(logits, default=_NO_RIVAL) - own.logit)

    def first(candidates: Iterable[Candidate]) -> list[float]:
        return [next((candidate.logit for candidate in candidates), _NO_RIVAL)]

    kind = own.row.value_type
    holds_one = kind != ValueType.MULTI_SELECT
    other_rows = [other for other in neighbours if other.row is not own.row]
    set_aside = 1 - standing[CURRENT] - standing[NOT_CLINICAL]
    return [
        own.logit,
        max(own.logit, 0),
        own.row_logit,
        own.retrieval,
        own.retrieval_gap,
        behind(first(other_rows)),
        behind(first(other for other in other_rows if own.amount and other.amount == own.amount)),
        behind(first(other for other in other_rows if other.value == own.value)),
        holds_one * behind(first(other for other in neighbours if other.row is own.row)),
        holds_one * behind(logit for value, logit in row_best.items() if value != own.value),
        float(not other_rows or other_rows[0].logit <= own.logit),
        float(np.log(max(1 - set_aside, 1e-3))),
        float(np.log(max(1 - standing[NOT_CLINICAL], 1e-3))),
        *(kind == other for other in ValueType),
        kind == ValueType.NUMERIC and own.amount is None,
        *own.position_features[_OF_THE_VALUE],
        *own.name_features[_OF_THE_NAME],
    ]
