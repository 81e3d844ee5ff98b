"""Reasons to refuse a request. As with every error, the message holds no speech."""

from clinscribe.errors import ClinscribeError


class Refusal(ClinscribeError):
    status = 400


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class NotDelivered(Refusal):
    status = 502


class Overloaded(Refusal):
    status = 503
