"""Who is the clinician, where speakers have only names or numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from clinscribe.language.vocabulary import table
from clinscribe.transcript import Turn

_DOCTOR = re.compile(r"(?:dr|doctor|prof|bs)\.? .+|.+\b(?:md|gp|np)\)?|.*\((?:doctor|clinician)\)", re.IGNORECASE)
_SAYS_ITS_ROLE = re.compile(r"(?:provider|guest|family|caregiver|parent|interpreter)", re.IGNORECASE)
# A speaker of few words gets little weight either way.
_DOUBT = 4
_PLAINLY_A_CLINICIAN = 0.4


def is_role(label: str) -> bool:
    name = re.sub(r"[_ ]?\d{1,2}$", "", label.lower())
    return name in _roles() or bool(re.fullmatch(r"guest_[a-z]+", name))


def role_of(label: str) -> str | None:
    """What the label itself says: clinician, nurse or patient."""
    return _roles().get(re.sub(r"[_ ]?\d{1,2}$|_\w+$", "", label.lower()))


def inferred_roles(turns: Sequence[Turn]) -> dict[str, str]:
    """Clinician, patient or other, for each speaker whose label does not say. One voice alone tells nothing."""
    speech, speaker = defaultdict(list), None
    for turn in turns:
        if speaker := turn.speaker or speaker:
            speech[speaker].append(turn.text)
    unknown = [name for name in speech if not (role_of(name) or _SAYS_ITS_ROLE.match(name))]
    roles = {name: "clinician" for name in unknown if _DOCTOR.fullmatch(name)}
    if len(speech) < 2 or not unknown:
        return roles
    leaning = {name: _leaning(" ".join(speech[name])) for name in unknown if name not in roles}
    taken = {*roles.values(), *map(role_of, speech)}
    if not (any(leaning.values()) or taken & {"clinician", "nurse"}):
        return roles
    ranked = sorted(leaning, key=leaning.__getitem__)
    if ranked and taken.isdisjoint({"clinician", "nurse"}) and not any(s.lower() == "provider" for s in speech):
        roles[ranked.pop()] = "clinician"
    if ranked and "patient" not in taken and leaning[ranked[0]] < _PLAINLY_A_CLINICIAN:
        roles[ranked.pop(0)] = "patient"
    roles |= {name: "clinician" if leaning[name] >= _PLAINLY_A_CLINICIAN else "other" for name in ranked}
    return {name: roles[name] for name in unknown}


def _leaning(text: str) -> float:
    """From -1 for a patient's way of speaking to 1 for a clinician's."""
    counts = Counter(match.lastgroup for match in _cues().finditer(text.lower().replace("’", "'")))
    asks = text.count("?") / 2
    return (counts["clinician"] + asks - counts["patient"]) / (counts.total() + asks + _DOUBT)


@cache
def _cues() -> re.Pattern[str]:
    groups = (f"(?P<{role}>{'|'.join(map(re.escape, cues))})" for role, cues in table("speakers")["said_by"].items())
    return re.compile(rf"\b(?:{'|'.join(groups)})\b")


@cache
def _roles() -> dict[str, str]:
    return {label: role for role in ("clinician", "nurse", "patient") for label in table("speakers")[f"{role}s"]}
