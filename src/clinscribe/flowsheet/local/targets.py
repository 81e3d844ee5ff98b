"""Ties a value that is already known, as from a signed chart, to its target and to the words that said it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clinscribe.flowsheet.local.cards import Deck, phrase
from clinscribe.flowsheet.local.pairs import Heard
from clinscribe.flowsheet.local.statements import Statement
from clinscribe.flowsheet.local.values import number_for
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.language.amounts import Amount
from clinscribe.language.numbers import in_digits
from clinscribe.runtime.pieces import Floats


class Label(NamedTuple):
    key: str
    value: str | None


def target_index(deck: Deck) -> dict[tuple[str, str | None], int]:
    return {
        (card.row.id, option): target
        for card in deck.cards
        for target, option in enumerate(card.options or (None,), card.first_target)
    }


def target_of(label: Label, index: dict[tuple[str, str | None], int]) -> int | None:
    return index.get((label.key, label.value), index.get((label.key, None)))


def amounts_for(row: Row, statement: Statement, value: str) -> list[Amount]:
    """The amounts that say this value. A label converted by its writer may be a little off."""
    try:
        wanted = float(value)
    except ValueError:
        return []
    exact, close = [], []
    for amount in statement.amounts:
        number = number_for(row, amount, statement)
        if wanted in (amount.value, number and number.value):
            exact.append(amount)
        elif number and "converted" in number.flags and abs(number.value - wanted) <= 0.03 * abs(wanted):
            close.append(amount)
    return exact or close


def words_for(statement: Statement, value: str) -> tuple[float, range]:
    """The run of words most like a text value, and its F1 against it."""
    wanted = Counter(word for word in phrase(value).words if word.isalnum() or word[0].isdigit())
    said = [word.text for word in statement.words]
    for amount in statement.amounts:
        if in_digits(amount.value) in wanted:
            said[amount.head - statement.start] = in_digits(amount.value)
    hits = [index for index, word in enumerate(said) if word in wanted]
    best = (0.0, range(0))
    for start in hits:
        for last in (hit for hit in hits if hit >= start):
            shared = (Counter(said[start : last + 1]) & wanted).total()
            f1 = 2 * shared / (wanted.total() + (last + 1 - start + shared) / 2)
            if f1 > best[0]:
                best = (f1, range(statement.start + start, statement.start + last + 1))
    return best


def place(label: Label, row: Row, heard: Sequence[Heard], scores: Floats) -> int | None:
    """Which statement a signed chart's value most likely came from."""
    value = label.value or ""
    if row.value_type == ValueType.NUMERIC:
        scores = np.where([bool(amounts_for(row, each.statement, value)) for each in heard], scores, -np.inf)
    elif row.value_type == ValueType.STRING:
        likeness = np.array([words_for(each.statement, value)[0] for each in heard])
        scores = np.where(likeness > 0.3, scores + 12 * likeness, -np.inf).astype(np.float32)
    return int(scores.argmax()) if np.isfinite(scores.max()) else None
