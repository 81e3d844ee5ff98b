"""Users' text, made safe to show."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Control characters become spaces, so that a quote cannot move the cursor or reorder a line."""
    return _CONTROLS.sub(" ", text)
