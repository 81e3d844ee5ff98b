"""Errors that name a cause and a remedy. They cite positions, never patient speech."""


class ClinscribeError(Exception):
    """Anything that the user can put right."""


class InputError(ClinscribeError):
    """A transcript, flowsheet or labelled file cannot be read."""


class ModelError(ClinscribeError):
    """A model is missing or damaged."""
