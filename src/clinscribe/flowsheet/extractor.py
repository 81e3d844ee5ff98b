"""The front door of the flowsheet task."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from clinscribe.flowsheet.gold import LabelledChart, read_charts
from clinscribe.flowsheet.local.charting import guesses, observations, settle, with_conditions_checked
from clinscribe.flowsheet.local.engine import LocalEngine, Reading
from clinscribe.flowsheet.local.foreign import take_out_foreign
from clinscribe.flowsheet.local.guards import guard
from clinscribe.flowsheet.local.habits import Habits, Studied
from clinscribe.flowsheet.local.judge import judge
from clinscribe.flowsheet.local.leftovers import set_aside, with_refused
from clinscribe.flowsheet.local.pressures import Pressures
from clinscribe.flowsheet.local.unit_choice import UnitChooser
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.twins import favoured_twins
from clinscribe.language.speech import Speech
from clinscribe.runtime.extractor import Extractor
from clinscribe.runtime.model import Model
from clinscribe.transcript import Transcript, Turn

if TYPE_CHECKING:
    from clinscribe.runtime.chat.examples import Shots
    from clinscribe.runtime.chat.llm import LLM


class FlowsheetExtractor(Extractor[Chart]):
    """Charts dictations on one flowsheet. Making one loads the model and indexes the rows, so keep it.

    With an `llm`, that model proposes the values, and the local one retrieves rows for it and checks them.
    """

    _draft = Chart

    def __init__(
        self,
        flowsheet: Flowsheet | None = None,
        *,
        examples: str | Path | Iterable[LabelledChart] | None = None,
        model: str | Path | None = None,
        llm: LLM | None = None,
        shots: Shots | None = None,
    ) -> None:
        self.flowsheet, self.llm = flowsheet or Flowsheet.bundled(), llm
        charts = read_charts(examples, self.flowsheet) if isinstance(examples, str | Path) else list(examples or ())
        self._local = LocalEngine(self.flowsheet, Model("flowsheet", model))
        self._pressures = Pressures(self.flowsheet)
        self._learn(charts, None)
        self.engine = (llm or self._local.model).engine
        if llm:
            from clinscribe.flowsheet.llm.engine import LLMEngine  # its libraries would slow the local engine's start

            self._llm_engine = LLMEngine(llm, self.flowsheet, self._local, charts, shots)

    def taught(self, charts: Sequence[LabelledChart]) -> FlowsheetExtractor:
        """A copy of a local extractor with these examples in place of its own. It reads only those that are new."""
        pupil = copy(self)
        pupil._learn(charts, dict(self._studied or {}))
        return pupil

    def _learn(self, charts: Sequence[LabelledChart], studied: Studied | None) -> None:
        self._studied = studied
        self._habits = Habits(self._local, charts, studied) if charts and not self.llm else None
        self._units = UnitChooser(self.flowsheet, charts)
        self._favoured = favoured_twins(self.flowsheet, charts)
        self._remake = partial(FlowsheetExtractor, self.flowsheet, examples=charts, model=self._local.model.folder)

    def likeliest(self, speech: str) -> tuple[Observation, ...]:
        """The best guess at what these words would chart, even if they were said of the past or were taken back."""
        reading = self._local.listen(Speech.of(Transcript((Turn(1, speech),))))
        self._local.weigh(reading, self._local.nearest)
        return observations(reading, guesses(reading), self._units)

    def _extract(self, transcript: Transcript) -> Chart:
        reading = self._local.listen(Speech.of(transcript))
        if self.llm:
            refused = self._llm_engine.read(transcript, reading)
            guard(reading)
        else:
            refused = take_out_foreign(reading, self._local)
            self._weigh(reading)
            guard(reading)
            self._pressures.complete(reading)
        findings = settle(reading, transcript.at)
        charted = with_conditions_checked(observations(reading, findings, self._units), self.flowsheet)
        if self.llm:
            charted = tuple(replace(each, confidence=None) for each in charted)
        return Chart(transcript.id, self.engine, charted, set_aside=with_refused(set_aside(reading, findings), refused))

    def _weigh(self, reading: Reading) -> None:
        self._local.weigh(reading, self._habits.suggest if self._habits else None)
        odds = judge(reading, self._local.model)
        if self._habits:
            odds = self._habits.adjust(reading, odds)
        reading.set_confidences(odds)
        for candidate in reading.candidates:
            candidate.row = self._favoured.get(candidate.row.id, candidate.row)
