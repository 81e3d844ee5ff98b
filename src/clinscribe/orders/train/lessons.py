"""What each training step reads: corpus consultations, varied afresh each time, and labelled visits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from clinscribe.language.talk import Talk
from clinscribe.orders.gold import LabelledOrder
from clinscribe.orders.train.corpus import Line, Mark, Script, marked
from clinscribe.orders.train.frames import framed
from clinscribe.orders.train.material import Material
from clinscribe.orders.train.variations import varied
from clinscribe.training.files import endless
from clinscribe.training.noise import Recogniser

_WORDS_IN_A_STEP = 1500
_FRAMED_IN_A_STEP = 14
_SCENE_LENGTH = 1000  # characters
_LABELLED_SHARE = 0.08


@dataclass(frozen=True)
class Example:
    """Either `marks`, which label the words, or `orders`, which do not say exactly where they were said."""

    talk: Talk
    marks: Sequence[Mark] = ()
    orders: Sequence[LabelledOrder] | None = None


def lessons(material: Material, steps: int, rng: Random) -> Iterator[list[Example]]:
    scripts, visits = endless(material.scripts, rng), endless(material.visits, rng)
    for step in range(steps):
        examples = []
        # The model itself finds where a labelled order was said, so it must have learned something first.
        if material.visits and step > 0.15 * steps and rng.random() < _LABELLED_SHARE:
            visit = next(visits)
            assert visit.transcript
            recognise = Recogniser(rng)
            turns = tuple(replace(turn, text=recognise(turn.text)) for turn in visit.transcript.turns)
            examples.append(Example(Talk.of(replace(visit.transcript, turns=turns)), orders=visit.orders))
        for _ in range(_FRAMED_IN_A_STEP if "medication" in material.names else 0):
            script = framed(material.names, rng)
            if rng.random() < 0.1:
                script = _joined(script, rng.choice(material.scripts))
            examples.append(Example(*marked(varied(script, {}, rng))))
        while sum(len(example.talk.words) for example in examples) < _WORDS_IN_A_STEP:
            script = next(scripts)
            if _length(script) < _SCENE_LENGTH and rng.random() < 0.2:
                script = _joined(script, rng.choice(material.scripts))
            examples.append(Example(*marked(varied(script, material.names, rng))))
        yield [example for example in examples if example.talk.words]


def _length(script: Script) -> int:
    return sum(len(span.text) for line in script for span in line.spans)


def _joined(first: Script, second: Script) -> Script:
    """Two scenes as one visit, so that each must be read past the other's drugs and problems."""

    def things(script: Script) -> set[str]:
        mentions = (span for line in script for span in line.spans if span.kind)
        return {"followup" if span.kind == "followup" else span.text.lower() for span in mentions}

    if things(first) & things(second) or _length(second) > _SCENE_LENGTH:
        return first
    return first + [
        Line(line.speaker, [span._replace(keys=tuple(f"2 {key}" for key in span.keys)) for span in line.spans])
        for line in second
    ]
