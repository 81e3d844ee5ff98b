"""The rows that an LLM is shown for one segment of a dictation."""

from collections.abc import Collection

import numpy as np

from clinscribe.flowsheet.local import retrieval
from clinscribe.flowsheet.local.engine import LocalEngine, Reading
from clinscribe.flowsheet.local.pairs import Heard
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.unit_rows import find_unit_rows
from clinscribe.runtime.odds import softmax
from clinscribe.runtime.pieces import Floats

MOST_ROWS = 40

_SPREAD = 2.0  # a statement may fill several rows, so its runners-up keep a share
_IN_AN_EXAMPLE = 0.02


class Shortlist:
    def __init__(self, flowsheet: Flowsheet, engine: LocalEngine) -> None:
        self._engine, self._unit_rows = engine, find_unit_rows(flowsheet)

    def scores(self, reading: Reading, statements: range) -> Floats:
        """Shape (statements, targets)."""
        heard = [Heard(reading.statements[index]) for index in statements]
        return self._engine.scores(heard, reading.vectors[statements.start : statements.stop])

    def rows(self, scores: Floats, in_examples: Collection[str] = ()) -> list[Row]:
        """The likeliest first. Each statement has an equal say, and a unit's row follows the row that it serves."""
        cards = self._engine.deck.cards
        shares = softmax(retrieval.card_scores(self._engine.deck, scores) / _SPREAD).sum(0)
        if in_examples:
            shares += [_IN_AN_EXAMPLE * (card.row.id in in_examples) for card in cards]
        chosen: dict[str, Row] = {}
        for card in np.argsort(-shares, kind="stable"):
            row = cards[card].row
            chosen |= {each.id: each for each in (row, self._unit_rows.get(row.id)) if each}
            if len(chosen) >= MOST_ROWS:
                break
        return list(chosen.values())[:MOST_ROWS]
