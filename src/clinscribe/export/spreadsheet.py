"""CSV in which no cell can be taken for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping

from clinscribe.export.filing import Filing
from clinscribe.export.lines import COLUMNS, lines_of, withdrawn_lines
from clinscribe.export.plain import printable
from clinscribe.transcript import Evidence, filing_of

# Where the list separator is a semicolon, a cell also starts after each of those.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"]*[=+\-@＝＋－＠])")


def to_csv(filing: Filing, with_header: bool = True) -> str:
    """A line for each value, each thing set aside, or a failure. `status` says which."""
    own = COLUMNS[type(filing.draft)]
    names = ("id", "patient", "encounter", "at", "status", *own, "confidence", "flags", "turns", "evidence", "note")
    file = io.StringIO()
    writer = csv.DictWriter(file, names, extrasaction="ignore", lineterminator="\n")
    if with_header:
        writer.writeheader()
    for line in _lines(filing):
        cells = {**line, "id": filing.draft.id, **filing_of(filing.draft)}
        writer.writerow({k: _FORMULA.sub("'", printable(v)) if isinstance(v, str) else v for k, v in cells.items()})
    return file.getvalue()


def _lines(filing: Filing) -> Iterator[Mapping[str, object]]:
    draft, signature = filing.draft, filing.signature
    found = [*lines_of(draft)]
    standing = {"status": "signed", "note": f"Signed by {signature.name}"} if signature else {"status": "draft"}
    withdrawn = withdrawn_lines(filing)
    gone = {**standing, "status": "withdrawn", "confidence": None, "flags": None}
    yield from ({**line.columns, **gone, **_quoted(line.evidence)} for line in withdrawn)
    if not (found or withdrawn):
        yield {"status": "failed" if draft.error else "nothing found", "note": draft.error}
    for line in found:
        trust = {"confidence": line.confidence, "flags": "; ".join(line.flags)}
        yield {**line.columns, **standing, **trust, **_quoted(line.evidence)}
    for item in draft.set_aside:
        yield {"status": "set aside", "note": item.why, **_quoted(item.evidence)}


def _quoted(evidence: Iterable[Evidence]) -> dict[str, str]:
    turns = dict.fromkeys(str(each.turn) for each in evidence)
    return {"turns": " ".join(turns), "evidence": " … ".join(each.quote for each in evidence)}
