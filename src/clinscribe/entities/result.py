"""What `entities` returns."""

from dataclasses import dataclass
from typing import Any, Literal

from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence, Seconds, Turn, plain

Assertion = Literal["present", "absent", "possible", "past", "other_person"]
ASSERTIONS: tuple[Assertion, ...] = ("present", "absent", "possible", "past", "other_person")


@dataclass(frozen=True)
class Entity:
    """`text` is characters `start` to `end` of that turn. A model that learned no assertions gives None.

    An LLM gives no `confidence`.
    """

    type: str
    text: str
    turn: int
    start: int
    end: int
    assertion: Assertion | None = None
    confidence: float | None = 1.0
    seconds: Seconds | None = None
    flags: tuple[str, ...] = ()

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return (Evidence(self.turn, self.start, self.end, self.text, self.seconds),)


@dataclass(frozen=True)
class TaggedTranscript(Draft):
    """Entities are in spoken order and never overlap. `language` is that of most of the speech."""

    entities: tuple[Entity, ...] = ()
    language: str | None = None

    def by_turn(self) -> list[tuple[Turn, list[Entity]]]:
        found: dict[int, list[Entity]] = {turn.number: [] for turn in self.turns}
        for entity in self.entities:
            found[entity.turn].append(entity)
        return [(turn, found[turn.number]) for turn in self.turns]

    def _findings(self) -> dict[str, Any]:
        turns = [turn.to_dict() for turn in self.turns]
        return {"entities": [*map(plain, self.entities)], "language": self.language, "transcript": turns}
