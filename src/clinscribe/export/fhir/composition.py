"""A note, or a list of entities, as a Composition."""

from collections import defaultdict
from html import escape

from clinscribe.entities.result import TaggedTranscript
from clinscribe.export.fhir.elements import LOINC, Json, Made, concept
from clinscribe.export.filing import Filing
from clinscribe.export.markdown import heading
from clinscribe.record.result import Note


def composition(filing: Filing, draft: Note | TaggedTranscript) -> list[Made]:
    if isinstance(draft, Note):
        kind, title = concept(LOINC, "11488-4", "Consult note"), "Consultation note"
        sections = {heading(field): [text] for field, text in draft.record.items() if text}
        evidence = [quote for each in draft.statements for quote in each.evidence]
    else:
        kind, title = {"text": "Entities found in speech"}, "Entities found in speech"
        sections = defaultdict(list)
        for each in draft.entities:
            doubt = f" ({each.assertion.replace('_', ' ')})" if each.assertion not in (None, "present") else ""
            sections[each.type].append(each.text + doubt)
        evidence = [quote for each in draft.entities for quote in each.evidence]
    resource = {
        "resourceType": "Composition",
        "id": filing.id_of("Composition", title),
        "status": "preliminary",
        "type": kind,
        "date": filing.at.isoformat(),
        "author": [{"display": draft.engine.name}],
        "title": title,
        "section": [{"title": name, "text": _narrative(lines)} for name, lines in sections.items()],
    }
    return [Made(resource, tuple(dict.fromkeys(evidence)))] if sections else []


def _narrative(lines: list[str]) -> Json:
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in lines)
    return {"status": "additional", "div": f'<div xmlns="http://www.w3.org/1999/xhtml">{paragraphs}</div>'}
