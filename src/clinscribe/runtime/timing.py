"""Gives a draft's evidence its place in the recording, and flags the numbers that the recogniser doubted."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from clinscribe.language.words import split_words
from clinscribe.transcript import Evidence, Turn

UNSURE = 0.6


def timed[D](draft: D, turns: Mapping[int, Turn]) -> D:
    """Serves every task: a finding is whatever a draft lists that has evidence."""
    whole: Any = draft
    lists = {field.name: getattr(draft, field.name) for field in fields(whole)}
    findings = {name: found for name, found in lists.items() if isinstance(found, tuple) and found}
    return replace(
        whole,
        **{
            name: tuple(_timed(finding, turns) for finding in found)
            for name, found in findings.items()
            if hasattr(found[0], "evidence")
        },
    )


def _timed(finding: Any, turns: Mapping[int, Turn]) -> Any:
    evidence = tuple(replace(e, seconds=turns[e.turn].seconds_of(e.start, e.end)) for e in finding.evidence)
    changes: dict[str, Any] = (
        {"seconds": evidence[0].seconds} if hasattr(finding, "seconds") else {"evidence": evidence}
    )
    if hasattr(finding, "flags") and any(_has_unsure_number(each, turns[each.turn]) for each in evidence):
        changes["flags"] = (*finding.flags, "unsure_number")
    return replace(finding, **changes)


def _has_unsure_number(evidence: Evidence, turn: Turn) -> bool:
    timings = turn.timings_of(evidence.start, evidence.end)
    doubted = (turn.text[t.start : t.end] for t in timings if t.confidence is not None and t.confidence < UNSURE)
    return any(word.number is not None or word.text[0].isdigit() for text in doubted for word in split_words(text))
