"""What the record task returns."""

from dataclasses import dataclass
from typing import Any

from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence, plain


@dataclass(frozen=True)
class Statement:
    """`confidence` estimates that it is true, readable and in its field. Age and gender have none."""

    field: str
    text: str
    confidence: float | None
    evidence: tuple[Evidence, ...]
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Note(Draft):
    """`fields` are the template's. The model cannot fill those in `unfilled`, whatever was said."""

    fields: tuple[str, ...] = ()
    statements: tuple[Statement, ...] = ()
    unfilled: tuple[str, ...] = ()

    def statements_in(self, field: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.field == field]

    @property
    def record(self) -> dict[str, str]:
        """Each field's text. It is empty if the field was not discussed."""
        return {f: " ".join(each.text for each in self.statements_in(f)).replace("。 ", "。") for f in self.fields}

    @property
    def evidence(self) -> dict[str, list[Evidence]]:
        return {f: [*dict.fromkeys(e for each in self.statements_in(f) for e in each.evidence)] for f in self.fields}

    def _findings(self) -> dict[str, Any]:
        return {
            "record": self.record,
            "evidence": {field: [*map(plain, quotes)] for field, quotes in self.evidence.items()},
            "statements": [*map(plain, self.statements)],
            "unfilled": list(self.unfilled),
        }
