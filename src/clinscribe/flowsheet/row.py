"""One row of a flowsheet."""

import math
import re
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from clinscribe.errors import InputError
from clinscribe.language.units import Unit, parse_unit

# Outside brackets, only a symbol counts: "Wound, left foot" is not in feet. "(L)" is more often a side than litres.
_UNIT_IN_NAME = re.compile(
    r"[(\[](?!\s*[lsh]\s*[)\]])([^()\[\]]+)[)\]]\s*$"
    r"|(?<![\d\s])[\s_]+(kg|lbs?|grams|cm|mm|mls?|cc|mmhg|kpa|mins|minutes|%|°[cf]|\w+/[\w/]+)\s*$",
    re.IGNORECASE,
)


class ValueType(StrEnum):
    NUMERIC = "NUMERIC"
    SINGLE_SELECT = "SINGLE_SELECT"
    MULTI_SELECT = "MULTI_SELECT"
    STRING = "STRING"

    @property
    def is_select(self) -> bool:
        return self in (ValueType.SINGLE_SELECT, ValueType.MULTI_SELECT)


@dataclass(frozen=True)
class Row:
    """`codes` are what is stored for the options, where that differs. `only_if` lists answers that other rows need."""

    id: str
    name: str
    value_type: ValueType
    options: tuple[str, ...] = ()
    unit: str | None = None
    group: str | None = None
    range: tuple[float, float] | None = None
    synonyms: tuple[str, ...] = ()
    loinc: str | None = None
    ucum: str | None = None
    codes: tuple[str, ...] = ()
    only_if: tuple[tuple[str, tuple[str, ...]], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "value_type", ValueType(self.value_type))
        if self.value_type.is_select and not self.options:
            raise InputError(f"Row {self.id} is {self.value_type} but has no options. List them.")

    @cached_property
    def written_unit(self) -> str | None:
        """The row's unit, which some hospitals give only in the name: "Weight (kg)"."""
        if self.unit or self.value_type.is_select:
            return self.unit
        match = _UNIT_IN_NAME.search(self.name[-60:])
        written = (match[1] or match[2]) if match else ""
        return written if parse_unit(written) else None

    @cached_property
    def measured_in(self) -> Unit | None:
        return parse_unit(self.written_unit or "") or parse_unit(self.ucum or "")

    def code_of(self, option: str) -> str:
        """What the hospital's system stores for an option."""
        return self.codes[self.options.index(option)] if self.codes and option in self.options else option

    def to_dict(self) -> dict[str, Any]:
        """As a JSON flowsheet gives it."""
        bounds = self.range and [bound if math.isfinite(bound) else None for bound in self.range]
        fields = {**asdict(self), "range": bounds, "only_if": dict(self.only_if)}
        names = {"options": "value_enum", "codes": "value_codes"}
        return {names.get(key, key): value for key, value in fields.items() if value}
