"""Values that the words plainly rule out, whatever the model makes of them."""

from itertools import chain

from clinscribe.flowsheet.local.cards import phrase, stems_of
from clinscribe.flowsheet.local.engine import Candidate, Reading
from clinscribe.flowsheet.local.pairs import Feature
from clinscribe.flowsheet.row import ValueType
from clinscribe.language.vocabulary import cues, table

# Low enough not to be charted, and high enough to be listed as uncertain.
DOUBTED = 0.3
_DESPITE_A_NEGATION = 0.75


def guard(reading: Reading) -> None:
    reading.withdrawn.update(index for index in range(len(reading.statements)) if _is_retracted(reading, index))
    for candidate in reading.candidates:
        if is_ruled_out(reading, candidate) or candidate.statement in reading.withdrawn:
            candidate.confidence = min(candidate.confidence, DOUBTED)


def is_ruled_out(reading: Reading, candidate: Candidate) -> bool:
    return (
        _is_on_the_other_side(reading, candidate) or _is_on_the_sound_side(reading, candidate) or _is_negated(candidate)
    )


def _is_negated(candidate: Candidate) -> bool:
    """All of a list's option was said after a negation, as in "not oriented to time", and the model is in doubt."""
    own = candidate.position_features
    is_listed = candidate.row.value_type == ValueType.MULTI_SELECT and candidate.confidence < _DESPITE_A_NEGATION
    return is_listed and bool(own[Feature.ALL_SAID] and own[Feature.AFTER_NEGATION] and not own[Feature.NEGATIVE])


def _is_retracted(reading: Reading, index: int) -> bool:
    """Taken back with nothing in its place, as by "disregard that" just after it."""
    end = reading.statements[index].end
    following = [word.text for word in reading.dictation.words[end : end + 5] if not word.is_punctuation]
    return " ".join(following[:2]) in cues("retractions")


def _is_on_the_other_side(reading: Reading, candidate: Candidate) -> bool:
    """The statement names one side only, and the row or option the other."""
    features = (candidate.position_features, candidate.name_features)
    if not any(each[Feature.SIDE_CLASHES] and not each[Feature.BOTH_SIDES] for each in features):
        return False
    said = {word.text for word in reading.statements[candidate.statement].words}
    return said.isdisjoint(cues("comparisons"))


def _is_on_the_sound_side(reading: Reading, candidate: Candidate) -> bool:
    """An option such as "Left leg weakness" matches "the left leg is fine" by its place, but not by its finding."""
    if not candidate.row.options or not (option := phrase(str(candidate.value))).sides:
        return False
    said = [word.text for word in reading.statements[candidate.statement].words]
    if cues("sound").isdisjoint(said) or not (cues("sound") | cues("negations")).isdisjoint(option.words):
        return False
    finding = option.stems - stems_of(chain(cues("places"), *table("words")["sides"].values()))
    return bool(finding) and finding.isdisjoint(stems_of(said))
