"""Drafts and their audit trail. A change and the event that records it are one transaction."""

import json
import sqlite3
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import zip_longest
from typing import Any, Literal

from clinscribe.export.filing import Filing, Signature
from clinscribe.service.database import Database
from clinscribe.service.editing import Changes, edited
from clinscribe.service.flowsheets import Flowsheets
from clinscribe.service.refusals import Conflict, NotFound
from clinscribe.service.review import Review, Task
from clinscribe.service.users import User
from clinscribe.transcript import filing_of

Status = Literal["draft", "signed", "amended"]

_LISTED = """
    SELECT d.position, d.id, d.series, d.task, d.patient, d.version, d.pending, d.created_at, d.created_by, d.signed_at,
        d.signed_by, d.amends, later.id AS amendment, flowsheets.name AS flowsheet,
        iif(d.signed_at IS NULL, 'draft', iif(later.signed_at IS NULL, 'signed', 'amended')) AS status,
        (SELECT action FROM events WHERE draft = d.id AND action IN ('sending', 'sent', 'not_sent')
            ORDER BY position DESC LIMIT 1) AS delivery {}
    FROM drafts d LEFT JOIN drafts later ON later.amends = d.id LEFT JOIN flowsheets ON flowsheets.id = d.flowsheet
"""
_WHOLE = _LISTED.format(", d.flowsheet AS flowsheet_id, d.practitioner, d.content")


@dataclass(frozen=True)
class Stored:
    """`summary` is what a list of drafts shows."""

    summary: dict[str, Any]
    content: dict[str, Any]
    flowsheet_id: int | None
    signature: Signature | None

    @property
    def id(self) -> str:
        return self.summary["id"]

    @cached_property
    def review(self) -> Review:
        """Slow for a long visit, and many requests have no use for it."""
        return Review.from_dict(self.summary["task"], self.content)


class Store:
    def __init__(self, database: Database, flowsheets: Flowsheets) -> None:
        self._database, self._run, self._flowsheets = database, database.run, flowsheets

    def create(self, review: Review, user: User, flowsheet_id: int | None, sound: bytes | None, source: object) -> str:
        id = str(uuid.uuid4())
        with self._database.transaction():
            self._insert(id, id, None, review, user, flowsheet_id)
            if sound:
                self._run("INSERT INTO recordings VALUES (?, ?)", id, sound)
            self._record(id, user, "created", {**review.to_dict(), "id": id, "source": source})
        return id

    def get(self, id: str) -> Stored:
        found = self._run(f"{_WHOLE} WHERE d.id = ?", id)
        if not found:
            raise NotFound("There is no draft with this id.")
        return _stored(found[0])

    def listed(self, limit: int, before: int | None, **wanted: str | None) -> list[dict[str, Any]]:
        """The newest first."""
        filters = {f"{name} = ?": value for name, value in wanted.items()} | {"position < ?": before}
        given = {test: value for test, value in filters.items() if value is not None}
        query = f"SELECT * FROM ({_LISTED.format('')}) WHERE {' AND '.join(given) or 1} ORDER BY position DESC LIMIT ?"
        return [*map(dict, self._run(query, *given.values(), limit))]

    def edit(self, id: str, changes: Changes, user: User) -> None:
        with self._database.transaction():
            stored = self._open(id, changes.version)
            before, after = stored.review, edited(stored.review, changes, self._flowsheets.of(stored.flowsheet_id))
            if stored.summary["amends"] and after.base.patient != before.base.patient:
                raise Conflict("An amendment keeps its patient. Reject every value in it, and make a new draft.")
            if stored.summary["amends"] and after.task == "orders" and after.base != before.base:
                raise Conflict("Refiling signed orders would start them again in the EHR. Correct the visit there.")
            self._run(
                "UPDATE drafts SET version = version + 1, patient = ?, pending = ?, content = ? WHERE id = ?",
                after.base.patient,
                after.pending,
                json.dumps(after.to_dict()),
                id,
            )
            items = [
                {"key": key, "before": old and old.to_dict(), "after": new and new.to_dict()}
                for key, (old, new) in enumerate(zip_longest(before.items, after.items))
                if old != new
            ]
            filing = {"before": filing_of(before.base), "after": filing_of(after.base)}
            self._record(
                id, user, "edited", {"items": items, **({"filing": filing} if before.base != after.base else {})}
            )

    def sign(self, id: str, version: int, user: User) -> None:
        with self._database.transaction():
            stored = self._open(id, version)
            if pending := stored.summary["pending"]:
                raise Conflict(f"Values that still need a decision: {pending}. Accept, edit or reject each.")
            self._run(
                "UPDATE drafts SET version = version + 1, signed_at = ?, signed_by = ?, practitioner = ? WHERE id = ?",
                _now(),
                user.name,
                user.practitioner,
                id,
            )
            self._record(id, user, "signed", {"items": stored.content["items"]})

    def amend(self, id: str, reason: str, user: User) -> str:
        new = str(uuid.uuid4())
        with self._database.transaction():
            stored = self.get(id)
            if not stored.signature:
                raise Conflict("This draft is not signed, so it can simply be edited.")
            if stored.summary["amendment"]:
                raise Conflict(f"It already has an amendment, {stored.summary['amendment']}. Work on that.")
            self._insert(new, stored.summary["series"], id, stored.review, user, stored.flowsheet_id)
            self._record(id, user, "amendment_opened", {"amendment": new, "reason": reason})
            self._record(new, user, "created", {"amends": id, "reason": reason})
        return new

    def delete(self, id: str, version: int | None, user: User) -> None:
        with self._database.transaction():
            self._open(id, version)
            self._run("DELETE FROM drafts WHERE id = ?", id)
            self._run("DELETE FROM recordings WHERE series = ?", id)
            self._run("DELETE FROM details WHERE event IN (SELECT position FROM events WHERE draft = ?)", id)
            self._record(id, user, "deleted")
        self._database.forget()

    def note(self, id: str, user: User, action: str, details: object) -> None:
        """An event that changes no draft."""
        with self._database.transaction():
            self._record(id, user, action, details)

    def _record(self, id: str, user: User, action: str, details: object = None) -> None:
        insert = "INSERT INTO events (draft, at, user, action) VALUES (?, ?, ?, ?) RETURNING position"
        [[position]] = self._run(insert, id, _now(), user.name, action)
        if details is not None:
            self._run("INSERT INTO details VALUES (?, ?)", position, json.dumps(details))

    def trail(self, id: str) -> list[dict[str, Any]]:
        query = "SELECT at, user, action, content FROM events LEFT JOIN details ON event = position WHERE draft = ?"
        if not (events := self._run(f"{query} ORDER BY position", id)):
            raise NotFound("There is no draft with this id.")
        return [
            {"at": at, "user": user, "action": action, "details": json.loads(content or "null")}
            for at, user, action, content in events
        ]

    def was_exported(self, stored: Stored) -> bool:
        return bool(self._run("SELECT 1 FROM events WHERE draft = ? AND action = 'exported'", stored.id))

    def recording(self, stored: Stored) -> bytes:
        found = self._run("SELECT sound FROM recordings WHERE series = ?", stored.summary["series"])
        if not found:
            raise NotFound("This draft was not made from a recording.")
        return found[0][0]

    def has_recording(self, stored: Stored) -> bool:
        return bool(self._run("SELECT 1 FROM recordings WHERE series = ?", stored.summary["series"]))

    def earlier(self, stored: Stored) -> list[Stored]:
        """The signed versions that it amends, oldest first."""
        query = f"{_WHOLE} WHERE d.series = ? AND d.position < ? ORDER BY d.position"
        return [*map(_stored, self._run(query, stored.summary["series"], stored.summary["position"]))]

    def filing(self, stored: Stored, earlier: list[Stored]) -> Filing:
        flowsheet, versions = self._flowsheets.of(stored.flowsheet_id), tuple(self.filing(each, []) for each in earlier)
        return Filing(stored.review.standing(), flowsheet, stored.signature, versions, stored.summary["series"])

    def signed(self, task: Task, flowsheet: str | None, limit: int = -1) -> list[str]:
        """The ids of the latest signed versions, oldest first."""
        query = f"SELECT id FROM ({_LISTED.format('')}) WHERE task = ? AND flowsheet IS ? AND status = 'signed'"
        return [id for [id] in self._run(f"{query} ORDER BY position DESC LIMIT ?", task, flowsheet, limit)][::-1]

    def _open(self, id: str, version: int | None) -> Stored:
        stored = self.get(id)
        if stored.signature:
            raise Conflict(f"It was signed by {stored.signature.name}, and is fixed. A change needs an amendment.")
        if version not in (None, stored.summary["version"]):
            raise Conflict("Someone has changed this draft since you loaded it. Look at it again.")
        return stored

    def _insert(self, id: str, series: str, amends: str | None, review: Review, user: User, sheet: int | None) -> None:
        content = json.dumps(replace(review, base=replace(review.base, id=id)).to_dict())
        self._run(
            "INSERT INTO drafts (id, series, amends, task, flowsheet, patient, version, created_at, created_by,"
            " pending, content) VALUES (?, ?, ?, ?, ?, ?, 1, ?, ?, ?, ?)",
            *(id, series, amends, review.task, sheet, review.base.patient, _now(), user.name, review.pending, content),
        )


def _stored(row: sqlite3.Row) -> Stored:
    summary = dict(row)
    content, flowsheet_id, practitioner = map(summary.pop, ("content", "flowsheet_id", "practitioner"))
    signed_at = row["signed_at"] and datetime.fromisoformat(row["signed_at"])
    signature = Signature(row["signed_by"], signed_at, practitioner) if signed_at else None
    return Stored(summary, json.loads(content), flowsheet_id, signature)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
