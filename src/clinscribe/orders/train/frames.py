"""Short generated passages in which the same details go with an order and with every kind of non-order."""

from pathlib import Path
from random import Random

from clinscribe.language.vocabulary import table
from clinscribe.orders.train.corpus import Line, Script, Span
from clinscribe.orders.train.variations import Names
from clinscribe.training.noise import one_wording

_FRAMES = table("frames", Path(__file__).parent)
_CHANCES = {"dose": 0.85, "route": 0.15, "freq": 0.75, "dur": 0.3}
_DESCRIBED = ("new", "change", "renew")


def framed(names: Names, rng: Random) -> Script:
    script: Script = []
    kinds = [*rng.choices([*names, "medication"], k=rng.choice((0, 1, 1, 1, 2, 3))), "followup"]
    for number, kind in enumerate(kinds if len(kinds) == 1 or rng.random() < 0.1 else kinds[:-1]):
        frames = _FRAMES.get(kind, _FRAMES["test"])
        [status] = rng.choices(list(frames), [len(wordings) for wordings in frames.values()])
        frame = one_wording(rng.choice(frames[status]), rng)
        speaker = "Patient" if frame.startswith("P:") else "Doctor"
        before, after = frame.removeprefix("P:").split("{}")
        spans = [Span(before), *_thing(kind, status, (f"frame {number}",), names, rng), Span(after)]
        if script and script[-1].speaker == speaker and before:
            script[-1].spans[-1:] = [Span(rng.choice((". ", ". ", ", and ", ", but ", ", "))), *spans, Span(".")]
        else:
            script.append(Line(speaker, [*spans, Span(".")]))
    return script


def _thing(kind: str, status: str, keys: tuple[str, ...], names: Names, rng: Random) -> list[Span]:
    def said(bank: str) -> str:
        return one_wording(rng.choice(_FRAMES["details"][bank]), rng)

    def detail(role: str, bank: str = "") -> Span:
        return Span(said(bank or role), keys, None, role) if status in _DESCRIBED else Span(said(bank or role))

    name = Span(said("visit") if kind == "followup" else rng.choice(names[kind]), keys, kind, status)
    if kind == "followup":
        spans = [name, detail("when", "interval")]
    elif kind == "medication":
        roles = [role for role, chance in _CHANCES.items() if rng.random() < chance]
        # A hold may have a duration of its own.
        spans = [name, *(Span(said(r), keys, None, r) if (r, status) == ("dur", "stop") else detail(r) for r in roles)]
        spans[1:1] = [Span("to")] * (status == "change" and len(spans) > 1)
    else:
        spans = [
            *[detail("site")] * (kind == "imaging"),
            name,
            *[detail("when")] * (status != "past" and rng.random() < 0.5),
        ]
    return [piece for span in spans for piece in (Span(" "), span)][1:]
