"""The LLM engine (arXiv 2507.05517): the model cuts a dictation into segments, and charts each on retrieved rows."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import batched, pairwise
from typing import Any

from clinscribe.flowsheet.gold import LabelledChart
from clinscribe.flowsheet.llm.shortlist import Shortlist
from clinscribe.flowsheet.llm.verifying import STATUSES, Proposal, Verifier
from clinscribe.flowsheet.local.engine import LocalEngine, Reading
from clinscribe.flowsheet.local.pairs import Heard
from clinscribe.flowsheet.local.targets import Label, place, target_index, target_of
from clinscribe.flowsheet.row import Row
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.language.grounding import Ground, Stretch
from clinscribe.language.speech import Speech
from clinscribe.language.words import split_words
from clinscribe.runtime.chat.examples import Example, Examples, Shots
from clinscribe.runtime.chat.excerpts import asked_in_parts
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.prompts import quoted
from clinscribe.runtime.chat.replies import TEXT, Schema, bounded, list_of, named, one_of, shape
from clinscribe.runtime.pieces import Floats
from clinscribe.transcript import SetAside, Transcript

# In statements. With more in a segment, the shortlist would miss some of their rows.
_LONGEST_SEGMENT, _CUT_AT_ONCE, _IN_AN_EXAMPLE, _CONTEXT = 12, 120, 6, 3
_MOST_OPTIONS = 60
_LONGEST_OPENING = 200  # characters

_VALUE: Schema = {"anyOf": [TEXT, {"type": "number"}, list_of(TEXT)]}


class LLMEngine:
    """A segment is a range of the statements that the local model finds, so segments always cover the dictation."""

    def __init__(
        self, llm: LLM, flowsheet: Flowsheet, local: LocalEngine, charts: Sequence[LabelledChart], shots: Shots | None
    ) -> None:
        self._llm, self._flowsheet, self._local = llm, flowsheet, local
        self._shortlist, self._targets = Shortlist(flowsheet, local), target_index(local.deck)
        self._verifier = Verifier(flowsheet, local, self._targets)
        examples = [example for chart in charts for example in self._passages(chart)]
        self._examples = Examples(examples, shots, llm, is_wanted=bool(charts))

    def read(self, transcript: Transcript, reading: Reading) -> list[SetAside]:
        return self._verifier.verify(reading, self._proposals(transcript, reading))

    def _proposals(self, transcript: Transcript, reading: Reading) -> Iterator[Proposal]:
        ground = Ground(reading.dictation.words, split_words)
        ask = partial(self._extract, transcript, reading)
        for segment, entries in asked_in_parts(self._segments(reading, ground), ask, _halves, self._llm.concurrency):
            scopes = [_words(reading, segment)], [_words(reading, _around(reading, segment))], [ground.whole]
            earlier = Counter[str]()
            for entry in entries:
                places = ground.preferring(entry["quote"], *scopes)
                # The same proposal again is about the next place where those words were said.
                quote = places[min(earlier[str(entry)], len(places) - 1)] if places else None
                earlier[str(entry)] += 1
                for value in entry["value"] if isinstance(entry["value"], list) else [entry["value"]]:
                    text = value.strip() if isinstance(value, str) else str(value).removesuffix(".0")
                    yield Proposal(entry["row"].strip(), text, named(entry["status"]), quote)

    def _segments(self, reading: Reading, ground: Ground) -> list[range]:
        def cut(block: range) -> list[str]:
            speech = _text(reading, block)
            prompt = self._llm.prompts.fill("flowsheet_segments", speech=quoted(speech))
            schema = bounded(shape(openings=list_of(TEXT)), len(block), _LONGEST_OPENING)
            return self._llm.ask(prompt, schema, speech)["openings"] if len(block) > 1 else []

        count, ends = len(reading.statements), [statement.end for statement in reading.statements]
        starts = {count}
        blocks = [*_at_most(range(count), _CUT_AT_ONCE)]
        for block, openings in asked_in_parts(blocks, cut, _halves, self._llm.concurrency):
            starts.add(block.start)
            rest = _words(reading, block)
            for opening in openings:
                if found := ground.find(opening, rest):
                    starts.add(bisect_right(ends, found.start))
                    rest = Stretch(found.start + 1, rest.end)
        return [part for a, b in pairwise(sorted(starts)) for part in _at_most(range(a, b), _LONGEST_SEGMENT)]

    def _extract(self, transcript: Transcript, reading: Reading, segment: range) -> list[dict[str, Any]]:
        speech, around = _text(reading, segment), _around(reading, segment)
        examples = self._examples.chosen(speech, transcript)
        charted = {entry["row"] for example in examples for entry in example.reply["observations"]}
        scores = self._shortlist.scores(reading, segment)
        rows = self._shortlist.rows(scores, charted)
        prompt = self._llm.prompts.fill(
            "flowsheet",
            examples=self._examples.text(examples),
            rows=rows_text(self._with_likeliest_options(rows, scores.max(0))),
            before=quoted(_text(reading, range(around.start, segment.start))),
            speech=quoted(speech),
            after=quoted(_text(reading, range(segment.stop, around.stop))),
        )
        entry = shape(quote=TEXT, status=one_of(STATUSES), row=one_of(row.id for row in rows), value=_VALUE)
        return self._llm.ask_for_list(prompt, "observations", entry, speech, len(speech.split()) + 6)

    def _with_likeliest_options(self, rows: Iterable[Row], scores: Floats) -> Iterator[Row]:
        """A row may list thousands of options, such as every drug."""
        for row in rows:
            if len(row.options) > _MOST_OPTIONS and (row.id, row.options[0]) in self._targets:
                likeliest = sorted(row.options, key=lambda option: -scores[self._targets[row.id, option]])
                row = Row(row.id, row.name, row.value_type, tuple(likeliest[:_MOST_OPTIONS]), group=row.group)
            yield row

    def _passages(self, chart: LabelledChart) -> Iterator[Example]:
        """A labelled chart in pieces the size of a segment, with each value beside the statement that it came from."""
        if not chart.transcript or not (reading := self._local.listen(Speech.of(chart.transcript))).statements:
            return
        heard, everything = [*map(Heard, reading.statements)], range(len(reading.statements))
        scores = self._shortlist.scores(reading, everything)
        entries = defaultdict(list)
        for entry in chart.entries:
            row, label = entry.row, Label(entry.row, entry.written)
            target = target_of(label, self._targets)
            at = None if target is None else place(label, self._flowsheet[row], heard, scores[:, target])
            if at is not None:
                quote = _text(reading, range(at, at + 1)).strip(" .,;")
                entries[at].append({"quote": quote, "status": "current", "row": row, "value": label.value})
        for passage in batched(everything, _IN_AN_EXAMPLE, strict=False):
            speech = f"Segment: {quoted(_text(reading, range(passage[0], passage[-1] + 1)))}"
            yield Example(chart.transcript, speech, {"observations": [each for at in passage for each in entries[at]]})


def rows_text(rows: Iterable[Row]) -> str:
    def name(row: Row) -> str:
        return f"{row.group}: " * bool(row.group) + " / ".join((row.name, *row.synonyms))

    lines = ([row.id, name(row), row.value_type, *filter(None, [row.options or row.unit])] for row in rows)
    return "\n".join(map(quoted, lines))


def _words(reading: Reading, statements: range) -> Stretch:
    """With the punctuation that follows them."""
    edges = (reading.statements[at : at + 1] for at in (statements.start, statements.stop))
    return Stretch(*(next_one[0].start if next_one else len(reading.dictation.words) for next_one in edges))


def _text(reading: Reading, statements: range) -> str:
    return " ".join(each.quote for each in reading.dictation.evidence(*_words(reading, statements)))


def _around(reading: Reading, segment: range) -> range:
    return range(max(segment.start - _CONTEXT, 0), min(segment.stop + _CONTEXT, len(reading.statements)))


def _halves(statements: range) -> list[range]:
    middle = len(statements) // 2
    return [statements[:middle], statements[middle:]] if middle else []


def _at_most(statements: range, size: int) -> Iterator[range]:
    count = -(-len(statements) // size)
    return (statements[at * len(statements) // count : (at + 1) * len(statements) // count] for at in range(count))
