"""A draft with what an export needs beside it: the rows it was made on, its signature, and what it amends."""

import re
import uuid
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property

from clinscribe.errors import InputError
from clinscribe.flowsheet.result import Observation
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.runtime.extractor import Draft

_NAMESPACE = uuid.UUID("6f0c1b0e-52a7-4d0b-9a55-0c7c3a1e8d44")
# A nurse may round the time up: "at ten", said at five to.
_ROUNDING = timedelta(minutes=30)


@dataclass(frozen=True)
class Signature:
    """`practitioner` is the signer's id in the EHR, as Practitioner/ID."""

    name: str
    at: datetime
    practitioner: str | None = None


@dataclass(frozen=True)
class Filing:
    """`flowsheet` is the one that a chart was made on. `earlier` are the signed versions that this one amends.

    Filings of one `series` name their values alike, so that a later one replaces an earlier one in the EHR.
    """

    draft: Draft
    flowsheet: Flowsheet | None = None
    signature: Signature | None = None
    earlier: tuple[Filing, ...] = ()
    series: str | None = None

    @cached_property
    def at(self) -> datetime:
        """When it was spoken, or else now. A time with no zone is this machine's."""
        at = self.draft.at or datetime.now()
        try:
            return (at if at.tzinfo else at.astimezone()).replace(microsecond=0)
        except ValueError, OverflowError:
            raise InputError("`at` is not a usable time. Write it like 2027-01-31T14:30.") from None

    @cached_property
    def patient(self) -> str:
        if self.draft.error:
            raise InputError(self.draft.error)
        if not self.draft.patient:
            raise InputError("It has no patient to be filed under. Give --patient, or `patient` on its JSON line.")
        return reference("Patient", self.draft.patient)

    @cached_property
    def encounter(self) -> str | None:
        return self.draft.encounter and reference("Encounter", self.draft.encounter)

    @cached_property
    def _namespace(self) -> uuid.UUID:
        spoken = (self.patient, self.encounter, self.at.timestamp(), [turn.text for turn in self.draft.turns])
        return uuid.uuid5(_NAMESPACE, self.series or ascii(spoken))

    def id_of(self, *key: object) -> str:
        """The same for the same speech, patient and time, so that sending twice files once."""
        return str(uuid.uuid5(self._namespace, ascii(key)))

    def row_of(self, observation: Observation) -> Row:
        if not self.flowsheet or observation.id not in self.flowsheet:
            raise InputError(f"Row {observation.id} is not known. Give the flowsheet that the chart was made on.")
        return self.flowsheet[observation.id]

    def time_of(self, observation: Observation) -> datetime:
        """A spoken time is the last time that the ward's clock showed it."""
        if not observation.time:
            return self.at
        now = self.at if self.at.utcoffset() else self.at.astimezone()  # UTC does not tell what that clock shows
        latest = now + _ROUNDING
        spoken = datetime.combine(latest.date(), time.fromisoformat(observation.time), now.tzinfo)
        spoken -= timedelta(days=spoken > latest)
        # If the ward is in this machine's zone, that knows whether the clocks changed in between.
        return spoken.replace(tzinfo=None).astimezone() if now.utcoffset() == now.astimezone().utcoffset() else spoken


def reference(kind: str, given: str) -> str:
    """As Patient/ID, from that or the bare id."""
    id = re.sub(f"^{kind}/", "", given.strip(), flags=re.IGNORECASE)
    if not re.fullmatch(r"[A-Za-z0-9.-]{1,64}", id) or not id.strip("."):
        raise InputError(f"The {kind.lower()} is not an id. Write it like {kind}/123, in letters, digits, - and .")
    return f"{kind}/{id}"


def numbered[K: Hashable, T](keyed: Iterable[tuple[K, T]]) -> Iterator[tuple[tuple[K, int], T]]:
    """Tells apart those that share a key."""
    seen = Counter[K]()
    for key, item in keyed:
        seen[key] += 1
        yield (key, seen[key]), item
