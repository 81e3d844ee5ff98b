"""Reads the labelled text format that corpus/README.md describes."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from clinscribe.errors import InputError
from clinscribe.flowsheet.gold import Entry, LabelledChart, fitted
from clinscribe.flowsheet.local.statements import STANDINGS
from clinscribe.flowsheet.local.targets import Label
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.reading.decoding import read_text
from clinscribe.transcript import Transcript

_TYPES = dict(zip(("number", "single", "multi", "text"), ValueType, strict=True))
_STATEMENT = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\]")
_REASON = re.compile(rf"\s*(no_row|{'|'.join(STANDINGS)})\s*(?::|$)")


class Span(NamedTuple):
    """A run of speech. If it is not current, its labels are the rows that must not be filled from it."""

    text: str
    standing: str = "not_clinical"
    labels: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Concept:
    """A row with all its spellings. `options` is keyed by each option's first."""

    value_type: ValueType
    names: list[str]
    options: dict[str, list[str]]
    unit: str | None
    group: str | None


@dataclass(frozen=True)
class Ward:
    name: str
    concepts: dict[str, Concept]
    lines: list[list[Span]]

    @classmethod
    def read(cls, path: Path) -> Ward:
        ward = cls(path.stem, {}, [])
        section = group = None
        for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
            try:
                if line in ("[rows]", "[speech]"):
                    section = line
                elif line.startswith("#") or not line:
                    group = line[2:].strip() if line.startswith("##") else group
                elif section == "[rows]":
                    key, concept = _concept(line, group)
                    ward.concepts[key] = concept
                else:
                    ward.lines.append(_spans(line, ward.concepts))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error} See corpus/README.md for the format.") from None
        if not ward.concepts or not ward.lines:
            raise InputError(f"{path} lacks [rows] or [speech]. See corpus/README.md for the format.")
        return ward

    def flowsheet(self) -> Flowsheet:
        """In the ward's own spellings."""
        return Flowsheet(
            Row(key, concept.names[0], concept.value_type, tuple(concept.options), concept.unit)
            for key, concept in self.concepts.items()
        )


def _spellings(text: str) -> list[str]:
    return [spelling.strip() for spelling in text.split("~") if spelling.strip()]


def _concept(line: str, group: str | None) -> tuple[str, Concept]:
    fields = [field.strip() for field in line.split("|")]
    if len(fields) not in (3, 4) or fields[1] not in _TYPES or not _spellings(fields[2]):
        raise ValueError("A row is `key | type | names | unit or options`.")
    key, kind, names, rest = (*fields, "")[:4]
    if not _TYPES[kind].is_select:
        return key, Concept(_TYPES[kind], _spellings(names), {}, next(iter(_spellings(rest)), None), group)
    options = {spellings[0]: spellings for spellings in map(_spellings, rest.split(";")) if spellings}
    if not options:
        raise ValueError("This row needs options.")
    return key, Concept(_TYPES[kind], _spellings(names), options, None, group)


def _spans(line: str, concepts: dict[str, Concept]) -> list[Span]:
    if re.search(r"[\[\]|]", _STATEMENT.sub("", line)):
        raise ValueError("A bracket is not closed, or lacks its label.")
    spans, position = [], 0
    for match in _STATEMENT.finditer(line):
        reason = _REASON.match(match[2])
        standing = reason[1] if reason and reason[1] != "no_row" else "current"
        entries = match[2][reason.end() if reason else 0 :].split(";")
        labels = tuple(_label(entry, concepts, bool(reason)) for entry in entries if entry.strip())
        # The rows after `no_row` are warnings, which a current statement has no place for.
        labels = () if reason and standing == "current" else labels
        spans += [Span(line[position : match.start()]), Span(match[1], standing, labels)]
        position = match.end()
    return [span for span in (*spans, Span(line[position:])) if span.text]


def _label(entry: str, concepts: dict[str, Concept], may_be_bare: bool) -> Label:
    key, _, value = (part.strip() for part in entry.partition("="))
    if key not in concepts:
        raise ValueError("A label names no row.")
    if may_be_bare and not value:
        return Label(key, None)
    concept = concepts[key]
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", value)
    if not value or value not in (concept.options or [value]) or (concept.value_type == "NUMERIC" and not is_number):
        raise ValueError(f"Row {key} cannot hold this value.")
    return Label(key, value)


def charts_of(ward: Ward) -> list[LabelledChart]:
    """A corpus file's dictations, without their brackets."""
    flowsheet = ward.flowsheet()
    charts = []
    for number, spans in enumerate(ward.lines, 1):
        id = f"{ward.name}-{number}"
        labels = [label for span in spans if span.standing == "current" for label in span.labels]
        entries = dict.fromkeys(fitted(Entry(key, value or ""), flowsheet) for key, value in labels)
        text = "".join(span.text for span in spans).replace("{", "").replace("}", "")
        charts.append(LabelledChart(id, tuple(entries), Transcript.parse(text, id)))
    return charts
