"""Seeded variations on the corpus: renamed flowsheets, new dictations and a recogniser's noise."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from clinscribe.flowsheet.local.cards import phrase
from clinscribe.flowsheet.local.targets import Label
from clinscribe.flowsheet.row import Row, ValueType
from clinscribe.flowsheet.train.corpus import Concept, Span, Ward
from clinscribe.language.numbers import in_digits
from clinscribe.language.vocabulary import table
from clinscribe.training.noise import ALTERNATIVES, NUMBER, Recogniser, one_wording

_FRAMES = table("frames", Path(__file__).parent)
# A row that is itself about the past, a plan or someone else would be right to take a framed statement.
_UNFRAMEABLE = re.compile(
    r"hist|hx|last|prev|prior|baseline|admi|goal|target|plan|order|due|next|visit|family|carer|caregiver|fall|birth|usual",
    re.IGNORECASE,
)


class Speaker:
    """Draws dictations for one corpus file."""

    def __init__(self, ward: Ward, rng: Random) -> None:
        self.ward, self._rng = ward, rng
        self.is_vocabulary = any(ALTERNATIVES.search(span.text) for line in ward.lines for span in line)
        self._unread: list[list[Span]] = []
        self._by_row: defaultdict[str, list[Span]] = defaultdict(list)
        for line in ward.lines:
            for span in self._chosen(line):
                if self._stands_alone(span):
                    self._by_row[span.labels[0].key].append(span)
        self._keys = sorted(self._by_row)

    def _stands_alone(self, span: Span) -> bool:
        if span.standing != "current" or not span.labels or "{" in span.text:
            return False
        names = " ".join(self.ward.concepts[span.labels[0].key].names)
        heard, named = phrase(span.text), phrase(names)
        has_its_side = bool(heard.sides) or not named.sides
        return has_its_side and bool(heard.stems & named.stems - phrase("left right").stems)

    def _chosen(self, line: list[Span]) -> list[Span]:
        return [s._replace(text=one_wording(s.text, self._rng)) for s in line]

    def written(self) -> list[Span]:
        """Each line once, before any comes again."""
        if not self._unread:
            self._unread = self._rng.sample(self.ward.lines, len(self.ward.lines))
        return self._chosen(self._unread.pop())

    def composed(self) -> list[Span]:
        """A statement out of its context, perhaps turned into a trap."""
        if not self._keys:
            return self.written()
        rng = self._rng
        key = rng.choice(self._keys)
        first, second = rng.choices(self._by_row[key], k=2)
        roll = rng.random()
        if roll < 0.55 or not self._can_frame(first):
            return [first]
        differs = self.ward.concepts[key].value_type != ValueType.MULTI_SELECT and (
            [k for k, _ in first.labels] == [k for k, _ in second.labels] and first.labels != second.labels
        )
        if roll < 0.7:
            if differs and rng.random() < 0.25:
                late = Span(rng.choice(_FRAMES["late_corrections"]))
                return [first._replace(standing="corrected"), Span(", "), self._another(first), late, second]
            correction = Span(rng.choice(_FRAMES["corrections"]))
            if slip := _misspoken(first, rng):
                return [slip[0], correction, slip[1]]
            return [first._replace(standing="corrected"), correction, second] if differs else [first]
        standing = rng.choice(("past", "past", "planned", "conditional", "other_person"))
        trap = Span(_framed(first.text, standing, rng), standing, first.labels)
        if trap.text.endswith(first.text) and rng.random() < 0.35 and self._can_frame(other := self._another(first)):
            return [trap, Span(rng.choice((" and ", " and ", ", "))), other._replace(standing=standing), Span(".")]
        if not differs or rng.random() < 0.4:
            return [trap]
        if standing == "other_person":
            return [trap, Span(". "), second._replace(text=f"the patient's {second.text}")]
        pair = [trap, Span(rng.choice((", ", ". "))), second._replace(text=_framed(second.text, "now", rng))]
        return pair if rng.random() < 0.7 else pair[::-1]

    def _another(self, span: Span) -> Span:
        keys = [key for key in self._keys if key != span.labels[0].key] or self._keys
        return self._rng.choice(self._by_row[self._rng.choice(keys)])

    def _can_frame(self, span: Span) -> bool:
        return not any(_UNFRAMEABLE.search(" ".join(self.ward.concepts[key].names)) for key, _ in span.labels)


def _framed(text: str, kind: str, rng: Random) -> str:
    return rng.choice(_FRAMES[kind]).format(text)


def _misspoken(span: Span, rng: Random) -> tuple[Span, Span] | None:
    """The statement with a wrong number, and the bare right number that follows it."""
    (key, value), *others = span.labels
    if others or NUMBER.findall(span.text) != [value] or value is None:
        return None
    wrong = in_digits(abs(float(value) + rng.choice((-1, 1)) * rng.choice((1, 2, 10 if float(value) > 30 else 3))))
    before, after = NUMBER.split(span.text)
    if wrong == value:
        return None
    return Span(before + wrong, "corrected", (Label(key, wrong),)), span._replace(text=value + after)


def joined(passages: Sequence[list[Span]], rng: Random) -> list[Span]:
    spans: list[Span] = []
    for passage in passages:
        if spans:
            spans.append(Span(" " if spans[-1].text.endswith((".", "?")) else rng.choice(_FRAMES["joins"])))
        spans += passage
    return [*spans, Span(".")] if rng.random() < 0.7 and not spans[-1].text.endswith(".") else spans


def recognised(spans: list[Span], rng: Random) -> list[Span]:
    recognise = Recogniser(rng)
    return [span._replace(text=recognise(span.text)) for span in spans]


def renamed(key: str, concept: Concept, used: Iterable[str | None], rng: Random) -> tuple[Row, dict[str, str]]:
    """The row as some other hospital might have built it, and its new spelling of each option."""
    options = list(concept.options)
    if len(options) > 5 and rng.random() < 0.7:
        kept = {*used, *rng.sample(options, 4)}
        options = [option for option in options if option in kept]
    if rng.random() < 0.3:
        rng.shuffle(options)
    variety = rng.choice((0, 0.5, 1))
    spelled = {option: rng.choice(concept.options[option]) if rng.random() < variety else option for option in options}
    if len(set(spelled.values())) < len(options):
        spelled = {option: option for option in options}
    unit = concept.unit if rng.random() < 0.8 else None
    group = concept.group if rng.random() < 0.15 else None
    return Row(key, rng.choice(concept.names), concept.value_type, tuple(spelled.values()), unit, group), spelled
