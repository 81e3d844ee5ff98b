"""A draft under review: each proposed value with the clinician's decision on it."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from clinscribe.entities.result import Entity, TaggedTranscript
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.orders.result import Order, OrderSheet
from clinscribe.reading.jsonl import transcript_of
from clinscribe.record.result import Note, Statement
from clinscribe.runtime.extractor import Draft
from clinscribe.service.corrections import whole
from clinscribe.transcript import Engine, SetAside, Transcript, plain

Task = Literal["flowsheet", "orders", "record", "entities"]
Decision = Literal["pending", "accepted", "rejected"]
Finding = Observation | Order | Statement | Entity

# Below this, a value is not accepted in advance.
SURE = 0.85


class Kind(NamedTuple):
    draft: type[Draft]
    finding: type[Finding]
    listed_as: str
    extras: tuple[str, ...] = ()


KINDS: dict[Task, Kind] = {
    "flowsheet": Kind(Chart, Observation, "observations"),
    "orders": Kind(OrderSheet, Order, "orders"),
    "record": Kind(Note, Statement, "statements", ("fields", "unfilled")),
    "entities": Kind(TaggedTranscript, Entity, "entities", ("language",)),
}


@dataclass(frozen=True)
class Item:
    """`set_aside` is the position of the thing set aside that it was added from."""

    finding: Finding
    decision: Decision
    origin: Literal["proposed", "edited", "added"] = "proposed"
    set_aside: int | None = None

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "finding": plain(self.finding)}


@dataclass(frozen=True)
class Review:
    """`base` is the draft less its findings. An item's key is its position, so none is ever removed."""

    task: Task
    base: Draft
    items: tuple[Item, ...]

    @classmethod
    def of(cls, task: Task, draft: Draft) -> Review:
        found: tuple[Finding, ...] = getattr(draft, KINDS[task].listed_as)
        items = (
            Item(each, "accepted" if (each.confidence or 0) >= SURE and not each.flags else "pending") for each in found
        )
        return cls(task, _with(draft, task, ()), tuple(items))

    @property
    def pending(self) -> int:
        return sum(item.decision == "pending" for item in self.items)

    @property
    def transcript(self) -> Transcript:
        return Transcript(self.base.turns, self.base.id, self.base.patient, self.base.encounter, self.base.at)

    def standing(self) -> Draft:
        """Without what was rejected. What was added from the things set aside is no longer among them."""
        kept = [item for item in self.items if item.decision != "rejected"]
        findings = [item.finding for item in kept]
        if self.task == "entities":
            order = {turn.number: at for at, turn in enumerate(self.base.turns)}
            findings.sort(key=lambda each: (order[each.evidence[0].turn], each.evidence[0].start))
        taken = {item.set_aside for item in kept}
        aside = tuple(each for at, each in enumerate(self.base.set_aside) if at not in taken)
        return replace(_with(self.base, self.task, tuple(findings)), set_aside=aside)

    def to_dict(self) -> dict[str, Any]:
        """As it is stored."""
        return {
            **self.transcript.to_dict(),
            **{name: getattr(self.base, name) for name in KINDS[self.task].extras},
            "engine": plain(self.base.engine),
            "roles": self.base.inferred_roles,
            "set_aside": [*map(plain, self.base.set_aside)],
            "items": [item.to_dict() for item in self.items],
        }

    @classmethod
    def from_dict(cls, task: Task, stored: dict[str, Any]) -> Review:
        kind, said = KINDS[task], transcript_of({"transcript": stored["transcript"]}, stored["id"])
        extras: dict[str, Any] = {n: tuple(v) if isinstance(v := stored[n], list) else v for n in kind.extras}
        base = kind.draft(
            said.id,
            Engine(**stored["engine"]),
            set_aside=tuple(_parsed(SetAside, each) for each in stored["set_aside"]),
            patient=stored["patient"],
            encounter=stored.get("encounter"),
            at=datetime.fromisoformat(stored["at"]),
            turns=tuple(replace(turn, role=stored["roles"].get(turn.speaker)) for turn in said.turns),
            **extras,
        )
        return cls(task, base, tuple(Item(**{**i, "finding": _finding(kind, i["finding"])}) for i in stored["items"]))


def _finding(kind: Kind, fields: object) -> Finding:
    found: Finding = _parsed(kind.finding, fields)
    if isinstance(found, Order):
        return replace(found, details={key: whole(value) for key, value in found.details.items()})
    return found


def _parsed[T](kind: type[T], fields: object) -> T:
    return _adapter(kind).validate_python(fields)  # type: ignore[arg-type]


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _with(draft: Draft, task: Task, findings: tuple[Finding, ...]) -> Draft:
    listed: dict[str, Any] = {KINDS[task].listed_as: findings}
    return replace(draft, **listed)
