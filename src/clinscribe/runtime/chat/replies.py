"""The small JSON schemas that every server accepts, and reading a reply against one."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from jsonschema import Draft202012Validator, validators

from clinscribe.errors import InvalidReply

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
TEXT_OR_NULL: Schema = {"type": ["string", "null"]}
WHOLE_NUMBER: Schema = {"type": "integer"}

_MOST_CHOICES = 200  # well under OpenAI's and Azure's caps
_BOUNDS = ("maxItems", "maxLength")
_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_REASONING_START = re.compile(r"\s*(?:<(?:think|thinking|reasoning)>|\[THINK\]|<\|channel\|>)")
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
# These guide a server. Where one ignores them, a wrong row or a long list spoils one proposal and not the whole reply.
_Validator = validators.extend(
    Draft202012Validator, dict.fromkeys(("enum", "additionalProperties", *_BOUNDS), lambda *_: ())
)


def shape(**fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def list_of(items: Schema, most: int | None = None) -> Schema:
    return {"type": "array", "items": items} | ({"maxItems": most} if most else {})


def one_of(choices: Iterable[str]) -> Schema:
    listed = list(choices)
    return TEXT | ({"enum": listed} if 0 < len(listed) <= _MOST_CHOICES else {})


def bounded(schema: Schema, items: int, characters: int) -> Schema:
    """The same, with no list or free text longer than this."""
    if "anyOf" in schema:
        return {"anyOf": [bounded(each, items, characters) for each in schema["anyOf"]]}
    if "properties" in schema:
        return shape(**{key: bounded(each, items, characters) for key, each in schema["properties"].items()})
    if "items" in schema:
        return list_of(bounded(schema["items"], items, characters), min(items, schema.get("maxItems", items)))
    return schema | {"maxLength": characters} if schema in (TEXT, TEXT_OR_NULL) else schema


def unbounded(schema: Any) -> Any:
    """Azure refuses bounds."""
    if isinstance(schema, list):
        return [*map(unbounded, schema)]
    return {k: unbounded(v) for k, v in schema.items() if k not in _BOUNDS} if isinstance(schema, dict) else schema


def fills_a_list(value: Any, size: int, speech: str) -> bool:
    """Whether some list in it has just this many items, each of which takes other words from the speech."""
    if isinstance(value, dict):
        return any(fills_a_list(member, size, speech) for member in value.values())
    if not isinstance(value, list):
        return False
    said = speech.casefold()
    taken = {tuple(word for word in _words_in(item) if word in said) for item in value} - {()}
    return len(value) == len(taken) == size or any(fills_a_list(item, size, speech) for item in value)


def _words_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from re.findall(r"\w\w\w+|[^\x00-\x7f]", value.casefold())
    elif isinstance(value, dict):
        yield from (word for member in value.values() for word in _words_in(member))


def is_reasoning(reply: str) -> bool:
    return bool(_REASONING_START.match(reply))


def without_reasoning(reply: str) -> str:
    """Some servers leave a model's thinking in the reply, with or without the tag that opens it."""
    if end := _REASONING_END.search(reply):
        return reply[end.end() :].strip()
    if is_reasoning(reply):
        raise InvalidReply("it is all reasoning, with no answer")
    return reply.strip()


def read_json(reply: str, schema: Schema) -> Any:
    """JSON among prose is not taken: it may be only the form that the model says it will not fill."""
    try:
        value = _parsed(reply.strip())
    except InvalidReply:
        value = _parsed(without_reasoning(reply))
    if error := next(_Validator(schema).iter_errors(value), None):
        # The validator's own message quotes the value, which may be speech.
        needs = f"needs {', '.join(error.validator_value)}" if error.validator == "required" else "has the wrong type"
        raise InvalidReply(f"{error.json_path.removeprefix('$.').replace('$', 'its JSON')} {needs}")
    if not any(value[key] for key in schema["required"]) and any(value.values()):
        raise InvalidReply("it is empty, and has a key that was not asked for")
    return value


def named(text: str) -> str:
    """A choice as a schema spells it, from a model that was not held to the schema."""
    return re.sub(r"[\s-]+", "_", text.strip().casefold())


def _parsed(text: str) -> Any:
    fenced = _FENCED.fullmatch(text)
    try:
        return json.loads(fenced[1] if fenced else text, parse_constant=int, object_pairs_hook=_distinct)
    except ValueError, RecursionError:
        raise InvalidReply("it is not one JSON object and nothing else") from None


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated key would silently replace what the first one held."""
    if len(fields := dict(pairs)) < len(pairs):
        raise InvalidReply("its JSON repeats a key")
    return fields
