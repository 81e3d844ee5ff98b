"""Clinical speech to chart-ready data, with evidence for every value."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.7.0"

if TYPE_CHECKING:
    from clinscribe.entities.extractor import EntityExtractor as EntityExtractor
    from clinscribe.entities.result import Entity as Entity
    from clinscribe.entities.result import TaggedTranscript as TaggedTranscript
    from clinscribe.errors import ClinscribeError as ClinscribeError
    from clinscribe.errors import InputError as InputError
    from clinscribe.errors import LLMError as LLMError
    from clinscribe.errors import ModelError as ModelError
    from clinscribe.export.fhir.bundle import to_fhir as to_fhir
    from clinscribe.export.filing import Filing as Filing
    from clinscribe.export.filing import Signature as Signature
    from clinscribe.export.hl7 import to_hl7 as to_hl7
    from clinscribe.export.html import to_html as to_html
    from clinscribe.export.spreadsheet import to_csv as to_csv
    from clinscribe.flowsheet.extractor import FlowsheetExtractor as FlowsheetExtractor
    from clinscribe.flowsheet.live import Change as Change
    from clinscribe.flowsheet.live import LiveChart as LiveChart
    from clinscribe.flowsheet.result import Chart as Chart
    from clinscribe.flowsheet.result import Observation as Observation
    from clinscribe.flowsheet.row import Row as Row
    from clinscribe.flowsheet.row import ValueType as ValueType
    from clinscribe.flowsheet.sheet import Flowsheet as Flowsheet
    from clinscribe.orders.extractor import OrderExtractor as OrderExtractor
    from clinscribe.orders.result import Order as Order
    from clinscribe.orders.result import OrderSheet as OrderSheet
    from clinscribe.reading.audio.recogniser import Recogniser as Recogniser
    from clinscribe.record.extractor import RecordExtractor as RecordExtractor
    from clinscribe.record.result import Note as Note
    from clinscribe.record.result import Statement as Statement
    from clinscribe.record.template import Field as Field
    from clinscribe.record.template import Template as Template
    from clinscribe.runtime.chat.examples import Shots as Shots
    from clinscribe.runtime.chat.llm import LLM as LLM
    from clinscribe.synthesis.pipeline import synthesize as synthesize
    from clinscribe.transcript import Evidence as Evidence
    from clinscribe.transcript import Failure as Failure
    from clinscribe.transcript import SetAside as SetAside
    from clinscribe.transcript import Transcript as Transcript
    from clinscribe.transcript import Turn as Turn

# Imported on first use, so that `clinscribe --help` does not wait for the model runtime.
_HOMES = {
    "entities.extractor": ("EntityExtractor",),
    "entities.result": ("Entity", "TaggedTranscript"),
    "errors": ("ClinscribeError", "InputError", "LLMError", "ModelError"),
    "export.fhir.bundle": ("to_fhir",),
    "export.filing": ("Filing", "Signature"),
    "export.hl7": ("to_hl7",),
    "export.html": ("to_html",),
    "export.spreadsheet": ("to_csv",),
    "flowsheet.extractor": ("FlowsheetExtractor",),
    "flowsheet.result": ("Chart", "Observation"),
    "flowsheet.row": ("Row", "ValueType"),
    "flowsheet.sheet": ("Flowsheet",),
    "flowsheet.live": ("Change", "LiveChart"),
    "orders.extractor": ("OrderExtractor",),
    "orders.result": ("Order", "OrderSheet"),
    "reading.audio.recogniser": ("Recogniser",),
    "record.extractor": ("RecordExtractor",),
    "record.result": ("Note", "Statement"),
    "record.template": ("Field", "Template"),
    "runtime.chat.examples": ("Shots",),
    "runtime.chat.llm": ("LLM",),
    "synthesis.pipeline": ("synthesize",),
    "transcript": ("Evidence", "Failure", "SetAside", "Transcript", "Turn"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"clinscribe.{module}"), name)
    raise AttributeError(f"module 'clinscribe' has no attribute {name!r}")
