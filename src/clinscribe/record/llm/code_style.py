"""EMRModel's prompt (arXiv 2504.16448): a visit and its template as a Python class. Replies are parsed, never run."""

import ast
import keyword
import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from string import Template as Text

from clinscribe.errors import InvalidReply
from clinscribe.record.template import Template
from clinscribe.runtime.chat.prompts import quoted
from clinscribe.transcript import Turn


class CodePrompt:
    """Training and extraction both write their prompts here, so that the two cannot differ."""

    def __init__(self, template: Template, text: str) -> None:
        self.template, self.text = template, text
        self._fields: dict[str, str] = {}
        for field in template.fields:
            name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", field.name).lower()).strip("_")
            name = name if name.isidentifier() else f"field_{len(self._fields) + 1}"
            while name in (*self._fields, "dialogue") or keyword.iskeyword(name):
                name += "_"
            self._fields[name] = field.name

    def question(self, turns: Sequence[Turn]) -> str:
        notes = (quoted(field.description)[1:-1] for field in self.template.fields)
        fields = (f"{name}: str{note and f'  # {note}'}" for name, note in zip(self._fields, notes, strict=True))
        spoken = (f"{turn.speaker}: " * bool(turn.speaker) + turn.text.strip() for turn in turns)
        return (
            Text(self.text)
            .safe_substitute(
                fields="\n".join(f"    {line}" for line in fields),
                dialogue="\n".join(f"        {quoted(line)}," for line in spoken),
            )
            .strip()
        )

    def answer(self, record: Mapping[str, str]) -> str:
        texts = {field.casefold(): " ".join(text.split()) for field, text in record.items()}
        filled = ((name, texts.get(field.casefold())) for name, field in self._fields.items())
        return f"record = Consultation({', '.join(f'{name}={quoted(text)}' for name, text in filled if text)})"

    def parse(self, reply: str) -> dict[str, str]:
        """Each field that was given text. One that the template lacks keeps the model's name for it."""
        code = "\n".join(re.findall(r"```\w*\n(.*?)```", reply, re.DOTALL) or [reply]).strip()
        try:
            with warnings.catch_warnings(action="ignore"):
                return self._record(ast.parse(code), is_bare=code == reply.strip() and "#" not in code)
        except SyntaxError, ValueError, RecursionError, MemoryError:
            raise InvalidReply("it is not Python") from None

    def _record(self, tree: ast.Module, is_bare: bool) -> dict[str, str]:
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and _name(node.func) == "Consultation"]
        given = [(each.arg, each.value) for call in calls for each in call.keywords]
        given += (pair for pair in _assignments(tree) if pair[0] in self._fields)
        record: dict[str, str] = {}
        for name, value in given:
            if not (name and isinstance(value, ast.Constant) and isinstance(value.value, str | int | float | None)):
                raise InvalidReply("a field is not given as plain text")
            if text := "" if value.value is None else str(value.value).strip():
                field = self._fields.get(name, name)
                record[field] = f"{record.get(field, '')} {text}".strip()
        # An empty record counts only if the reply says nothing else, such as that it cannot help.
        if any(call.args for call in calls) or not (record or (calls and is_bare and len(tree.body) == 1)):
            raise InvalidReply('it is not in the form record = Consultation(field="text")')
        return record


def _assignments(tree: ast.AST) -> Iterator[tuple[str | None, ast.expr]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):
            yield _name(node.targets[0]), node.value
        elif isinstance(node, ast.AnnAssign) and node.value:
            yield _name(node.target), node.value


def _name(node: ast.expr) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
