"""Labelled visits: the orders of a consultation, as SIMORD and MEDIQA-OE give them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from clinscribe.errors import InputError
from clinscribe.reading import jsonl
from clinscribe.reading.decoding import parse_json, read_text
from clinscribe.reading.formats import read_records
from clinscribe.transcript import Transcript


class LabelledOrder(NamedTuple):
    order_type: str
    description: str
    reason: str
    provenance: tuple[int, ...]


@dataclass(frozen=True)
class LabelledVisit:
    id: str
    orders: tuple[LabelledOrder, ...]
    transcript: Transcript | None = None


def read_visits(path: str | Path, with_transcripts: bool = False) -> list[LabelledVisit]:
    """JSON Lines with `expected_orders` or `orders`, or the submission form: one object from id to orders."""

    def visit(record: jsonl.Record, id: str) -> LabelledVisit:
        transcript = jsonl.transcript_of(record, id) if with_transcripts else None
        return LabelledVisit(id, orders_of(record), transcript)

    return jsonl.read_all(path, _records(path), visit, "visit")


def _records(path: str | Path) -> Iterator[jsonl.Found]:
    found = list(read_records(path))
    only = found[0][1] if found and found[0][0] == jsonl.WHOLE else None
    if isinstance(only, dict) and not only.keys() & {"id", "orders", "expected_orders", "transcript"}:
        # Parsed again, since a record's keys are folded to lower case and these are ids, which must not repeat.
        pairs: list[list[tuple[str, Any]]] = []
        json.loads(text := read_text(path), object_pairs_hook=pairs.append)
        orders = parse_json(text)
        yield from ((f"visit {n}", {"id": id, "orders": orders[id]}) for n, (id, _) in enumerate(pairs[-1], 1))
    else:
        yield from found


def orders_of(record: jsonl.Record) -> tuple[LabelledOrder, ...]:
    orders = [] if record.get("error") else record.get("expected_orders", record.get("orders"))
    if isinstance(orders, str):
        orders = parse_json(orders)
    if not isinstance(orders, list):
        raise InputError("It has no list of orders. Give `expected_orders` or `orders`, empty if there are none.")
    return tuple(_order(order, position) for position, order in enumerate(orders, 1))


def _order(order: Any, position: int) -> LabelledOrder:
    fields = jsonl.checked(order)
    if isinstance(fields, InputError) or fields.keys().isdisjoint({"order_type", "description"}):
        raise InputError(f"Order {position} has neither an order_type nor a description. Give it both.")
    kind, description, reason = (jsonl.optional_text(fields, key) or "" for key in LabelledOrder._fields[:3])
    turns = fields.get("provenance") or []
    turns = parse_json(turns) if isinstance(turns, str) else turns
    if not isinstance(turns, list | tuple) or not all(re.fullmatch(r"\d{1,18}(\.0)?", str(turn)) for turn in turns):
        raise InputError(f"The provenance of order {position} is not a list of turn numbers. Write it like [12, 14].")
    return LabelledOrder(
        kind.strip().lower(), description, reason, tuple(int(str(turn).removesuffix(".0")) for turn in turns)
    )
