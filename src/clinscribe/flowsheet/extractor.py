"""The front door of the flowsheet task."""

from collections.abc import Iterable
from pathlib import Path

from clinscribe.flowsheet.charting import observations, settle
from clinscribe.flowsheet.gold import LabelledChart, read_charts
from clinscribe.flowsheet.guards import guard
from clinscribe.flowsheet.habits import Habits
from clinscribe.flowsheet.judge import judge
from clinscribe.flowsheet.leftovers import set_aside
from clinscribe.flowsheet.local import LocalEngine
from clinscribe.flowsheet.result import Chart
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.unit_choice import UnitChooser
from clinscribe.language.speech import Speech
from clinscribe.runtime.extractor import Extractor
from clinscribe.runtime.model import Model
from clinscribe.runtime.odds import probability
from clinscribe.transcript import Transcript


class FlowsheetExtractor(Extractor[Chart]):
    """Charts dictations on one flowsheet. Making one loads the model and indexes the rows, so keep it."""

    _draft = Chart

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

    def _extract(self, transcript: Transcript) -> Chart:
        reading = self._local.read(Speech.of(transcript), self._habits.suggest if self._habits else None)
        odds = judge(reading, self._local.model)
        if self._habits:
            odds = self._habits.adjust(reading, odds)
        for candidate, confidence in zip(reading.candidates, probability(odds).tolist(), strict=True):
            candidate.confidence = confidence
        guard(reading)
        findings = settle(reading, transcript.at)
        charted = observations(reading, findings, self._units)
        return Chart(transcript.id, self.engine, charted, set_aside=set_aside(reading, findings))
