"""A filing as text, in the format that was asked for."""

import json

from clinscribe.entities.result import TaggedTranscript
from clinscribe.errors import InputError
from clinscribe.export.conll import conll
from clinscribe.export.filing import Filing
from clinscribe.export.html import to_html
from clinscribe.export.markdown import markdown
from clinscribe.export.spreadsheet import to_csv
from clinscribe.record.result import Note

# These need a patient, and have no place for a failure or for what was set aside.
FOR_AN_EHR = ("fhir", "hl7")


def written(filing: Filing, form: str, position: int = 0, row_system: str | None = None) -> str:
    """`position` counts the filings before it in the same file."""
    match form, filing.draft:
        case "jsonl", draft:
            return json.dumps(draft.to_dict()) + "\n"
        case "fhir", _:
            from clinscribe.export.fhir.bundle import to_fhir  # its codes would slow every command's start

            return json.dumps(to_fhir(filing, row_system=row_system)) + "\n"
        case "hl7", _:
            from clinscribe.export.hl7 import to_hl7

            return to_hl7(filing) + "\n"
        case "csv", _:
            return to_csv(filing, with_header=not position)
        case "html", _:
            return to_html(filing, position)
        case "markdown", Note() as note:
            return markdown(note, filing.signature.name if filing.signature else None) + "\n"
        case "conll", TaggedTranscript() as tagged:
            return conll(tagged)
    raise InputError("This task has no such format. Choose another.")
