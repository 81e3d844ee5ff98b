"""FHIR R4. Each kind of resource is made as a draft, and `bundle` then gives it its standing."""
