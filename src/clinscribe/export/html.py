"""One report that loads nothing and runs nothing, with each value's words marked in the transcript."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path

from clinscribe.entities.result import Entity, TaggedTranscript
from clinscribe.export.filing import Filing
from clinscribe.export.lines import lines_of, withdrawn_lines
from clinscribe.export.plain import printable
from clinscribe.runtime.extractor import Draft
from clinscribe.transcript import Evidence, Turn

_OPENING = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Report &middot; clinscribe</title>
<style>
{}</style>
<h1>clinscribe report</h1>
"""
_OUTLINES = "A dashed outline marks what is absent, possible, past or about another person."

# The commonest types keep their colours in both languages. Others are spread around the colour wheel.
_HUES = {
    **dict.fromkeys(("problem", "DISEASESYMTOM"), 20),
    **dict.fromkeys(("drug", "DRUGCHEMICAL"), 255),
    **dict.fromkeys(("dose", "UNITCALIBRATOR"), 205),
    **dict.fromkeys(("test", "DIAGNOSTICS"), 150),
    **dict.fromkeys(("procedure", "SURGERY"), 310),
    **dict.fromkeys(("anatomy", "ORGAN"), 65),
    **dict.fromkeys(("time", "DATETIME"), 105),
}


def to_html(filing: Filing, position: int = 0) -> str:
    """A page may hold several. Only the one at position 0 opens it."""
    draft, signature = filing.draft, filing.signature
    standing = "A draft, to be reviewed and signed."
    if signature:
        standing = f"{'Amended' if filing.earlier else 'Signed'} by {signature.name}, {signature.at:%Y-%m-%d %H:%M %Z}."
    spoken = f" Spoken {draft.at:%Y-%m-%d %H:%M %Z}".rstrip() + "." if draft.at else ""
    roles = "; ".join(f"{name}, {role}" for name, role in draft.inferred_roles.items())
    notes = f"{standing}{spoken} Model: {draft.engine.name} {draft.engine.version}."
    lines = [f"<section><h2>{_text(draft.title)}</h2>"]
    if draft.error:
        lines.append(f'<p class="failed">Failed. {_text(draft.error)}</p>')
    else:
        lines.append(f'<p class="note">{_text(notes + f" Roles were inferred: {roles}." * bool(roles))}</p>')
        lines += (f"<p>Withdrawn: <del>{_text(' '.join(line.summary))}</del></p>" for line in withdrawn_lines(filing))
        lines += _entities(draft) if isinstance(draft, TaggedTranscript) else _beside_transcript(draft, position)
    opening = "" if position else _OPENING.format(Path(__file__).with_name("report.css").read_text(encoding="utf-8"))
    return opening + "\n".join([*lines, "</section>\n"])


def _beside_transcript(draft: Draft, position: int) -> Iterator[str]:
    def links(evidence: Sequence[Evidence]) -> str:
        quotes = (f'<a href="#q{position}-{e.turn}-{e.start}">&ldquo;{_text(e.quote)}&rdquo;</a>' for e in evidence)
        return " ".join(quotes) or '<span class="note">Not in the transcript.</span>'

    found, quoted = [*lines_of(draft)], defaultdict(list)
    yield '<div class="sides"><div><table>' if found else '<div class="sides"><div>There are no values.<table>'
    for line in found:
        name, value, more = map(_text, line.summary)
        flags = "".join(f' <span class="flag">{_text(flag.replace("_", " "))}</span>' for flag in line.flags)
        yield f"<tr><th>{name}<td><b>{value}</b> {more}{flags}<br>{links(line.evidence)}"
        for each in line.evidence:
            quoted[each.turn].append((each.start, each.end, "value"))
    yield "</table><h3>Set aside</h3><table>" if draft.set_aside else ""
    for item in draft.set_aside:
        yield f"<tr><th>{_text(item.why.replace('_', ' '))}<td>{links(item.evidence)}"
        for each in item.evidence:
            quoted[each.turn].append((each.start, each.end, "aside"))
    yield "</table></div><div>"
    for turn in draft.turns:
        yield _turn(turn, "".join(_highlighted(turn, quoted[turn.number], f"q{position}-{turn.number}")))
    yield "</div></div>"


def _highlighted(turn: Turn, spans: list[tuple[int, int, str]], anchor: str) -> Iterator[str]:
    """Spans may overlap, so the text is cut at every edge."""
    waiting, reach = sorted(spans, reverse=True), {"value": 0, "aside": 0}
    for start, end in pairwise(sorted({0, len(turn.text), *(edge for span in spans for edge in span[:2])})):
        while waiting and waiting[-1][0] <= start:
            _, until, kind = waiting.pop()
            reach[kind] = max(reach[kind], until)
        text, marked = _text(turn.text[start:end]), [kind for kind, until in reach.items() if until > start]
        yield f'<mark class="{marked[0]}"><span id="{anchor}-{start}">{text}</span></mark>' if marked else text


def _entities(tagged: TaggedTranscript) -> Iterator[str]:
    yield f'<p class="note">{_OUTLINES if tagged.entities else "No entities were found."}</p><div class="entities">'
    unread = {evidence.turn for item in tagged.set_aside if item.why == "other_language" for evidence in item.evidence}
    if refused := sum(item.why not in ("other_language", "heading") for item in tagged.set_aside):
        yield f'<p class="note">Proposals that were set aside: {refused}.</p>'
    for turn, entities in tagged.by_turn():
        note = ' <span class="failed">Not read: another language.</span>' * (turn.number in unread)
        yield _turn(turn, "".join(_marked(turn, entities)) + note)
    yield "</div>"


def _turn(turn: Turn, speech: str) -> str:
    speaker = _text(f"{turn.number} {turn.speaker or ''}".strip())
    return f'<div class="turn"><span class="speaker">{speaker}</span><p>{speech}</p></div>'


def _marked(turn: Turn, entities: Sequence[Entity]) -> Iterator[str]:
    at = 0
    for entity in entities:
        doubt = entity.assertion if entity.assertion != "present" else None
        label = f"{entity.type} · {doubt.replace('_', ' ')}" if doubt else entity.type
        hue = _HUES.get(entity.type, 137 * sum(map(ord, entity.type)) % 360)
        sure = "" if entity.confidence is None else f' title="{min(entity.confidence, 0.99):.0%} sure"'
        yield _text(turn.text[at : entity.start])
        yield (
            f'<mark class="{f"doubted {doubt}" if doubt else "present"}" style="--hue: {hue}" '
            f'data-label="{_text(label)}"{sure}>{_text(entity.text)}</mark>'
        )
        at = entity.end
    yield _text(turn.text[at:])


def _text(text: str) -> str:
    """In ASCII, so that the page is right whatever encoding the terminal has."""
    return escape(printable(text)).encode("ascii", "xmlcharrefreplace").decode()
