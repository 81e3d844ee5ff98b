"""What every task's front door and result have in common."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from datetime import datetime
from itertools import chain
from typing import TYPE_CHECKING, Any

from clinscribe.errors import InputError, LLMError
from clinscribe.language.roles import inferred_roles
from clinscribe.runtime.concurrency import in_order
from clinscribe.runtime.timing import timed
from clinscribe.transcript import Engine, Evidence, Failure, SetAside, Transcript, Turn, filing_of, plain

if TYPE_CHECKING:
    from clinscribe.runtime.chat.llm import LLM

# About as long as they take to start.
_SECONDS_BEFORE_PROCESSES = 2


@dataclass(frozen=True)
class Draft(ABC):
    """For a clinician to sign. If the input failed, it has an `error` and nothing else."""

    id: str
    engine: Engine
    _: KW_ONLY
    set_aside: tuple[SetAside, ...] = ()
    error: str | None = None
    patient: str | None = None
    encounter: str | None = None
    at: datetime | None = None
    turns: tuple[Turn, ...] = field(default=(), repr=False)

    @property
    def inferred_roles(self) -> dict[str, str]:
        """Clinician, patient or other, for each speaker who had only a name or a number."""
        return {turn.speaker: turn.role for turn in self.turns if turn.speaker and turn.role}

    @property
    def title(self) -> str:
        return " · ".join(filter(None, (self.id, self.patient, self.encounter)))

    @abstractmethod
    def _findings(self) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        """One line of `--format jsonl`."""
        speakers = [{"speaker": name, "role": role, "inferred": True} for name, role in self.inferred_roles.items()]
        # Timed speech is joined into turns that its file does not show, so evidence would point nowhere.
        is_timed = any(turn.timings for turn in self.turns)
        return {
            "id": self.id,
            **filing_of(self),
            **({"error": self.error} if self.error else self._findings()),
            "set_aside": [*map(plain, self.set_aside)],
            **({"speakers": speakers} if speakers else {}),
            **({"transcript": [turn.to_dict() for turn in self.turns]} if is_timed else {}),
            "engine": asdict(self.engine),
        }


class Extractor[D: Draft](ABC):
    engine: Engine
    llm: LLM | None = None
    _draft: type[D]
    _remake: Callable[[], Extractor[D]]  # makes its like in another process

    @abstractmethod
    def _extract(self, transcript: Transcript) -> D: ...

    def extract(self, transcript: Transcript | str) -> D:
        """A string is the speech itself, not a path."""
        if isinstance(transcript, str):
            transcript = Transcript.parse(transcript)
        roles = inferred_roles(transcript.turns)
        turns = tuple(replace(t, role=roles[t.speaker]) if t.speaker in roles else t for t in transcript.turns)
        draft = self._extract(replace(transcript, turns=tuple(turn for turn in turns if not turn.is_heading)))
        headings = (SetAside("heading", (Evidence(t.number, 0, len(t.text), t.text),)) for t in turns if t.is_heading)
        draft = replace(draft, turns=turns, set_aside=(*headings, *draft.set_aside))
        if any(turn.timings for turn in turns):
            draft = timed(draft, {turn.number: turn for turn in turns})
        return replace(draft, patient=transcript.patient, encounter=transcript.encounter, at=transcript.at)

    def extract_many(self, transcripts: Iterable[Transcript | Failure | str], jobs: int = 1) -> Iterator[D]:
        """A draft for each, in order. One that could not be read has its `error` set.

        With `jobs`, the local engine goes on in that many processes once a batch has lasted a few seconds.
        """
        placed = enumerate(transcripts, 1)
        if self.llm:
            yield from in_order(lambda each: self.attempt(each[1], str(each[0])), placed, self.llm.concurrency)
            return
        spent = 0.0
        for position, given in placed:
            if jobs > 1 and spent > _SECONDS_BEFORE_PROCESSES:
                from clinscribe.runtime.workers import in_processes

                yield from in_processes(self._remake, chain([(position, given)], placed), jobs)
                return
            started = time.monotonic()
            draft = self.attempt(given, str(position))
            spent += time.monotonic() - started
            yield draft

    def attempt(self, given: Transcript | Failure | str, id: str = "transcript") -> D:
        """As `extract`, but a failure is a draft with its `error` set. `id` is for speech that is a bare string."""
        id = id if isinstance(given, str) else given.id
        if isinstance(given, Failure):
            return self._draft(id, self.engine, error=given.error)
        try:
            return self.extract(Transcript.parse(given, id) if isinstance(given, str) else given)
        except (InputError, LLMError) as error:
            return self._draft(id, self.engine, error=f"{id}: {error}")


def refuse_examples(examples: object, task: str, corpus: str = "") -> None:
    if examples is not None:
        raise InputError(
            f"The local {task} engine takes no examples. Give an LLM, or train on them: "
            f"clinscribe train {task} {corpus}EXAMPLES -o DIR, and then pass --model DIR."
        )
