"""A FHIR R4 Questionnaire, as a flowsheet."""

from collections import Counter
from collections.abc import Iterator

from clinscribe.reading.flowsheet_table import Entry
from clinscribe.reading.node import Node

LOINC = "http://loinc.org"

_KINDS = {
    "NUMERIC": ("decimal", "integer", "quantity"),
    "STRING": ("string", "text", "date", "dateTime", "time", "url"),
    "SINGLE_SELECT": ("choice", "open-choice", "coding", "boolean"),
}
_MOST_LEVELS = 50


def entries_in(document: Node, notes: list[str]) -> list[tuple[str, Entry]]:
    """Each question with its place, in the form of a JSON flowsheet. Those that speech cannot answer are in `notes`."""
    resources = [entry["resource"] for entry in document["entry"]] or [document]
    forms = [each for each in resources if each["resourceType"].text() == "Questionnaire"]
    if len(forms) != 1:
        raise document["resourceType"].error("is not Questionnaire, nor a Bundle with one Questionnaire")
    sets = [*resources, *forms[0]["contained"]]
    value_sets = {name: each for each in sets for name in (f"#{each['id'].text()}", each["url"].text()) if name}
    entries = []
    questions = [*_questions(forms[0], ())]
    counts = Counter((item["text"].text(), groups[-1:]) for item, groups in questions)
    for item, groups in questions:
        # The nearest heading is enough, unless it repeats: "Pulses" under both "Left leg" and "Right leg".
        group = " ".join(groups if counts[item["text"].text(), groups[-1:]] > 1 else groups[-1:]) or None
        options = dict(_options(item, value_sets))
        written = item["type"].required_text()
        kind = next((kind for kind, types in _KINDS.items() if written in types), None)
        kind = "STRING" if written == "open-choice" and not options else kind
        if kind and (options or kind != "SINGLE_SELECT"):
            select = "MULTI_SELECT" if item["repeats"].value is True else "SINGLE_SELECT"
            entries.append((item.place, _entry(item, select if options else kind, options, group)))
        else:
            why = "its options are not in the file" if kind else f"speech cannot give its type, {written}"
            notes.append(f"Item {item['linkId'].required_text()} is left out: {why}.")
    return entries


def _questions(parent: Node, groups: tuple[str, ...], level: int = 0) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each with the texts of the groups and questions above it."""
    if level > _MOST_LEVELS:
        raise parent.error("is nested too deeply")
    for item in parent["item"]:
        if item["type"].text() not in ("group", "display"):
            yield item, groups
        yield from _questions(item, (*groups, *filter(None, [item["text"].text()])), level + 1)


def _options(item: Node, value_sets: dict[str, Node]) -> Iterator[tuple[str, str]]:
    if item["type"].text() == "boolean":
        yield from (("Yes", "true"), ("No", "false"))
    value_set = value_sets.get(item["answerValueSet"].text() or "", Node(None))
    listed = [concept for part in value_set["compose"]["include"] for concept in part["concept"]]
    concepts = [*value_set["expansion"]["contains"]] or listed
    for concept in concepts:
        concepts.extend(concept["contains"])
        if concept["abstract"].value is not True:
            yield _labelled(concept)
    for option in item["answerOption"]:
        if option["valueCoding"]:
            yield _labelled(option["valueCoding"])
        else:
            value = option.any_of("valueString", "valueInteger", "valueDate", "valueTime").required_text()
            yield value, value


def _labelled(coding: Node) -> tuple[str, str]:
    return coding.any_of("display", "code").required_text(), coding.any_of("code", "display").required_text()


def _entry(item: Node, kind: str, options: dict[str, str], group: str | None) -> Entry:
    extensions = {each["url"].required_text().rpartition("/")[2]: each for each in reversed([*item["extension"]])}

    def extension(*names: str) -> Node:
        return next((extensions[name] for name in names if name in extensions), Node(None))

    unit = extension("questionnaire-unit", "questionnaire-unitOption")["valueCoding"]
    bounds = [extension(name).any_of("valueDecimal", "valueInteger").number() for name in ("minValue", "maxValue")]
    return {
        "id": item["linkId"].required_text(),
        "name": item["text"].text() or item["code"].first()["display"].text() or item["linkId"].text(),
        "value_type": kind,
        "value_enum": [*options],
        "value_codes": [*options.values()],
        "unit": unit.any_of("display", "code").text(),
        "ucum": unit["code"].text() if "unitsofmeasure" in (unit["system"].text() or "") else None,
        "loinc": next((code["code"].text() for code in item["code"] if code["system"].text() == LOINC), None),
        "group": group,
        "range": bounds if bounds != [None, None] else None,
        "only_if": _conditions(item),
    }


def _conditions(item: Node) -> dict[str, list[str]]:
    """The answers that other questions must have for this one to be shown. Only plain equalities are followed."""
    conditions: dict[str, list[str]] = {}
    for condition in item["enableWhen"]:
        if condition["operator"].text() != "=":
            return {}
        answer = condition.any_of("answerBoolean", "answerString", "answerInteger", "answerDecimal")
        code = _labelled(condition["answerCoding"])[1] if condition["answerCoding"] else str(answer.value)
        conditions.setdefault(condition["question"].required_text(), []).append(code)
    return {} if len(conditions) > 1 and item["enableBehavior"].text() == "any" else conditions
