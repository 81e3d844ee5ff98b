"""Whether the speech bears out a value that an LLM proposed, by its words and by the local model's reading."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, takewhile
from typing import NamedTuple

from clinscribe.flowsheet.local.cards import phrase, stems_of
from clinscribe.flowsheet.local.charting import THRESHOLD
from clinscribe.flowsheet.local.engine import Candidate, Reading
from clinscribe.flowsheet.local.guards import is_ruled_out
from clinscribe.flowsheet.local.pairs import Feature, Heard
from clinscribe.flowsheet.local.statements import NOT_CLINICAL, STANDINGS, Statement
from clinscribe.flowsheet.local.targets import amounts_for
from clinscribe.flowsheet.local.values import measure_of
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.language.amounts import find_amounts
from clinscribe.language.grounding import Stretch
from clinscribe.language.vocabulary import cues, stems
from clinscribe.language.words import split_words

# The local model's chances. Below the first, a value or its row must be named; below the second it is flagged.
_UNCONFIRMED, _PLAUSIBLE, _SURE = 0.05, 0.2, 0.9
_NEARBY = 20  # words


class Claim(NamedTuple):
    """A proposal that fits the flowsheet. A unit's row has no target."""

    row: Row
    value: str
    target: int | None
    quote: Stretch
    statements: range


class Opinion:
    """The local model misses much that an LLM finds, so it overrules only where it is sure."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._by_row: defaultdict[str, list[Candidate]] = defaultdict(list)
        self._sure: defaultdict[int, list[Candidate]] = defaultdict(list)
        for candidate in sorted(reading.candidates, key=lambda each: -each.confidence):
            self._by_row[candidate.row.id].append(candidate)
            self._sure[candidate.statement] += [candidate] * (candidate.confidence >= _SURE)

    def on(self, claim: Claim) -> Candidate | str:
        """The candidate that says it, or why it is set aside. A value that is said elsewhere needs no apt quote."""
        in_row = self._by_row[claim.row.id]
        quoted = [each for each in in_row if each.statement in claim.statements and self._says(each, claim)]
        likely = (each for each in in_row if each.confidence >= _PLAUSIBLE and self._says(each, claim))
        best = next((each for each in chain(quoted, likely) if not self._fault(each, claim)), None)
        if not best:
            return next(filter(None, (self._fault(each, claim) for each in quoted)), "unsupported")
        flags = (*best.flags, *["unconfirmed"] * (best.confidence < _PLAUSIBLE))
        return replace(best, value=claim.value if claim.row.value_type == ValueType.STRING else best.value, flags=flags)

    def _says(self, candidate: Candidate, claim: Claim) -> bool:
        statement = self._reading.statements[candidate.statement]
        if claim.row.options:
            return candidate.value == claim.value
        if claim.row.value_type == ValueType.STRING:
            return str(candidate.value).casefold() == claim.value.casefold() or _has_words(statement, claim)
        if candidate.amount:
            return candidate.amount in amounts_for(claim.row, statement, claim.value)
        return candidate.value == float(claim.value)  # as "denies pain" is 0

    def _fault(self, candidate: Candidate, claim: Claim) -> str | None:
        reading, amount = self._reading, candidate.amount
        statement = reading.statements[candidate.statement]
        if is_ruled_out(reading, candidate) or (candidate.confidence < THRESHOLD and _is_denied(statement, claim)):
            return "unsupported"
        if candidate.confidence >= _PLAUSIBLE:
            return None
        standing = reading.standings[amount.head] if amount else reading.standing(candidate.statement)
        if standing.argmax() > NOT_CLINICAL and standing.max() >= _SURE:
            return STANDINGS[standing.argmax()]
        return None if candidate.confidence >= _UNCONFIRMED or self._may_be_meant(candidate) else "unsupported"

    def _may_be_meant(self, candidate: Candidate) -> bool:
        """For a value that the local model finds unlikely."""
        row, sure = candidate.row, self._sure[candidate.statement]
        if row.value_type == ValueType.NUMERIC:
            takers = [rival.row for rival in sure if candidate.amount and rival.amount == candidate.amount]
            if takers:  # "Pulse" and "Heart rate" may both be rows
                return bool(measure_of(row)) and measure_of(row) in map(measure_of, takers)
        if row.value_type in (ValueType.SINGLE_SELECT, ValueType.NUMERIC) and any(each.row is row for each in sure):
            return False
        # Its words were said and have no other home, or the row was named and the LLM judged its grade.
        is_unclaimed = row.value_type == ValueType.STRING and not sure
        is_judged = row.value_type == ValueType.SINGLE_SELECT and bool(candidate.name_features[Feature.ALL_SAID])
        is_open = not (candidate.name_features[Feature.HAS_NEGATION] or self._names_an_option(candidate))
        return _is_named(candidate) or is_unclaimed or (is_judged and is_open)

    def _names_an_option(self, candidate: Candidate) -> bool:
        words = self._reading.statements[candidate.statement].words
        said = stems_of(word.text for word in words) - phrase(candidate.row.name).stems
        return any(
            said & phrase(option).stems or _is_an_answer(phrase(option).words) for option in candidate.row.options
        )


def _is_named(candidate: Candidate) -> bool:
    """An option by words that no other has, and anything else by its row's name."""
    own, row = candidate.position_features, candidate.name_features
    is_row_named = bool(row[Feature.SAID_NEARBY])
    if candidate.row.value_type == ValueType.NUMERIC:
        return is_row_named and bool(candidate.amount)
    if not candidate.row.options:
        return is_row_named or bool(row[Feature.SAID_EARLIER]) or candidate.retrieval_gap == 0
    if _is_an_answer(phrase(str(candidate.value)).words):
        return is_row_named and bool(own[Feature.NEGATIVE]) == bool(own[Feature.HAS_NEGATION])
    return bool(own[Feature.OWN_WORDS_SAID] or own[Feature.ALL_SAID] or own[Feature.INTERVAL_FITS] > 0)


def _is_an_answer(words: Sequence[str]) -> bool:
    return (cues("affirmations") | cues("negations")).issuperset(words)


def _is_denied(statement: Statement, claim: Claim) -> bool:
    """The value denies nothing, yet its words follow a negation or come before "off"."""
    value, name = phrase(claim.value), phrase(claim.row.name)
    if claim.row.value_type == ValueType.NUMERIC or not (cues("negations") | {"off"}).isdisjoint(value.words):
        return False
    heard = Heard(statement)
    negated = heard.stems if statement.words[-1].text == "off" else heard.negated
    if _is_an_answer(value.words):
        return bool(name.stems & negated)
    return bool(value.stems & negated) and not any(word.startswith("un") for word in value.words)


def _has_words(statement: Statement, claim: Claim) -> bool:
    """Free text holds only words of its own sentence or of the row's name, and numbers in the order spoken."""
    words = statement.dictation
    before = range(statement.start - 1, max(statement.start - _NEARBY, 0) - 1, -1)
    after = range(statement.end, min(statement.end + _NEARBY, len(words)))
    start = min(takewhile(lambda at: not words[at].ends_sentence, before), default=statement.start)
    end = max(takewhile(lambda at: not words[at].ends_sentence, after), default=statement.end - 1) + 1
    said, written = [word.text for word in words[start:end]], split_words(claim.value)

    known = stems_of(said) | phrase(claim.row.name).stems
    known |= stems_of(cues("negations")) if cues("negations").intersection(said) else frozenset()
    known |= stems_of(cues("affirmations"))
    denied = stems_of(word for at, word in enumerate(said) if cues("negations").intersection(said[max(at - 1, 0) : at]))
    if not cues("negations").intersection(word.text for word in written):
        known -= denied
    joined = {amount.head: abs(amount.value) for amount in find_amounts(words, start, end)}
    numbers = ({words[at].number, joined.get(at)} for at in range(start, end))
    in_order = all(any(word.number in each for each in numbers) for word in written if word.number is not None)
    is_its_own = not stems_of(w.text for w in written).isdisjoint(stems_of(w.text for w in statement.words))
    is_its_own |= any(word.number is not None for word in statement.words) or _is_an_answer([w.text for w in written])
    return in_order and is_its_own and all(stems(word.text) <= known for word in written)
