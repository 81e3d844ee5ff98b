"""Runs the stages in order. What is already in the folder is kept, so a rerun resumes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random

from clinscribe.errors import InputError, InvalidReply
from clinscribe.flowsheet.extractor import FlowsheetExtractor
from clinscribe.flowsheet.gold import entries_in
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.flowsheet.unit_rows import without_unit_rows
from clinscribe.reading import jsonl
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.concurrency import in_order
from clinscribe.synthesis import STAGES, ontology, patients
from clinscribe.synthesis.stage_file import SUPERSEDED, StageFile, write_whole
from clinscribe.transcript import Failure, Transcript

MAX_COUNT = 100_000

_OWN_SEEDS = Path(__file__).parent / "data" / "seeds.txt"
_TRIES = 3


def synthesize(
    llm: LLM,
    folder: str | Path,
    seeds: Iterable[Transcript | Failure | str] = (),
    *,
    flowsheet: Flowsheet | None = None,
    count: int = 20,
    until: str = STAGES[-1],
    seed: int = 0,
    report: Callable[[str], None] = lambda _: None,
) -> list[Failure]:
    """Makes `count` labelled dictations in `folder`, and returns the items that failed. A rerun tries those again."""
    if until not in STAGES or not 0 < count <= MAX_COUNT:
        raise InputError(f"Give a count from 1 to {MAX_COUNT:,}, and one of the stages {', '.join(STAGES)}.")
    run = _Run(llm, Path(folder), _transcripts(seeds), STAGES[: STAGES.index(until) + 1], seed, report)
    if not (flowsheet or run.seeds or run.has("flowsheet.json") or run.has("concepts.json")):
        raise InputError("There is nothing to start from. Give seed dictations, or --flowsheet, or both.")
    run.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if rows := run.flowsheet(flowsheet):
        run.corpus(rows, count)
    return run.failures


def _transcripts(seeds: Iterable[Transcript | Failure | str]) -> dict[str, Transcript]:
    found: dict[str, Transcript] = {}
    for position, seed in enumerate(seeds, 1):
        if isinstance(seed, Failure):
            raise InputError(seed.error)
        transcript = Transcript.parse(seed, str(position)) if isinstance(seed, str) else seed
        found[f"{transcript.id} ({position})" if transcript.id in found else transcript.id] = transcript
    return found


class _Run:
    def __init__(
        self,
        llm: LLM,
        folder: Path,
        seeds: Mapping[str, Transcript],
        stages: Sequence[str],
        seed: int,
        report: Callable[[str], None],
    ) -> None:
        self.folder, self.seeds = folder, seeds
        self._llm, self._stages, self._seed, self._report = llm, stages, seed, report
        self.failures: list[Failure] = []

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def flowsheet(self, given: Flowsheet | None) -> Flowsheet | None:
        """None if the run stops before there is one."""
        path, earlier = self.folder / "flowsheet.json", self.folder / "concepts.json"
        if path.exists():
            kept = Flowsheet.read(path)
            if given and given.rows != kept.rows:
                raise InputError(f"{path} differs from --flowsheet. Leave the option out, or use a new folder.")
            if earlier.exists() and earlier.stat().st_mtime > path.stat().st_mtime:
                self._report(f"{earlier} is newer than {path.name}. Delete {path.name} to expand it again.")
            return kept
        if given:
            return self._save(path.name, given.rows)
        concepts = Flowsheet.read(earlier) if earlier.exists() else self._concepts()
        if not concepts or "flowsheet" not in self._stages:
            return None
        expand = partial(_tried, partial(ontology.expand, self._llm))
        added = in_order(expand, ontology.in_groups(concepts), self._llm.concurrency)
        return self._save(path.name, ontology.merged([*concepts, *(row for rows in added for row in rows)]))

    def _concepts(self) -> Flowsheet | None:
        sources = {id: patients.spoken(seed) for id, seed in self.seeds.items()}
        mined = self._stage(
            "observations", ontology.mined_in, sources, lambda id: ontology.mine(self._llm, self.seeds[id])
        )
        if self.failures or "concepts" not in self._stages:
            return None
        rows: list[Row] = []
        for batch in ontology.batches_of(each for found in mined.values() for each in found):
            rows = ontology.merged(rows + _tried(partial(ontology.consolidate, self._llm, rows), batch))
        return self._save("concepts.json", rows)

    def _save(self, name: str, rows: Iterable[Row]) -> Flowsheet:
        flowsheet = Flowsheet(rows)
        write_whole(self.folder / name, flowsheet.to_json())
        self._report(f"{self.folder / name}: {len(flowsheet):,} rows")
        return flowsheet

    def corpus(self, flowsheet: Flowsheet, count: int) -> None:
        llm, rows = self._llm, without_unit_rows(flowsheet)
        scenarios = self._stage(
            "scenarios",
            partial(patients.scenario_in, flowsheet),
            dict.fromkeys(f"synthetic-{number}" for number in range(1, count + 1)),
            lambda id: patients.invent(llm, rows, Random(f"{self._seed} {id}")),
        )
        manner = [*map(patients.spoken, self.seeds.values())] or _OWN_SEEDS.read_text(encoding="utf-8").splitlines()
        dictating = patients.Dictating(llm, flowsheet, manner)
        dictations = self._stage(
            "dictations",
            lambda line, id: patients.spoken(jsonl.transcript_of(line, id)),
            scenarios,
            lambda id: dictating.dictate(scenarios[id], Random(f"{self._seed} {id}")),
        )
        if "labels" in self._stages:
            extractor = FlowsheetExtractor(flowsheet, llm=llm)
            labels = self._stage(
                "labels",
                lambda line, _: entries_in(line, flowsheet),
                dictations,
                lambda id: patients.label(extractor, dictations[id], scenarios.get(id)),
            )
            if empty := sum(not entries for entries in labels.values()):
                self._report(f"Dictations in which nothing was charted: {empty:,}. Label them before they are used.")

    def _stage[T](
        self,
        name: str,
        read: Callable[[jsonl.Record, str], T],
        sources: Mapping[str, object],
        make: Callable[[str], jsonl.Record],
    ) -> dict[str, T]:
        """Makes a line for each source that has none."""
        if name not in self._stages:
            return {}

        def attempt(id: str) -> jsonl.Record | Failure:
            try:
                return _tried(make, id)
            except (InvalidReply, InputError) as error:
                return Failure(id, f"{name}, {id}: {error}")

        path = self.folder / f"{name}.jsonl"
        file = StageFile(path, read)
        if stale := file.retire_stale(sources):
            self._report(f"{path}: {stale:,} had a source that has changed, and moved to {SUPERSEDED}")
        missing = [id for id in sources if id not in file]
        if missing:
            file.tidy()
        self._report(f"{path}: {len(file.items):,} kept, {len(missing):,} to make")
        for id, made in zip(missing, in_order(attempt, missing, self._llm.concurrency), strict=True):
            if isinstance(made, Failure):
                self.failures.append(made)
                self._report(made.error)
            else:
                file.add(id, made, sources[id])
        return file.items


def _tried[T, R](work: Callable[[T], R], item: T) -> R:
    """Replies are sampled, so a bad one is worth asking for again. A server that fails ends the run."""
    for _ in range(_TRIES - 1):
        try:
            return work(item)
        except InvalidReply:
            continue
    return work(item)
