"""What the flowsheet task returns."""

from dataclasses import dataclass
from typing import Any

from clinscribe.flowsheet.row import ValueType
from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence, plain

Value = int | float | str | list[str]


@dataclass(frozen=True)
class Observation:
    """`time` is the clock time that was spoken for it, as HH:MM. `flags` ask for a second look.

    An LLM gives no `confidence`.
    """

    id: str
    name: str
    value_type: ValueType
    value: Value
    unit: str | None
    time: str | None
    confidence: float | None
    flags: tuple[str, ...]
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Chart(Draft):
    observations: tuple[Observation, ...] = ()

    def values(self, row_id: str) -> list[Value]:
        """Everything charted in a row, in the order spoken."""
        return [observation.value for observation in self.observations if observation.id == row_id]

    def _findings(self) -> dict[str, Any]:
        return {"observations": [*map(plain, self.observations)]}
