"""The right answers for a training step, laid out as the network's outputs are."""

from collections.abc import Sequence

import numpy as np

from clinscribe.flowsheet.local.pairs import IMPLIED, OUTPUT_COUNT, Pair
from clinscribe.flowsheet.local.targets import Label, amounts_for, words_for
from clinscribe.flowsheet.row import ValueType
from clinscribe.runtime.pieces import Floats

_TEXT_WORD_WEIGHT = 0.4


def answer(pair: Pair, charted: Sequence[Label], elsewhere: Sequence[Label]) -> tuple[Floats, Floats]:
    """The truth and the weight of each output. A value that was charted `elsewhere` may be said here too."""
    row, heard, name = pair.card.row, pair.heard, pair.name_position
    values = [label.value or "" for label in charted if label.key == row.id]
    unsure = [label.value or "" for label in elsewhere if label.key == row.id and label.value not in values]
    truth = np.zeros((len(pair), OUTPUT_COUNT), dtype=np.float32)
    weight = np.zeros_like(truth)
    if row.value_type.is_select:
        truth[name, 0] = any(value in pair.card.options for value in values)
        for at, option in enumerate(pair.card.options, pair.first_option_position):
            truth[at, 0], weight[at, 0] = option in values, option not in unsure
    elif row.value_type == ValueType.NUMERIC:
        truth[name, 0] = bool(values)
        weight[name, 1:] = weight[[heard.position(amount) for amount in heard.statement.amounts], 0] = 1
        for value in (*values, *unsure):
            said = [heard.position(amount) for amount in amounts_for(row, heard.statement, value)]
            if value in unsure:
                weight[said, 0] = 0
            elif said:
                truth[said, 0] = 1
            elif float(value) in IMPLIED:
                truth[name, 1 + IMPLIED.index(float(value))] = 1
            else:
                weight[:] = 0
    else:
        truth[name, 0] = bool(values)
        for likeness, words in (words_for(heard.statement, value) for value in values):
            if likeness > 0.5:
                weight[heard.inside, 0] = _TEXT_WORD_WEIGHT
                truth[words.start - heard.first : words.stop - heard.first, 0] = 1
    if values or not unsure:
        weight[name, 0] = 1 if row.value_type == ValueType.STRING else 0.5
    return truth, weight
