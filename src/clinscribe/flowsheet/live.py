"""Charts a dictation while it is being spoken."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest
from typing import Any, Literal

from clinscribe.errors import InputError
from clinscribe.flowsheet.extractor import FlowsheetExtractor
from clinscribe.flowsheet.result import Chart, Observation
from clinscribe.language.vocabulary import cues, holds_any
from clinscribe.language.words import split_words
from clinscribe.transcript import MAX_CHARACTERS, Evidence, Transcript, Turn, plain

# In characters: how much is read again at each update, and how much of that is only context.
_LONGEST_TAIL, _SHORTEST_TAIL, _CONTEXT = 800, 250, 150
_APOLOGY = 60

Place = tuple[int, int]
Cell = tuple[str, str | None]


@dataclass(frozen=True)
class Change:
    """A corrected row has what it `replaces`. A withdrawn one has the observation that no longer stands."""

    kind: Literal["added", "corrected", "withdrawn"]
    observation: Observation
    replaces: Observation | None = None

    def to_dict(self) -> dict[str, Any]:
        replaced = {"replaces": plain(self.replaces)} if self.replaces else {}
        return {"change": self.kind, "observation": plain(self.observation), **replaced}


class LiveChart:
    """An update reads only the last few sentences again. `finish` reads the whole, as `extract` does."""

    def __init__(self, extractor: FlowsheetExtractor, id: str = "live", at: datetime | None = None) -> None:
        if extractor.llm:
            raise InputError("Live dictation uses the local engine. Leave the LLM out.")
        self._extractor, self._id, self._at = extractor, id, at
        self.chart: Chart | None = None
        self._pieces: list[str] = []
        self._length = 0
        self._tail = ""
        self._origin = self._settled_until = (1, 0)
        self._settled: dict[Cell, list[Observation]] = {}
        self._shown: dict[Cell, list[Observation]] = {}
        self._open: set[Cell] = set()

    @property
    def observations(self) -> list[Observation]:
        """What stands now, in the order spoken."""
        return sorted((each for cell in self._shown.values() for each in cell), key=_start)

    def add(self, text: str) -> list[Change]:
        """`text` carries on from the last exactly, so it brings its own spaces and line breaks."""
        if self.chart:
            raise InputError("The dictation is finished. Start another.")
        if self._length + len(text) > MAX_CHARACTERS:
            raise InputError(f"The dictation is over the limit of {MAX_CHARACTERS:,} characters. Finish it.")
        self._pieces.append(text)
        self._length += len(text)
        self._tail += text
        try:
            window = replace(Transcript.parse(self._tail), at=self._at)
        except InputError:  # nothing has been said yet
            return []
        chart = self._extractor.extract(window)
        heard = [self._placed(each, window) for each in chart.observations]
        heard = [(each, is_mended) for each, is_mended in heard if _start(each, -1) >= self._settled_until]
        cells = {cell: self._settled.get(cell, []) for cell in self._open}
        for observation, is_mended in heard:
            cell = _cell(observation)
            cells[cell] = _with(cells.get(cell, self._settled.get(cell, [])), observation, is_mended)
        changes = self._show(cells)
        if len(self._tail) > _LONGEST_TAIL:
            self._settle(chart, heard)
        self._open = {_cell(observation) for observation, _ in heard}
        return changes

    def finish(self) -> list[Change]:
        """The last changes. After them, `chart` is what `extract` gives for the whole text."""
        whole = replace(Transcript.parse("".join(self._pieces), self._id), at=self._at)
        self.chart = self._extractor.extract(whole)
        cells = defaultdict(list, {cell: list[Observation]() for cell in self._shown})
        for observation in self.chart.observations:
            cells[_cell(observation)].append(observation)
        return self._show(cells)

    def _show(self, cells: dict[Cell, list[Observation]]) -> list[Change]:
        changes = [change for cell, now in cells.items() for change in _changes(self._shown.get(cell, []), now)]
        self._shown |= cells
        return changes

    def _in_whole(self, turn: int, offset: int) -> Place:
        return turn + self._origin[0] - 1, offset + self._origin[1] * (turn == 1)

    def _placed(self, observation: Observation, window: Transcript) -> tuple[Observation, bool]:
        """With its evidence counted from the dictation's start, and whether it was said as a correction."""

        def moved(evidence: Evidence) -> Evidence:
            turn, start = self._in_whole(evidence.turn, evidence.start)
            return replace(evidence, turn=turn, start=start, end=start + len(evidence.quote))

        last = observation.evidence[-1]
        text = next(turn.text for turn in window.turns if turn.number == last.turn)
        leading = split_words(text[max(last.start - _APOLOGY, 0) : last.end])
        is_mended = holds_any((word.text for word in leading), cues("corrections"))
        return replace(observation, evidence=tuple(map(moved, observation.evidence))), is_mended

    def _settle(self, chart: Chart, heard: Iterable[tuple[Observation, bool]]) -> None:
        """Fixes what the older part of the tail said, and drops that part, but for some context."""
        starts = dict(_starts_in(self._tail, chart.turns))
        found = [quote for each in chart.observations for quote in each.evidence]
        found += (quote for each in chart.set_aside for quote in each.evidence)
        edges = sorted((starts[each.turn] + each.start, each.turn, each.start) for each in found)
        older = [edge for edge in edges if edge[0] <= len(self._tail) - _SHORTEST_TAIL]
        last = chart.turns[-1]
        # With no statement to cut at, as in a run of fillers, anywhere will do.
        anywhere = max(len(last.text) - _SHORTEST_TAIL, 0)
        is_stuck = not older or len(self._tail) - older[-1][0] > 2 * _LONGEST_TAIL
        cut = (starts[last.number] + anywhere, last.number, anywhere) if is_stuck else older[-1]
        context = min((edge for edge in older if 0 <= cut[0] - edge[0] <= _CONTEXT), default=cut)
        self._settled_until = max(self._in_whole(*cut[1:]), self._settled_until)
        for observation, is_mended in heard:
            if _start(observation, -1) < self._settled_until:
                cell = _cell(observation)
                self._settled[cell] = _with(self._settled.get(cell, []), observation, is_mended)
        self._origin, self._tail = self._in_whole(*context[1:]), self._tail[context[0] :]


def _starts_in(text: str, turns: Iterable[Turn]) -> Iterator[tuple[int, int]]:
    """Where each turn's text starts. It is the end of the line with its number."""
    ends, position = [], 0
    for line in text.splitlines(keepends=True):
        ends += [position + len(line.splitlines()[0])] * bool(line.strip())
        position += len(line)
    return ((turn.number, ends[turn.number - 1] - len(turn.text)) for turn in turns)


def _cell(observation: Observation) -> Cell:
    return observation.id, observation.time


def _start(observation: Observation, quote: int = 0) -> Place:
    return observation.evidence[quote].turn, observation.evidence[quote].start


def _with(standing: list[Observation], new: Observation, is_mended: bool) -> list[Observation]:
    """A cell's values once another is heard for it."""
    if standing and isinstance(new.value, list) and isinstance(old := standing[0].value, list):
        return [replace(new, value=[*dict.fromkeys([*old, *new.value])])]
    if any(each.value == new.value for each in standing):
        return standing
    if not standing or (is_mended and "conflicting" not in new.flags):
        return [*standing[:-1], new]
    last_two = (replace(each, flags=(*dict.fromkeys([*each.flags, "conflicting"]),)) for each in (standing[-1], new))
    return [*standing[:-1], *last_two]


def _changes(before: list[Observation], now: list[Observation]) -> Iterator[Change]:
    """Only what a reader would see counts as a change: the value, its unit and its flags."""

    def without(these: list[Observation], those: list[Observation]) -> list[Observation]:
        seen = {(str(each.value), each.unit, each.flags) for each in those}
        return [each for each in these if (str(each.value), each.unit, each.flags) not in seen]

    for old, new in zip_longest(without(before, now), without(now, before)):
        yield Change("withdrawn", old) if new is None else Change("corrected" if old else "added", new, old)
