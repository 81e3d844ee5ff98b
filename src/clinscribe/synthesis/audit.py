"""Checks on a corpus of dictations: its size, an LLM's opinion of it, and how far two sets of labels agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median, stdev
from typing import Any

from clinscribe.errors import InputError, InvalidReply, LLMError
from clinscribe.flowsheet.gold import Entry, LabelledChart
from clinscribe.flowsheet.score import loosely
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.prompts import quoted
from clinscribe.runtime.chat.replies import shape
from clinscribe.runtime.concurrency import in_order
from clinscribe.scoring.pairing import paired_by_id
from clinscribe.synthesis.patients import spoken
from clinscribe.transcript import Transcript

_SCALES, _MARKS = ("quality", "realism"), [1, 2, 3, 4]


@dataclass(frozen=True)
class Size:
    dictations: int
    mean_words: float
    standard_deviation: float | None
    shortest: int
    median_words: float
    longest: int
    observations: int
    rows_used: int


@dataclass(frozen=True)
class Judgement:
    """Means from 1 to 4, over the dictations that were judged. `marks` has each one's, by its id."""

    quality: float | None
    realism: float | None
    marks: dict[str, dict[str, int]]
    errors: list[str]


@dataclass(frozen=True)
class Agreement:
    """Over the cells (a row in a dictation) that either set fills. Kappa is None where nothing could have differed."""

    dictations: int
    cells: int
    accuracy: float
    kappa: float | None


def size_of(transcripts: Sequence[Transcript], charts: Iterable[LabelledChart] = ()) -> Size:
    lengths = [len(spoken(transcript).split()) for transcript in transcripts]
    rows = [entry.row for chart in charts for entry in chart.entries]
    spread = stdev(lengths) if lengths[1:] else None
    return Size(
        len(lengths), fmean(lengths), spread, min(lengths), median(lengths), max(lengths), len(rows), len({*rows})
    )


def judged(llm: LLM, transcripts: Sequence[Transcript]) -> Judgement:
    schema = shape(**dict.fromkeys(_SCALES, {"type": "integer", "enum": _MARKS}))

    def checked(reply: Any) -> dict[str, int]:
        if any(reply[scale] not in _MARKS for scale in _SCALES):
            raise InvalidReply("a mark is not from 1 to 4")
        return {scale: int(reply[scale]) for scale in _SCALES}

    def judge(transcript: Transcript) -> dict[str, int] | str:
        try:
            return llm.ask(llm.prompts.fill("judge", speech=quoted(spoken(transcript))), schema, "", checked)
        except LLMError as error:
            return f"{transcript.id}: {error}"

    results = list(zip(transcripts, in_order(judge, transcripts, llm.concurrency), strict=True))
    marks = [(transcript.id, result) for transcript, result in results if isinstance(result, dict)]
    quality, realism = (fmean(each[scale] for _, each in marks) if marks else None for scale in _SCALES)
    return Judgement(quality, realism, dict(marks), [result for _, result in results if isinstance(result, str)])


def agreement(first: Iterable[LabelledChart], second: Iterable[LabelledChart]) -> Agreement:
    """Cells that both leave empty are not counted: on a long flowsheet they would make any two sets agree."""
    first = list(first)
    ids = {chart.id for chart in first}
    shared = [(a, b) for a, b in paired_by_id(first, (each for each in second if each.id in ids), "chart") if b]
    filled = ((_cells(a), _cells(b)) for a, b in shared)
    pairs = [(a.get(row), b.get(row)) for a, b in filled for row in a | b]
    if not pairs:
        raise InputError("The two files have no labelled dictation in common. Give them the same ids.")
    accuracy = fmean(a == b for a, b in pairs)
    ours, theirs = (Counter(labels) for labels in zip(*pairs, strict=True))
    by_chance = sum(ours[label] * theirs[label] for label in ours) / len(pairs) ** 2
    return Agreement(
        len(shared), len(pairs), accuracy, (accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else None
    )


def _cells(chart: LabelledChart) -> dict[str, frozenset[Entry]]:
    cells = defaultdict(set)
    for entry in chart.entries:
        cells[entry.row].add(loosely(entry))
    return {row: frozenset(entries) for row, entries in cells.items()}
