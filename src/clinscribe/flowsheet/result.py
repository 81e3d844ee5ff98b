"""What the flowsheet task returns."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from clinscribe.flowsheet.sheet import ValueType
from clinscribe.transcript import Engine, Evidence, SetAside

Value = int | float | str | list[str]


@dataclass(frozen=True)
class Observation:
    """`time` is the clock time that was spoken for it, as HH:MM. `flags` ask for a second look."""

    id: str
    name: str
    value_type: ValueType
    value: Value
    unit: str | None
    time: str | None
    confidence: float
    flags: tuple[str, ...]
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Chart:
    """A draft for a clinician to sign. If the input failed, it has an `error` and nothing else."""

    id: str
    engine: Engine
    observations: tuple[Observation, ...] = ()
    set_aside: tuple[SetAside, ...] = ()
    error: str | None = None
    patient: str | None = None
    encounter: str | None = None
    at: datetime | None = None

    def values(self, row_id: str) -> list[Value]:
        """Everything charted in a row, in the order spoken."""
        return [observation.value for observation in self.observations if observation.id == row_id]

    def to_dict(self) -> dict[str, Any]:
        """One line of `--format jsonl`."""
        filing = {"patient": self.patient, "encounter": self.encounter, "at": self.at and self.at.isoformat()}
        outcome = {"error": self.error} if self.error else {"observations": [*map(asdict, self.observations)]}
        return {
            "id": self.id,
            **{key: value for key, value in filing.items() if value},
            **outcome,
            "set_aside": [*map(asdict, self.set_aside)],
            "engine": asdict(self.engine),
        }
