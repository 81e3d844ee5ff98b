"""Consultations to medication, lab, imaging and follow-up orders."""
