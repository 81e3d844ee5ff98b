"""A note as Markdown."""

import re

from clinscribe.export.plain import printable
from clinscribe.record.result import Note
from clinscribe.transcript import UNGROUNDED

TO_CHECK = ("unsupported", "unclear", "retracted", "conflicting", "other_language", "no_field", "omitted")

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&]|^[-+]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")


def markdown(note: Note, signer: str | None = None) -> str:
    """Fields that were not discussed are left out. Those that the model cannot fill say so."""
    title = _text(note.title)
    if note.error:
        return f"# {title}\n\n**Failed.** {_text(note.error)}\n"
    parts = [f"# {title}", f"Signed by {_text(signer)}." if signer else "Draft, to be reviewed and signed."]
    for field, text in note.record.items():
        if text or field in note.unfilled:
            parts += [f"## {_text(heading(field))}", _text(text) or "*The model cannot fill this field.*"]
    if not note.statements:
        parts.append("Nothing was found to record.")
    if doubtful := [item for item in note.set_aside if item.why in TO_CHECK]:
        quotes = (" ".join(each.quote for each in item.evidence) for item in doubtful)
        lines = (f'- Turn {item.evidence[0].turn}: "{_text(q)}"' for item, q in zip(doubtful, quotes, strict=True))
        parts += ["---", "Heard, but not written up:", "\n".join(lines)]
    if ungrounded := note.set_aside.count(UNGROUNDED):
        parts.append(f"Statements by the LLM that were left out, since nobody said them: {ungrounded}.")
    return "\n\n".join(parts) + "\n"


def heading(field: str) -> str:
    return field[0].upper() + field[1:].replace("_", " ")


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
