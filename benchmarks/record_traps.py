"""Safety traps: the statements that a short consultation must give, and those that it must not."""

import re
from pathlib import Path

from traps import Outcome, outcomes

from clinscribe import RecordExtractor, Statement

_NEGATION = re.compile(r"\b(no|not|cannot|denies|never|without|negative)\b|n't")


def run_traps(extractor: RecordExtractor, path: Path) -> list[Outcome]:
    return outcomes(extractor, path, lambda entry, note: [any(_meets(each, entry) for each in note.statements)])


def _meets(statement: Statement, entry: dict) -> bool:
    text = statement.text.lower()
    is_denial = bool(_NEGATION.search(text))
    return (
        statement.field in entry.get("fields", [statement.field])
        and all(re.search(pattern, text) for pattern in entry["words"])
        and not any(re.search(pattern, text) for pattern in entry.get("without", []))
        and entry.get("denied", is_denial) == is_denial
    )
