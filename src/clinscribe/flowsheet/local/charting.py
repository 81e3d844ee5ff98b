"""From judged candidates to a chart: which values stand, at what time, and in what unit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import pairwise

from clinscribe.flowsheet.local.engine import Candidate, Reading
from clinscribe.flowsheet.local.unit_choice import UnitChooser
from clinscribe.flowsheet.local.values import measure_of
from clinscribe.flowsheet.result import Observation, Value
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.times import Clock, read_clock
from clinscribe.language.vocabulary import cues, holds_any

# Above the best for F1, because a wrong value does more harm than one that is listed as uncertain.
THRESHOLD = 0.55
# A second value for a row at the same time has to be this sure. Both are then charted, and flagged.
SECOND_NUMBER, _SECOND_CHOICE = 0.6, 0.9
_WORDS_OF_APOLOGY = 10


@dataclass
class Finding:
    """A value that stands, with every candidate that says it, likeliest first."""

    sources: list[Candidate]
    clock: Clock | None
    flags: list[str] = field(default_factory=list)

    @property
    def best(self) -> Candidate:
        return self.sources[0]


def settle(reading: Reading, at: datetime | None) -> list[Finding]:
    clocks = _clocks(reading, at)
    by_cell: defaultdict[tuple[str, str], dict[object, Finding]] = defaultdict(dict)
    for candidate in sorted(reading.candidates, key=lambda candidate: -candidate.confidence):
        if candidate.confidence >= THRESHOLD:
            clock = clocks[candidate.statement]
            value = candidate.value.casefold() if isinstance(candidate.value, str) else candidate.value
            by_cell[candidate.row.id, str(clock)].setdefault(value, Finding([], clock)).sources.append(candidate)

    findings = []
    for cell in by_cell.values():
        first, *others = cell.values()
        if first.best.row.value_type != ValueType.MULTI_SELECT:
            standing = [first, *(other for other in others if _also_stands(other.best, first.best))]
            first, *others = _after_corrections(reading, standing)
            for finding in [first, *others] if others else []:
                finding.flags.append("conflicting")
        findings += [first, *others]
    return findings


def guesses(reading: Reading) -> list[Finding]:
    """However unlikely: a row for each number, as a blood pressure has two, or else the one likeliest value."""
    ranked = sorted(reading.candidates, key=lambda each: -each.logit - each.retrieval)
    chosen: list[Candidate] = []
    for each in ranked:
        is_free = all(each.amount != other.amount and each.row is not other.row for other in chosen)
        if each.amount and is_free and (not chosen or measure_of(each.row) in ("systolic", "diastolic")):
            chosen.append(each)
    if not chosen or ranked[0].row.value_type == ValueType.STRING:
        chosen = ranked[:1]
    clocks = _clocks(reading, None)
    return [Finding([each], clocks[each.statement]) for each in chosen]


def _after_corrections(reading: Reading, rivals: list[Finding]) -> list[Finding]:
    """The tagger catches a slip that is mended at once. This catches one that is mended several statements later."""
    spoken = sorted(rivals, key=lambda finding: finding.best.statement)
    kept = spoken[-1:]
    for earlier, later in pairwise(spoken):
        previous, statement = (reading.statements[finding.best.statement] for finding in (earlier, later))
        leading = statement.dictation[max(previous.end, statement.start - _WORDS_OF_APOLOGY) : statement.end]
        if holds_any((word.text for word in leading), cues("corrections")):
            reading.withdrawn.add(earlier.best.statement)
        else:
            kept.append(earlier)
    return kept


def _also_stands(second: Candidate, first: Candidate) -> bool:
    if second.amount:
        return second.confidence >= SECOND_NUMBER
    return second.statement != first.statement and second.confidence >= _SECOND_CHOICE


def _clocks(reading: Reading, at: datetime | None) -> list[Clock | None]:
    """A time that opens a statement also serves the rest of its sentence: "At six, pulse 80, temp 37"."""
    words, moved_on = reading.dictation.words, cues("moved_on")
    clocks: list[Clock | None] = []
    carried, previous_end = None, 0
    for statement in reading.statements:
        crossed = words[max(previous_end - 1, 0) : statement.end]
        is_new = any(word.ends_sentence or word.turn != crossed[0].turn for word in crossed)
        if is_new or any(word.text in moved_on for word in crossed):
            carried = None
        # With two times in one statement, nothing tells which reading has which.
        is_one_time = statement.clock and statement.clock[-1] - statement.clock[0] < len(statement.clock)
        clock = read_clock([words[index] for index in statement.clock]) if is_one_time else None
        # A time in UTC does not tell what the ward's clock showed.
        if clock and at and at.utcoffset() != timedelta(0):
            clock = clock.before(at.hour * 60 + at.minute)
        if statement.clock:
            opens = statement.clock[0] <= statement.start + 1
            # Without punctuation nothing shows where a time stops applying, and a wrong time is worse than none.
            following = words[statement.end : statement.end + 40]
            stands_alone = len(statement.clock) >= len(statement.words) - 1
            carried = clock if opens and (stands_alone or any(word.ends_sentence for word in following)) else None
        clocks.append(clock or carried)
        previous_end = statement.end
    return clocks


def observations(reading: Reading, findings: Iterable[Finding], units: UnitChooser) -> tuple[Observation, ...]:
    """In the order spoken. The members of a MULTI_SELECT become one observation."""
    groups: defaultdict[object, list[Finding]] = defaultdict(list)
    for position, finding in enumerate(sorted(findings, key=_place)):
        row = finding.best.row
        groups[(row.id, str(finding.clock)) if row.value_type == ValueType.MULTI_SELECT else position].append(finding)
    return tuple(
        _observation(reading, group, found) for group in groups.values() for found in units.fill(reading, group[0].best)
    )


def with_conditions_checked(charted: tuple[Observation, ...], flowsheet: Flowsheet) -> tuple[Observation, ...]:
    """Flags a row that the flowsheet would hide, given what else was charted."""
    answers = defaultdict[str, set[str]](set)
    for each in charted:
        values = each.value if isinstance(each.value, list) else [each.value]
        answers[each.id] |= {name.lower() for v in map(str, values) for name in (v, flowsheet[each.id].code_of(v))}

    def is_hidden(row: Row) -> bool:
        return any(
            answers[other] and answers[other].isdisjoint(map(str.lower, wanted)) for other, wanted in row.only_if
        )

    return tuple(replace(o, flags=(*o.flags, "not_applicable")) if is_hidden(flowsheet[o.id]) else o for o in charted)


def _place(finding: Finding) -> tuple[int, int, int]:
    best = finding.best
    return min(source.statement for source in finding.sources), best.amount.head if best.amount else 0, best.target


def _observation(reading: Reading, group: list[Finding], found: Candidate) -> Observation:
    first, row = group[0], found.row
    value: Value = int(found.value) if isinstance(found.value, float) and found.value.is_integer() else found.value
    if row.value_type == ValueType.MULTI_SELECT:
        value = sorted((str(finding.best.value) for finding in group), key=row.options.index)
    flags = [*found.flags, *first.flags]
    if first.clock and not first.clock.is_sure:
        flags.append("am_or_pm")
    # "Voided 200, then another 200" may be one reading said twice, or two.
    if found.amount and found.unit and str(found.unit) in ("mL", "L") and len({s.amount for s in first.sources}) > 1:
        flags.append("repeated")
    if row.value_type == ValueType.NUMERIC and measure_of(row) == "blood_pressure":
        flags.append("partial")
    said = [reading.statements[index] for index in sorted({s.statement for finding in group for s in finding.sources})]
    return Observation(
        id=row.id,
        name=row.name,
        value_type=row.value_type,
        value=value,
        unit=found.unit_label or row.written_unit or (str(found.unit) if found.unit else None),
        time=str(first.clock) if first.clock else None,
        confidence=round(min(finding.best.confidence for finding in group), 3),
        flags=tuple(flags),
        evidence=tuple(
            quote for statement in said for quote in reading.dictation.evidence(statement.start, statement.end)
        ),
    )
