"""Weighs each candidate against its rivals and its neighbours, and gives it a calibrated confidence.

The judge is fitted on wards that the networks never trained on, where they are as unsure as they will be in use.
"""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from clinscribe.flowsheet.local.cards import phrase
from clinscribe.flowsheet.local.engine import Candidate, Reading
from clinscribe.flowsheet.local.pairs import Feature
from clinscribe.flowsheet.local.statements import CURRENT, NOT_CLINICAL, STANDINGS
from clinscribe.flowsheet.row import ValueType
from clinscribe.runtime.model import Model
from clinscribe.runtime.pieces import Floats

_OF_THE_VALUE = [
    Feature.SAID,
    Feature.OWN_WORDS_SAID,
    Feature.NUMBER_FITS,
    Feature.NUMBER_CLASHES,
    Feature.INTERVAL_FITS,
    Feature.UNIT_FITS,
    Feature.SIDE_CLASHES,
    Feature.AFTER_NEGATION,
    Feature.CLOCK,
]
_OF_THE_NAME = [
    Feature.SAID,
    Feature.SAID_NEARBY,
    Feature.SAID_EARLIER,
    Feature.SIDE_FITS,
    Feature.SIDE_CLASHES,
    Feature.BOTH_SIDES,
]


def judge(reading: Reading, model: Model) -> Floats:
    """Each candidate's log odds of being right."""
    if not reading.candidates:
        return np.zeros(0, dtype=np.float32)
    return model.run("judge", clues=clues(reading)[None])[0]


def clues(reading: Reading) -> Floats:
    """A line for each candidate. The first column is the reader's logit. Changing these means training again."""
    rivals = _Rivals(reading)
    return np.array([rivals.clues(candidate) for candidate in reading.candidates], dtype=np.float32)


class _Rivals:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._by_statement: defaultdict[int, list[Candidate]] = defaultdict(list)
        self._by_row: defaultdict[str, list[Candidate]] = defaultdict(list)
        for candidate in sorted(reading.candidates, key=lambda candidate: -candidate.logit):
            self._by_statement[candidate.statement].append(candidate)
            if len(self._by_row[candidate.row.id]) < 8:
                self._by_row[candidate.row.id].append(candidate)
        self._standings = {statement: reading.standing(statement) for statement in self._by_statement}

    def clues(self, own: Candidate) -> list[float]:
        kind, statement = own.row.value_type, self._reading.statements[own.statement]
        standing = self._standings[own.statement]
        at_value = self._reading.standings[own.amount.head] if own.amount else standing
        return [
            own.logit,
            own.row_logit,
            own.retrieval,
            own.retrieval_gap,
            *self._competition(own),
            *self._topic(own, -1),
            *self._topic(own, 1),
            _log(standing[CURRENT] + standing[NOT_CLINICAL]),
            _log(at_value[CURRENT] + at_value[NOT_CLINICAL]),
            _log(1 - standing[NOT_CLINICAL]),
            _log(1 - at_value[STANDINGS.index("corrected")]),
            math.log(len(statement.words)),
            *(kind == other for other in ValueType),
            kind == ValueType.NUMERIC and own.amount is None,
            *own.position_features[_OF_THE_VALUE],
            *own.name_features[_OF_THE_NAME],
        ]

    def _competition(self, own: Candidate) -> list[float]:
        here, in_row = self._by_statement[own.statement], self._by_row[own.row.id]
        other_rows = [other for other in here if other.row is not own.row]
        leads = [
            _lead(own, other_rows),
            _lead(own, (other for other in other_rows if own.amount and other.amount == own.amount)),
            _lead(own, (other for other in other_rows if other.value == own.value)),
            _lead(own, (other for other in here if other.row is own.row and other is not own)),
            _lead(own, (other for other in in_row if other.value != own.value and other.statement != own.statement)),
            _lead(own, (other for other in in_row if other.value == own.value and other is not own)),
        ]
        best = here[0]
        is_other_side = best.row is not own.row and bool(phrase(best.row.name).sides and phrase(own.row.name).sides)
        return [*leads, own is best, best.logit, float(own.row_vector @ best.row_vector), is_other_side]

    def _topic(self, own: Candidate, step: int) -> list[float]:
        """How like this row is to the one that the statement before, or after, most surely fills."""
        for statement in range(own.statement + step, own.statement + 4 * step, step):
            best = next(iter(self._by_statement.get(statement, ())), None)
            if best and best.logit > -1:
                shares_words = not phrase(best.row.name).stems.isdisjoint(phrase(own.row.name).stems)
                return [1, float(own.row_vector @ best.row_vector), best.row is own.row, shares_words]
        return [0, 0, 0, 0]


def _lead(own: Candidate, likeliest_first: Iterable[Candidate]) -> float:
    """Zero without a rival, and further below zero the further one is ahead."""
    rival = next((other.logit for other in likeliest_first), None)
    return 0 if rival is None else -math.log1p(math.exp(rival - own.logit))


def _log(probability: float) -> float:
    return math.log(max(probability, 1e-3))
