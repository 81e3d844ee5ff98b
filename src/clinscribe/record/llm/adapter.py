"""What is kept beside a tuned adapter: the template and the prompt that it learned."""

import json
from pathlib import Path

from clinscribe.errors import ModelError
from clinscribe.record.llm.code_style import CodePrompt
from clinscribe.record.template import Field, Template

FILE, FORMAT = "clinscribe.json", 1


def is_adapter(folder: str | Path) -> bool:
    return (Path(folder) / FILE).is_file()


def save_prompt(prompt: CodePrompt, folder: Path) -> None:
    fields = [{"name": field.name, "description": field.description} for field in prompt.template.fields]
    content = {"task": "record", "format": FORMAT, "prompt": prompt.text, "fields": fields}
    (folder / FILE).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def read_prompt(folder: str | Path) -> CodePrompt:
    try:
        content = json.loads((Path(folder) / FILE).read_bytes())
        if content["format"] == FORMAT and "$dialogue" in content["prompt"].replace("${", "$"):
            return CodePrompt(Template(tuple(Field(**field) for field in content["fields"])), content["prompt"])
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        pass
    raise ModelError(f"{Path(folder) / FILE} is damaged, or not of format {FORMAT}. Restore it, or train again.")
