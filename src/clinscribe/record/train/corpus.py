"""Reads the corpus format: a consultation's lines, with each statement after the line that it rests on."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from clinscribe.errors import InputError
from clinscribe.reading.decoding import read_text
from clinscribe.record.lexicon import UNDO
from clinscribe.transcript import Turn

FIELDS = {
    "cc": "chief_complaint",
    "hpi": "present_illness",
    "pmh": "past_medical_history",
    "med": "medications",
    "all": "allergies",
    "fam": "family_history",
    "soc": "social_history",
    "ros": "review_of_systems",
    "exam": "examination",
    "res": "results",
    "dx": "preliminary_diagnosis",
    "plan": "treatment_recommendations",
    UNDO: UNDO,
}
_SPEAKERS = {"D:": "doctor", "P:": "patient", "O:": "guest"}


class Written(NamedTuple):
    """`turn` is the last that the statement rests on, where that is known."""

    field: str
    text: str
    turn: int | None = None


@dataclass
class Script:
    turns: list[Turn] = field(default_factory=list)
    statements: list[Written] = field(default_factory=list)


def read_scripts(path: Path) -> list[Script]:
    scripts: list[Script] = []
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if line.startswith("=="):
            scripts.append(Script())
        elif not line or line.startswith("#"):
            continue
        elif not scripts:
            raise InputError(f"{path}, line {number}: a consultation starts with ==. See corpus/record/README.md.")
        elif line.startswith(">"):
            statement = re.fullmatch(r">\s*(\w+):\s*(\S.*)", line)
            if not statement or not scripts[-1].turns:
                raise InputError(f"{path}, line {number}: write `> field: Statement.` after the line that it rests on.")
            name = FIELDS.get(statement[1].lower(), statement[1])
            scripts[-1].statements.append(Written(name, statement[2], len(scripts[-1].turns)))
        else:
            speaker, turns = _SPEAKERS.get(line[:2]), scripts[-1].turns
            turns.append(Turn(len(turns) + 1, line[2:] if speaker else line, speaker))
    return [script for script in scripts if any(turn.text.strip() for turn in script.turns)]
