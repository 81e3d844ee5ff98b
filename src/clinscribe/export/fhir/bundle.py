"""A filing as one transaction. Each entry is a PUT to an id of its own, so sending it again changes nothing."""

from collections.abc import Iterable

from clinscribe.entities.result import TaggedTranscript
from clinscribe.export.fhir.composition import composition
from clinscribe.export.fhir.elements import TERMS, Json, Made, concept, pruned
from clinscribe.export.fhir.observations import ROW_SYSTEM, observations
from clinscribe.export.fhir.requests import requests
from clinscribe.export.filing import Filing, Signature
from clinscribe.flowsheet.result import Chart
from clinscribe.orders.result import OrderSheet
from clinscribe.record.result import Note


def to_fhir(filing: Filing, *, row_system: str | None = None, delivered: int | None = None) -> Json:
    """`row_system` names the code system of the row ids.

    `delivered` is the position of the last earlier filing that the EHR is known to hold. What it has is left out.
    """
    system = row_system or ROW_SYSTEM
    *versions, now = (_resources(each, system) for each in (*filing.earlier, filing))
    before = {id: made for version in versions for id, made in version.items()}
    resources = []
    for id, (resource, evidence) in now.items():
        if delivered is not None and all(version.get(id) == now[id] for version in versions[delivered:]):
            continue  # the EHR may have carried out an order since, and must not be told to start it again
        if filing.signature:
            resource = _signed(resource, filing.signature, is_changed=id in before and before[id].resource != resource)
        resources += [resource, _provenance(filing, Made(resource, evidence))]
    if filing.signature:
        withdrawn = [{**made.resource, "status": "entered-in-error"} for id, made in before.items() if id not in now]
        resources += (each for gone in withdrawn for each in (gone, _provenance(filing, Made(gone, ()))))
    return pruned({"resourceType": "Bundle", "type": "transaction", "entry": [*map(_entry, resources)]})


def _resources(filing: Filing, system: str) -> dict[str, Made]:
    filed = {"subject": {"reference": filing.patient}, "encounter": {"reference": filing.encounter}}
    made: Iterable[Made] = ()
    match draft := filing.draft:
        case Chart():
            made = observations(filing, draft, system)
        case OrderSheet():
            made = requests(filing, draft)
        case Note() | TaggedTranscript():
            made = composition(filing, draft)
    return {resource["id"]: Made({**_identified(resource), **filed}, evidence) for resource, evidence in made}


def _identified(resource: Json) -> Json:
    identifier = {"system": "urn:ietf:rfc:3986", "value": f"urn:uuid:{resource['id']}"}
    return {**resource, "identifier": identifier if resource["resourceType"] == "Composition" else [identifier]}


def _signed(resource: Json, signature: Signature, is_changed: bool) -> Json:
    signer, at = _signer(signature), signature.at.isoformat()
    status = "amended" if is_changed else "final"
    if resource["resourceType"] == "Observation":
        return {**resource, "status": status, "issued": at, "performer": [signer]}
    if resource["resourceType"] == "Composition":
        return {
            **resource,
            "status": status,
            "author": [signer],
            "attester": [{"mode": "legal", "time": at, "party": signer}],
        }
    ordered = {**resource, "status": "active", "intent": "order", "requester": signer}
    if not resource["doNotPerform"]:
        return ordered
    # With doNotPerform as well, this would say that a ban had been lifted.
    return {
        **ordered,
        "status": "stopped" if "medicationCodeableConcept" in resource else "revoked",
        "doNotPerform": None,
    }


def _signer(signature: Signature) -> Json:
    return {"reference": signature.practitioner, "display": signature.name}


def _provenance(filing: Filing, made: Made) -> Json:
    engine, signature = filing.draft.engine, filing.signature
    agents = {"assembler": {"display": f"{engine.name} {engine.version}"}, "attester": signature and _signer(signature)}
    return {
        "resourceType": "Provenance",
        "id": filing.id_of("Provenance", made.resource["id"], signature and signature.at.isoformat()),
        "target": [{"reference": f"urn:uuid:{made.resource['id']}"}],
        "recorded": (signature.at if signature else filing.at).isoformat(),
        "agent": [
            {"type": concept(f"{TERMS}/provenance-participant-type", kind), "who": who}
            for kind, who in agents.items()
            if who
        ],
        "entity": [
            {
                "role": "source",
                "what": {"identifier": {"value": f"turn {e.turn}, {e.start}-{e.end}"}, "display": e.quote},
            }
            for e in made.evidence
        ],
    }


def _entry(resource: Json) -> Json:
    request = {"method": "PUT", "url": f"{resource['resourceType']}/{resource['id']}"}
    return {"fullUrl": f"urn:uuid:{resource['id']}", "resource": resource, "request": request}
