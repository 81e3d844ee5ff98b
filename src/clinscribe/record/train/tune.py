"""`clinscribe train record --llm-base`: EMRModel's method."""

from collections.abc import Callable, Iterable
from pathlib import Path

from clinscribe.errors import InputError
from clinscribe.record.gold import read_records
from clinscribe.record.llm.adapter import save_prompt
from clinscribe.record.llm.code_style import CodePrompt
from clinscribe.record.template import Field, Template
from clinscribe.runtime.chat.prompts import Prompts
from clinscribe.training.files import corpus_files


def tune(
    corpus: Iterable[Path],
    folder: Path,
    base: str,
    *,
    template: Template | None = None,
    prompts: Prompts | None = None,
    steps: int | None = None,
    seed: int = 0,
    report: Callable[[str], None] = print,
) -> None:
    """Without a template, the fields are those that the records have."""
    visits = [visit for file in corpus_files(corpus) for visit in read_records(file, with_transcripts=True)]
    names = {name.casefold(): name for visit in visits for name in visit.record}
    if not any(text.strip() for visit in visits for text in visit.record.values()):
        raise InputError("There is nothing to train on. Give .jsonl pairs of transcript and record.")
    template = template or Template(tuple(map(Field, names.values())))
    if unknown := sorted(names.keys() - {field.name.casefold() for field in template.fields}):
        raise InputError(f"The records have a field that the template lacks: {names[unknown[0]]}. Add it.")
    prompt = CodePrompt(template, (prompts or Prompts()).text("record_code"))
    pairs = [(prompt.question(each.transcript.turns), prompt.answer(each.record)) for each in visits if each.transcript]

    from clinscribe.training import tuning  # bad input is refused before PyTorch takes seconds to load

    folder.mkdir(parents=True, exist_ok=True)
    tuning.tune(base, pairs, folder, steps, seed, report)
    save_prompt(prompt, folder)
