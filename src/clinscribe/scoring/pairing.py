"""Puts each gold record beside its prediction."""

from collections.abc import Iterable
from typing import Protocol

from clinscribe.errors import InputError


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


def paired_by_id[T: _Identified](gold: Iterable[T], predicted: Iterable[T], noun: str) -> list[tuple[T, T | None]]:
    """`noun` is what messages call a record."""
    truths, guesses = _by_id(gold, f"gold {noun}s"), _by_id(predicted, f"predicted {noun}s")
    if not truths:
        raise InputError(f"There are no gold {noun}s. Give at least one.")
    if unknown := guesses.keys() - truths.keys():
        raise InputError(f"The prediction {min(unknown)} has no gold {noun}. Check that the two files belong together.")
    return [(truth, guesses.get(id)) for id, truth in truths.items()]


def _by_id[T: _Identified](records: Iterable[T], which: str) -> dict[str, T]:
    result: dict[str, T] = {}
    for record in records:
        if result.setdefault(record.id, record) is not record:
            raise InputError(f"Two {which} have the id {record.id}. Give each its own.")
    return result
