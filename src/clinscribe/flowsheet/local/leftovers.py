"""What was heard but not charted, and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from clinscribe.flowsheet.local.cards import phrase
from clinscribe.flowsheet.local.charting import THRESHOLD, Finding
from clinscribe.flowsheet.local.engine import Candidate, Reading
from clinscribe.flowsheet.local.statements import CURRENT, NOT_CLINICAL, STANDINGS, Statement
from clinscribe.flowsheet.local.values import measure_of
from clinscribe.language.amounts import Amount
from clinscribe.language.vocabulary import cues, stems
from clinscribe.transcript import SetAside, in_spoken_order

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
            why = "corrected" if index in reading.withdrawn else why
            result.append(SetAside(why, reading.dictation.evidence(start, end)))
    return tuple(result)


def with_refused(leftovers: Sequence[SetAside], refused: Sequence[SetAside]) -> tuple[SetAside, ...]:
    """What was refused outright, such as an LLM's false proposals, and the leftovers that those do not quote."""
    quoted = {(each.turn, at) for item in set(refused) for each in item.evidence for at in range(each.start, each.end)}
    others = (item for item in leftovers if any((each.turn, each.start) not in quoted for each in item.evidence))
    return in_spoken_order([*refused, *others])


def _says_something(statement: Statement) -> bool:
    links = cues("links")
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
    intervals = [interval for source in charted if (interval := phrase(str(source.value)).interval)]
    for amount in statement.amounts:
        before = " ".join(word.text for word in statement.dictation[max(amount.start - 2, 0) : amount.start])
        is_scale = amount.value <= 15 and (before == "out of" or before.endswith(("/", " x", "times")))
        is_tenths = is_temperature and not amount.unit and any(other.end == amount.start for other in used)
        is_in_option = any(low <= amount.value <= high for low, high in intervals)
        word = statement.dictation[amount.head]
        is_figure_of_speech = not amount.unit and word.text in ("1", "once", "half") and word.end - word.start > 1
        if not (
            amount in used or amount.value in accounted or is_scale or is_tenths or is_in_option or is_figure_of_speech
        ):
            yield amount
