"""What was heard but not charted, and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from clinscribe.flowsheet.cards import phrase
from clinscribe.flowsheet.charting import THRESHOLD, Finding
from clinscribe.flowsheet.local import Candidate, Reading
from clinscribe.flowsheet.sheet import ValueType
from clinscribe.flowsheet.statements import CURRENT, NOT_CLINICAL, STANDINGS, Statement
from clinscribe.flowsheet.values import measure_of
from clinscribe.language.amounts import Amount
from clinscribe.language.vocabulary import stems, table
from clinscribe.transcript import SetAside

_WORTH_A_LOOK = 0.2


def set_aside(reading: Reading, findings: Sequence[Finding]) -> tuple[SetAside, ...]:
    charted: defaultdict[int, list[Candidate]] = defaultdict(list)
    for source in (source for finding in findings for source in finding.sources):
        charted[source.statement].append(source)
    likeliest: defaultdict[int, float] = defaultdict(float)
    for candidate in reading.candidates:
        likeliest[candidate.statement] = max(likeliest[candidate.statement], candidate.confidence)

    result = []
    for index, statement in enumerate(reading.statements):
        if index in charted:
            spans = [(amount.start, amount.end) for amount in _unused(statement, charted[index])]
        else:
            spans = [(statement.start, statement.end)] * _says_something(statement)
        for start, end in spans:
            why = _why(reading, start, end, 0 if index in charted else likeliest[index])
            result.append(SetAside(why, reading.dictation.evidence(start, end)))
    return tuple(result)


def _says_something(statement: Statement) -> bool:
    links = table("words")["links"]
    return any(
        word.number is not None or (stems(word.text) and word.text not in links)
        for index, word in enumerate(statement.words, statement.start)
        if index not in statement.clock
    )


def _why(reading: Reading, start: int, end: int, likeliest: float) -> str:
    standing = int(reading.standings[start:end].mean(0).argmax())
    if likeliest >= THRESHOLD:
        return "conflicting"
    if standing not in (CURRENT, NOT_CLINICAL):
        return STANDINGS[standing]
    if likeliest >= _WORTH_A_LOOK:
        return "uncertain"
    return "no_row" if standing == CURRENT else "not_clinical"


def _unused(statement: Statement, charted: list[Candidate]) -> Iterator[Amount]:
    """Readings that went nowhere although the rest of their statement was charted."""
    written = [text for source in charted for text in (source.row.name, str(source.value))]
    accounted = {number for text in written for number in phrase(text).numbers}
    used = [source.amount for source in charted if source.amount]
    is_temperature = any(measure_of(source.row) == "temperature" for source in charted)
    has_ranges = any(s.row.value_type != ValueType.NUMERIC and phrase(str(s.value)).interval for s in charted)
    for amount in statement.amounts:
        before = statement.dictation[amount.start - 1].text if amount.start else ""
        is_scale = before in ("of", "/") and amount.value <= 15 and not amount.unit
        is_tenths = is_temperature and any(other.end == amount.start for other in used)
        is_minor = not amount.unit and not used and amount.value < 10
        if not (amount in used or amount.value in accounted or is_scale or is_tenths or is_minor or has_ranges):
            yield amount
