"""What was said, and pointers back into it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, asdict, dataclass, field
from datetime import datetime
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from clinscribe.errors import InputError

if TYPE_CHECKING:
    from clinscribe.reading.audio.recogniser import Recogniser

MAX_CHARACTERS = 1_000_000

Seconds = tuple[float, float]


class Timing(NamedTuple):
    """When characters `start` to `end` of a turn were spoken, and how sure the recogniser was of them."""

    start: int
    end: int
    seconds: Seconds | None
    confidence: float | None = None


@dataclass(frozen=True)
class Turn:
    """`is_split` says that it was given word by word, so that its spaces are the only edges of words.

    A heading is a title above the speech. `role` is inferred, for a speaker who has only a name or a number.
    """

    number: int
    text: str
    speaker: str | None = None
    is_split: bool = field(default=False, compare=False, repr=False)
    _: KW_ONLY
    timings: tuple[Timing, ...] = field(default=(), compare=False, repr=False)
    is_heading: bool = field(default=False, repr=False)
    role: str | None = field(default=None, compare=False, repr=False)

    def timings_of(self, start: int, end: int) -> tuple[Timing, ...]:
        first = bisect_right(self.timings, start, key=attrgetter("end"))
        return self.timings[first : bisect_left(self.timings, end, key=attrgetter("start"))]

    def seconds_of(self, start: int, end: int) -> Seconds | None:
        spans = [timing.seconds for timing in self.timings_of(start, end) if timing.seconds]
        return (min(span[0] for span in spans), max(span[1] for span in spans)) if spans else None

    def to_dict(self) -> dict[str, Any]:
        """As a JSON Lines input gives it."""
        extras = {"timings": [[t.start, t.end, *(t.seconds or (None, None)), t.confidence] for t in self.timings]}
        given = {key: value for key, value in {**extras, "heading": self.is_heading}.items() if value}
        return {"turn_id": self.number, "speaker": self.speaker, "transcript": self.text, **given}


@dataclass(frozen=True)
class Evidence:
    """Offsets count characters in that turn's text; `end` is exclusive. It has `seconds` if the input had times."""

    turn: int
    start: int
    end: int
    quote: str
    seconds: Seconds | None = None


@dataclass(frozen=True)
class SetAside:
    """Something that was heard but not charted. Only an LLM's `ungrounded` proposal has no evidence."""

    why: str
    evidence: tuple[Evidence, ...]


UNGROUNDED = SetAside("ungrounded", ())


def in_spoken_order(items: Iterable[SetAside]) -> tuple[SetAside, ...]:
    """Each once, except that every ungrounded proposal counts."""
    items = list(items)
    placed = dict.fromkeys(item for item in items if item.evidence)
    ordered = sorted(placed, key=lambda item: (item.evidence[0].turn, item.evidence[0].start))
    return (*ordered, *(item for item in items if not item.evidence))


@dataclass(frozen=True)
class Engine:
    name: str
    version: str


@dataclass(frozen=True)
class Failure:
    """Stands in a batch for an input that could not be read, so that the others still are."""

    id: str
    error: str


@dataclass(frozen=True)
class Transcript:
    turns: tuple[Turn, ...]
    id: str = "transcript"
    patient: str | None = None
    encounter: str | None = None
    at: datetime | None = None

    def __post_init__(self) -> None:
        if not any(turn.text.strip() for turn in self.turns):
            raise InputError("The transcript is empty. Give it the words that were spoken.")
        if sum(len(turn.text) for turn in self.turns) > MAX_CHARACTERS:
            raise InputError(f"The transcript is over the limit of {MAX_CHARACTERS:,} characters. Split it.")
        if len({turn.number for turn in self.turns}) < len(self.turns):
            raise InputError("Two turns have the same number. Give each its own turn_id.")

    @classmethod
    def parse(cls, text: str, id: str = "transcript") -> Transcript:
        """Each line that is not blank is a turn. A leading `Nurse:` or `[nurse]` is its speaker."""
        from clinscribe.reading.text import turns_in

        return cls(turns_in(text), id)

    @classmethod
    def read(cls, path: str | Path, *, recogniser: Recogniser | None = None) -> Transcript:
        """The one transcript in a file or recording."""
        found = cls.read_many(path, recogniser=recogniser)
        first = next(found)
        if isinstance(first, Failure):
            raise InputError(first.error)
        if next(found, None):
            raise InputError(f"{path} holds several transcripts. Use Transcript.read_many.")
        return first

    @staticmethod
    def read_many(*paths: str | Path, recogniser: Recogniser | None = None) -> Iterator[Transcript | Failure]:
        """Every transcript in these files and folders, in order. `-` is standard input."""
        from clinscribe.reading.inputs import read_transcripts

        return read_transcripts(paths, recogniser)

    def to_dict(self) -> dict[str, Any]:
        """One line of a JSON Lines input."""
        return {"id": self.id, **filing_of(self), "transcript": [turn.to_dict() for turn in self.turns]}


def filing_of(filed: Any) -> dict[str, str]:
    """Whose a transcript or draft is and when it was spoken, as far as that is known."""
    filing = {"patient": filed.patient, "encounter": filed.encounter, "at": filed.at and filed.at.isoformat()}
    return {key: value for key, value in filing.items() if value}


def plain(result: Any) -> dict[str, Any]:
    """A part of a result, for JSON."""
    return asdict(result, dict_factory=lambda items: {key: value for key, value in items if value or key != "seconds"})
