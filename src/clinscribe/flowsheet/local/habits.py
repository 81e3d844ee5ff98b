"""A hospital's habits, learned from its signed charts.

Each row gets a Gaussian process that corrects the judge's log odds. Its kernel says that corrections are shared by
the whole row, more by the same option, and most by statements that mean the same.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clinscribe.flowsheet.gold import Entry, LabelledChart
from clinscribe.flowsheet.local.engine import LocalEngine, Reading
from clinscribe.flowsheet.local.judge import judge
from clinscribe.flowsheet.local.pairs import Heard
from clinscribe.flowsheet.local.targets import Label, place, target_index, target_of
from clinscribe.language.speech import Speech
from clinscribe.runtime.cache import Arrays, cached
from clinscribe.runtime.odds import probability
from clinscribe.runtime.pieces import Floats

_ROW_VARIANCE, _OPTION_VARIANCE, _WORDING_VARIANCE = 0.15, 0.15, 3.0
_SHARPNESS = 3.0
_CALIBRATION_PRIOR = np.array([100.0, 10.0])
_LOWEST_ODDS = -5.0
_ALIKE_ENOUGH = 0.75
_MOST_CASES_IN_A_ROW = 600


class _Case(NamedTuple):
    target: int
    vector: Floats
    odds: float
    charted: bool


# What was learned from each chart, by the chart's transcript and entries.
Studied = dict[object, list[tuple[str, _Case]]]


class Habits:
    def __init__(self, engine: LocalEngine, charts: Sequence[LabelledChart], studied: Studied | None = None) -> None:
        """With `studied`, a chart that is in it is not read again, and nothing is written to the cache."""
        rows = [card.row for card in engine.deck.cards]
        if studied is None:
            fitted = cached("habits", (engine.model.engine, rows, charts), lambda: _fit(engine, charts, {}))
        else:
            fitted = _fit(engine, charts, studied)
        self._targets, self._vectors, self._weights = fitted["targets"], fitted["vectors"], fitted["weights"]
        self._slope, self._shift = fitted["calibration"]
        self._charted = np.flatnonzero(fitted["charted"])
        by_row = defaultdict(list)
        for case, card in enumerate(engine.deck.target_card[self._targets]):
            by_row[rows[card].id].append(case)
        self._by_row = {row: np.array(cases) for row, cases in by_row.items()}
        texts = Counter(entry for chart in charts for entry in chart.entries if isinstance(entry.value, str))
        self._spellings = {_folded(*entry): entry.value for entry, _ in reversed(texts.most_common())}

    def suggest(self, reading: Reading, statements: slice) -> list[list[int]]:
        """What was charted from statements like these, however unlikely the model finds it."""
        alike = reading.vectors[statements] @ self._vectors[self._charted].T > _ALIKE_ENOUGH
        return [np.unique(self._targets[self._charted[line]]).tolist() for line in alike]

    def adjust(self, reading: Reading, odds: Floats) -> Floats:
        """Corrects the odds, and writes text values in the letter case that this hospital uses."""
        odds = self._slope * odds + self._shift
        adjusted = odds.copy()
        for index, candidate in enumerate(reading.candidates):
            if (cases := self._by_row.get(candidate.row.id)) is not None:
                own = np.array([candidate.target]), reading.vectors[[candidate.statement]]
                correction = _kernel(*own, self._targets[cases], self._vectors[cases])[0] @ self._weights[cases]
                adjusted[index] = (
                    max(odds[index], _LOWEST_ODDS) + correction if correction > 0 else odds[index] + correction
                )
                if not candidate.row.options:
                    candidate.value = self._spellings.get(_folded(candidate.row.id, candidate.value), candidate.value)
        return adjusted


def _folded(row: str, value: float | str) -> Entry:
    return Entry(row, value.casefold() if isinstance(value, str) else value)


def _kernel(targets: np.ndarray, vectors: Floats, other_targets: np.ndarray, other_vectors: Floats) -> Floats:
    likeness = np.exp(_SHARPNESS * (vectors @ other_vectors.T - 1))
    return _ROW_VARIANCE + (targets[:, None] == other_targets) * (_OPTION_VARIANCE + _WORDING_VARIANCE * likeness)


def _fit(engine: LocalEngine, charts: Sequence[LabelledChart], studied: Studied) -> Arrays:
    by_row = defaultdict(list)
    index = target_index(engine.deck)
    lessons = [(chart.transcript, chart.entries) for chart in charts if chart.transcript]
    for forgotten in studied.keys() - set(lessons):
        del studied[forgotten]
    for transcript, entries in lessons:
        if (transcript, entries) not in studied:
            studied[transcript, entries] = [*_cases(engine, engine.read(Speech.of(transcript)), entries, index)]
        for row, case in studied[transcript, entries]:
            by_row[row].append(case)
    groups = [cases[-_MOST_CASES_IN_A_ROW:] for cases in by_row.values()]
    cases = [case for group in groups for case in group]
    slope, shift = calibration = _calibration(cases)
    groups = [[case._replace(odds=slope * case.odds + shift) for case in group] for group in groups]
    return {
        "calibration": calibration,
        "targets": np.array([case.target for case in cases], dtype=np.int64),
        "vectors": np.array([case.vector for case in cases], dtype=np.float32).reshape(len(cases), engine.width),
        "charted": np.array([case.charted for case in cases], dtype=bool),
        "weights": np.concatenate([np.zeros(0), *map(_weights, groups)]).astype(np.float32),
    }


def _cases(
    engine: LocalEngine, reading: Reading, entries: Sequence[Entry], index: dict[tuple[str, str | None], int]
) -> Iterator[tuple[str, _Case]]:
    """One for each value that the model proposed, and one for each that it overlooked."""
    charted = {_folded(*entry): entry for entry in entries}
    odds = judge(reading, engine.model)
    proposed = set()
    for position in np.argsort(-odds, kind="stable"):
        candidate = reading.candidates[position]
        key = _folded(candidate.row.id, candidate.value)
        if key not in proposed and (key in charted or odds[position] > _LOWEST_ODDS / 2):
            proposed.add(key)
            vector = reading.vectors[candidate.statement]
            yield key.row, _Case(candidate.target, vector, max(odds[position], _LOWEST_ODDS), key in charted)

    overlooked = [Label(entry.row, str(entry.value)) for key, entry in charted.items() if key not in proposed]
    if not overlooked or not reading.statements:
        return
    heard = [Heard(statement) for statement in reading.statements]
    scores = engine.scores(heard, reading.vectors)
    for label in overlooked:
        target = target_of(label, index)
        if target is not None and (row := engine.deck.row_of(target)).value_type != "STRING":
            at = place(label, row, heard, scores[:, target])
            if at is not None:
                yield row.id, _Case(target, reading.vectors[at], _LOWEST_ODDS, True)


def _calibration(cases: list[_Case]) -> Floats:
    """A slope and a shift for all rows: how much of what the model hears this hospital charts at all."""
    heard = [case for case in cases if case.odds > _LOWEST_ODDS / 2]
    inputs = np.array([(case.odds, 1) for case in heard]).reshape(-1, 2)
    charted = np.array([case.charted for case in heard])
    unchanged = line = np.array([1.0, 0.0])
    for _ in range(30):
        chance = probability(inputs @ line)
        curvature = inputs.T @ (inputs * np.maximum(chance * (1 - chance), 0.05)[:, None]) + np.diag(_CALIBRATION_PRIOR)
        line = line + np.linalg.solve(
            curvature, inputs.T @ (charted - chance) - _CALIBRATION_PRIOR * (line - unchanged)
        )
    return line.astype(np.float32)


def _weights(cases: list[_Case]) -> Floats:
    """Damped Newton steps to the mode of the posterior. The correction at a case is then `kernel @ weights`."""
    targets, vectors, odds, charted = map(np.array, zip(*cases, strict=True))
    kernel = _kernel(targets, vectors, targets, vectors)
    weights = np.zeros(len(cases))
    for _ in range(40):
        chance = probability(odds + kernel @ weights)
        curvature = np.maximum(chance * (1 - chance), 0.1)
        step = np.linalg.solve(np.eye(len(cases)) + curvature[:, None] * kernel, charted - chance - weights)
        weights += 0.7 * step
        if np.abs(step).max() < 1e-3:
            break
    return weights.astype(np.float32)
