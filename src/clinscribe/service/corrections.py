"""What a clinician may write in a value of each task."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, StringConstraints

from clinscribe.entities.result import Assertion, Entity
from clinscribe.errors import InputError
from clinscribe.flowsheet.local.values import is_plausible
from clinscribe.flowsheet.result import Observation
from clinscribe.flowsheet.row import ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.numbers import in_digits
from clinscribe.language.units import parse_unit
from clinscribe.orders.result import Details, Order
from clinscribe.record.result import Statement
from clinscribe.service.fields import Fields, Words
from clinscribe.transcript import Evidence

Number = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=-1e12, lt=1e12)]
Dose = Annotated[Number, Field(gt=0)]

_NAMES = {"medication": "drug", "lab": "test", "imaging": "modality"}
_DOSING = ("dose", "dose_max", "unit", "dosing", "frequency")


class ObservationFields(Fields):
    id: str
    value: Number | Words | list[str]
    unit: Words | None = None
    time: Annotated[str, StringConstraints(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")] | None = None

    def written(self, flowsheet: Flowsheet, evidence: tuple[Evidence, ...]) -> Observation:
        if self.id not in flowsheet:
            raise InputError("`id` is not a row of this draft's flowsheet.")
        row, value = flowsheet[self.id], self.value
        if row.value_type == ValueType.MULTI_SELECT:
            fits = isinstance(value, list) and bool(value) and set(value) <= set(row.options)
        elif row.value_type == ValueType.SINGLE_SELECT:
            value = next((option for option in row.options if option.strip() == value), value)
            fits = value in row.options
        else:
            fits = isinstance(value, float if row.value_type == ValueType.NUMERIC else str)
        if not fits:
            wanted = {"NUMERIC": "a number", "STRING": "text", "SINGLE_SELECT": "one of its options"}
            raise InputError(f"{row.name} takes {wanted.get(row.value_type, 'a list of its options')}.")
        if row.written_unit and self.unit not in (None, row.written_unit):
            raise InputError(f"{row.name} is charted in {row.written_unit}. Give the value in that unit.")
        unit = row.written_unit or (None if row.options else self.unit)
        flags = (
            ("implausible",)
            if isinstance(value, float) and not is_plausible(row, value, parse_unit(unit or ""))
            else ()
        )
        if isinstance(value, list):
            value = [option for option in row.options if option in value]
        return Observation(row.id, row.name, row.value_type, whole(value), unit, self.time, None, flags, evidence)


class DetailFields(Fields):
    """In the order that a prescription is written."""

    drug: Words | None = None
    test: Words | None = None
    modality: Words | None = None
    strength: Words | None = None
    form: Words | None = None
    dose: Dose | None = None
    dose_max: Dose | None = None
    unit: Words | None = None
    dosing: Words | None = None
    route: Words | None = None
    side: Literal["left", "right", "both"] | None = None
    site: Words | None = None
    frequency: Words | None = None
    as_needed: StrictBool | None = None
    duration: Words | None = None
    interval: Words | None = None
    timing: Words | None = None
    note: Words | None = None
    condition: Words | None = None


class OrderFields(Fields):
    order_type: Literal["medication", "lab", "imaging", "followup"]
    action: Literal["new", "change", "renew", "stop"] = "new"
    description: Words | None = None
    reason: Words | None = None
    details: DetailFields = DetailFields()

    def written(self, before: Order | None, evidence: tuple[Evidence, ...]) -> Order:
        """The description and the details must never disagree, so whichever was changed decides the other."""
        details: Details = {key: whole(value) for key, value in self.details if value}
        is_reworded = self.description != (before and before.description)
        is_restructured = not before or (before.order_type, before.action, before.details) != (
            self.order_type,
            self.action,
            details,
        )
        if is_reworded and self.description:
            if details and details != (before and before.details):
                raise InputError("Change the description or the details, not both. The other follows.")
            if (self.action == "stop") != bool(
                re.match(r"(stop|discontinue|hold|cancel|cease)\b", self.description, re.IGNORECASE)
            ):
                raise InputError('The description of a stop starts with "stop", or the like, and no other does.')
            details, description = {}, self.description
        else:
            description = self._described(details) if is_restructured or not before else before.description
        turns = tuple(dict.fromkeys(each.turn for each in evidence))
        return Order(
            self.order_type,
            self.action,
            description,
            self.reason,
            turns,
            details,
            None,
            self._flags(before, details),
            evidence,
        )

    def _flags(self, before: Order | None, details: Details) -> tuple[str, ...]:
        """An allergy is still one after its dose is changed, and a doubtful dose still is until it is changed."""
        is_given = self.order_type == "medication" and self.action != "stop"
        is_dosed_alike = before and all(before.details.get(key) == details.get(key) for key in _DOSING)
        flags = {
            "allergy": is_given and before and "allergy" in before.flags,
            "check_dosing": is_given and is_dosed_alike and before and "check_dosing" in before.flags,
            "dose_missing": is_given and details and details.keys().isdisjoint(("dose", "dosing")),
            "unit_missing": "dose" in details and "unit" not in details,
        }
        return tuple(flag for flag, is_raised in flags.items() if is_raised)

    def _described(self, details: Details) -> str:
        name = _NAMES.get(self.order_type)
        if details.keys() & _NAMES.values() != ({name} if name else set()):
            raise InputError(f"This type of order is named by {f'`{name}`' if name else 'nothing'} in its details.")
        low, high = self.details.dose, self.details.dose_max
        if (high and not (low and low < high)) or (low and "dosing" in details):
            raise InputError("Give one dose, a range from lower to higher, or `dosing` in words.")
        if self.action == "stop" and (low or "dosing" in details):
            raise InputError("A stop has no dose. Remove it, or make the order a change.")
        forms = {"dose_max": "to {}", "as_needed": "as needed", "duration": "for {}", "interval": "in {}"}
        parts = (
            forms.get(key, "{}").format(in_digits(value) if key.startswith("dose") else value)  # type: ignore[arg-type]
            for key, value in details.items()
        )
        return " ".join([*["stop"] * (self.action == "stop"), *["follow up"] * (not name), *parts])


class StatementFields(Fields):
    field: str
    text: Words

    def written(self, fields: tuple[str, ...], evidence: tuple[Evidence, ...]) -> Statement:
        if self.field not in fields:
            raise InputError("`field` is not in this draft's template.")
        return Statement(self.field, self.text, None, evidence)


class EntityFields(Fields):
    type: Words
    assertion: Assertion | None = None

    def written(self, evidence: tuple[Evidence, ...]) -> Entity:
        if len(evidence) != 1:
            raise InputError("An entity is one run of words in the transcript. Give it as its evidence.")
        [at] = evidence
        return Entity(self.type, at.quote, at.turn, at.start, at.end, self.assertion, None, at.seconds)


def editable(finding: Any, fields: type[Fields]) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in fields.model_fields}


def whole[T](value: T) -> T | int:
    """Pydantic makes 30 into 30.0, and a dose written so can be misread as 300."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
