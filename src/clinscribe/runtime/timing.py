"""Gives a draft's evidence its place in the recording, and flags the numbers that the recogniser doubted."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from clinscribe.language.words import split_words
from clinscribe.transcript import Evidence, Timing, Turn

_UNSURE = 0.6
# A garbled word beside a number may be a part of it, as "hundred" is.
_GARBLED = 0.4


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
    for timing in turn.timings_of(evidence.start, evidence.end):
        is_doubted = _is_below(timing, _UNSURE) or any(
            _is_below(each, _GARBLED) for each in turn.timings_of(max(timing.start - 2, 0), timing.end + 2)
        )
        words = split_words(turn.text[timing.start : timing.end]) if is_doubted else ()
        if any(word.number is not None or word.text[0].isdigit() for word in words):
            return True
    return False


def _is_below(timing: Timing, confidence: float) -> bool:
    return timing.confidence is not None and timing.confidence < confidence
