"""A written note, cut into its statements."""

import re

_SENTENCE_END = re.compile(r"\n|(?<=。)|(?:(?<=\w\w\w[.!?])(?<!Mrs\.)|(?<=[^\s\d][\d%)]\.)|(?<=\w \d\.))\s+(?![a-z])")
BULLET = re.compile(r"^\s*(?:[-•*]|\d+[.)])(?:\s+|$)")


def sentences(text: str) -> list[str]:
    """Each keeps its own closing mark."""
    parts = (BULLET.sub("", part) for part in _SENTENCE_END.split(text))
    return [" ".join(part.split()) for part in parts if re.search(r"\w", part)]
