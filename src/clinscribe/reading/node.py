"""A part of a JSON document that knows its place, so that a message can say where the damage is."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from clinscribe.errors import InputError


class Node:
    """Keys match in any letter case. A missing one gives an empty node."""

    def __init__(self, value: Any, place: str = "") -> None:
        self.value, self.place = value, place

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key.lower() in self._fields

    def __getitem__(self, key: str) -> Node:
        return Node(self._fields.get(key.lower()), f"{self.place}.{key}".lstrip("."))

    def __iter__(self) -> Iterator[Node]:
        if not isinstance(self.value, list | None):
            raise self.error("is not a list")
        return (Node(item, f"{self.place}[{at}]") for at, item in enumerate(self.value or ()))

    @cached_property
    def _fields(self) -> dict[str, Any]:
        if not isinstance(self.value, dict | None):
            raise self.error("is not an object")
        return {key.strip().lower(): value for key, value in (self.value or {}).items()}

    def any_of(self, *keys: str) -> Node:
        """The first that has a value, or else the first that is there."""
        present = [self[key] for key in keys if key in self]
        return next(filter(None, present), present[0] if present else self[keys[0]])

    def first(self) -> Node:
        return next(iter(self), Node(None, f"{self.place}[0]"))

    def text(self) -> str | None:
        if isinstance(self.value, list | dict):
            raise self.error("is not text")
        return str(self.value).strip() if self else None

    def required_text(self) -> str:
        if self.value is None:
            raise self.error("is missing")
        return self.text() or ""

    def number(self) -> float | None:
        try:
            if not self:
                return None
            if math.isfinite(number := float(self.value)):
                return number
        except TypeError, ValueError, OverflowError:
            pass
        raise self.error("is not a number")

    def error(self, problem: str) -> InputError:
        return InputError(f"`{self.place or 'The document'}` {problem}. Export the file again.")
