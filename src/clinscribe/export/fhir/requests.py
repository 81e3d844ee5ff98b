"""Orders as MedicationRequests and ServiceRequests."""

from collections.abc import Iterator

from clinscribe.export.fhir.dosage import dosage, site_of
from clinscribe.export.fhir.elements import SNOMED, Json, Made, cautions, concept
from clinscribe.export.filing import Filing, numbered
from clinscribe.orders.result import Order, OrderSheet

_CATEGORIES = {
    "lab": concept(SNOMED, "108252007", "Laboratory procedure"),
    "imaging": concept(SNOMED, "363679005", "Imaging"),
    "followup": {"text": "Follow-up"},
}
_ACTIONS = {"change": "Changes a current prescription.", "renew": "Renews a current prescription."}


def requests(filing: Filing, sheet: OrderSheet) -> Iterator[Made]:
    """An order whose words or reason are amended is another order, and the first is withdrawn."""
    for key, order in numbered(
        ((each.order_type, each.action, each.description, each.reason), each) for each in sheet.orders
    ):
        resource = {
            **(_medication(order) if order.order_type == "medication" else _service(order)),
            "id": filing.id_of("Request", key),
            "status": "draft",
            "intent": "proposal",
            "doNotPerform": True if order.action == "stop" else None,
            "authoredOn": filing.at.isoformat(),
            "reasonCode": [{"text": order.reason}],
            "note": [{"text": order.description if order.action == "stop" else _ACTIONS.get(order.action)}],
        }
        resource["note"] += cautions(order.flags)
        yield Made(resource, order.evidence)


def _medication(order: Order) -> Json:
    product = " ".join(str(order.details[key]) for key in ("drug", "strength", "form") if key in order.details)
    return {
        "resourceType": "MedicationRequest",
        "medicationCodeableConcept": {"text": product if "drug" in order.details else order.description},
        "dosageInstruction": [] if order.action == "stop" else [dosage(order)],
    }


def _service(order: Order) -> Json:
    return {
        "resourceType": "ServiceRequest",
        "category": [_CATEGORIES[order.order_type]],
        "code": {"text": order.description},
        "bodySite": [{"text": site_of(order.details)}],
        "occurrenceTiming": {"code": {"text": order.details.get("interval") or order.details.get("timing")}},
    }
