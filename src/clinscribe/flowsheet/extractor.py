"""The front door of the flowsheet task."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.flowsheet.charting import observations, settle
from clinscribe.flowsheet.dictation import Dictation
from clinscribe.flowsheet.gold import LabelledChart, read_charts
from clinscribe.flowsheet.guards import guard
from clinscribe.flowsheet.habits import Habits, probability
from clinscribe.flowsheet.judge import judge
from clinscribe.flowsheet.leftovers import set_aside
from clinscribe.flowsheet.local import LocalEngine
from clinscribe.flowsheet.result import Chart
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.unit_choice import UnitChooser
from clinscribe.runtime.model import Model
from clinscribe.transcript import Failure, Transcript


class FlowsheetExtractor:
    """Charts dictations on one flowsheet. Making one loads the model and indexes the rows, so keep it."""

    def __init__(
        self,
        flowsheet: Flowsheet | None = None,
        *,
        examples: str | Path | Iterable[LabelledChart] | None = None,
        model: str | Path | None = None,
    ) -> None:
        self.flowsheet = flowsheet or Flowsheet.bundled()
        charts = read_charts(examples, self.flowsheet) if isinstance(examples, str | Path) else list(examples or ())
        self._local = LocalEngine(self.flowsheet, Model("flowsheet", model))
        self._habits = Habits(self._local, charts) if charts else None
        self._units = UnitChooser(self.flowsheet, charts)
        self.engine = self._local.model.engine

    def extract(self, transcript: Transcript | str) -> Chart:
        """A string is the dictation itself, not a path."""
        if isinstance(transcript, str):
            transcript = Transcript.parse(transcript)
        reading = self._local.read(Dictation.of(transcript), self._habits.suggest if self._habits else None)
        odds = judge(reading, self._local.model)
        if self._habits:
            odds = self._habits.adjust(reading, odds)
        for candidate, confidence in zip(reading.candidates, probability(odds).tolist(), strict=True):
            candidate.confidence = confidence
        guard(reading)
        findings = settle(reading, transcript.at)
        return Chart(
            transcript.id,
            self.engine,
            observations(reading, findings, self._units),
            set_aside(reading, findings),
            patient=transcript.patient,
            encounter=transcript.encounter,
            at=transcript.at,
        )

    def extract_many(self, transcripts: Iterable[Transcript | Failure | str]) -> Iterator[Chart]:
        """A chart for each, in order. One that could not be read has its `error` set."""
        for position, transcript in enumerate(transcripts, 1):
            if isinstance(transcript, str):
                try:
                    transcript = Transcript.parse(transcript, str(position))
                except InputError as error:
                    transcript = Failure(str(position), str(error))
            if isinstance(transcript, Failure):
                yield Chart(transcript.id, self.engine, error=transcript.error)
            else:
                yield self.extract(transcript)
