"""The front door of the record task."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from clinscribe.errors import InputError
from clinscribe.language.english import foreign_passages
from clinscribe.language.talk import Talk
from clinscribe.record.checks.support import Checker
from clinscribe.record.gold import read_records
from clinscribe.record.hearing import hear
from clinscribe.record.identity import IDENTITY, Identity
from clinscribe.record.lexicon import UNDO, Lexicon
from clinscribe.record.llm.adapter import is_adapter, read_prompt
from clinscribe.record.local.choosing import Choice, Chooser
from clinscribe.record.local.engine import read
from clinscribe.record.local.placing import place
from clinscribe.record.local.rendering import Renderer
from clinscribe.record.local.revising import revise
from clinscribe.record.local.voice import voiced
from clinscribe.record.result import Note, Statement
from clinscribe.record.template import Template
from clinscribe.runtime.extractor import Extractor, refuse_examples
from clinscribe.runtime.model import Model
from clinscribe.transcript import SetAside, Transcript, in_spoken_order

if TYPE_CHECKING:
    from clinscribe.runtime.chat.examples import Shots
    from clinscribe.runtime.chat.llm import LLM


class RecordExtractor(Extractor[Note]):
    """Writes consultations up as notes. Making one loads the model, so keep it.

    `sources` gives, for each field of the template, the model's fields that fill it. With an `llm`, that model writes
    the statements, and `model` may be the folder of the adapter that it serves.
    """

    _draft = Note

    def __init__(
        self,
        template: Template | str | Path | None = None,
        *,
        examples: str | Path | None = None,
        model: str | Path | None = None,
        llm: LLM | None = None,
        shots: Shots | None = None,
    ) -> None:
        code = read_prompt(model) if model and is_adapter(model) else None
        if code and not llm:
            raise InputError(f"{model} is an LLM's adapter. Serve it, and give --llm-url and --llm-model too.")
        if code and (template or examples):
            raise InputError(
                "An adapter is given only the prompt that it learned. Leave out --template and --examples."
            )
        if not llm:
            refuse_examples(examples, "record")
        self._model, self.llm = Model("record", None if code else model), llm
        self._lexicon = Lexicon.of(self._model.settings)
        self.engine = (llm or self._model).engine
        unlearned = self._model.settings.get("unlearned", [])
        fields = dict.fromkeys([*IDENTITY * self._lexicon.english, *self._lexicon.fields, *unlearned])
        known = [name for name in fields if name not in (UNDO, *unlearned)]
        if template is None:
            template = code.template if code else Template.for_fields([name for name in fields if name != UNDO])
        self.template = template if isinstance(template, Template) else Template.read(template)
        self._remake = partial(RecordExtractor, self.template, model=model)
        own = {field.name: (field.name,) for field in self.template.fields}
        self.sources = own if llm else place(self.template, known)
        self._homes = {source: field for field, sources in self.sources.items() for source in sources}
        if llm:
            from clinscribe.record.llm.engine import LLMEngine  # its libraries would slow the local engine's start

            records = read_records(examples, with_transcripts=True) if examples else []
            self._llm_engine = LLMEngine(llm, code or self.template, self._model.piecer.is_whole, records, shots)

    def _extract(self, transcript: Transcript) -> Note:
        if self.llm:
            statements, refused = self._llm_engine.write(transcript, self._second_opinion)
            return Note(transcript.id, self.engine, tuple(self.sources), statements, set_aside=in_spoken_order(refused))
        lexicon, is_common = self._lexicon, self._model.piecer.is_whole
        talk = hear(transcript, lexicon.english, self._model.settings["speakers"])
        foreign = foreign_passages(talk, (), is_common) if lexicon.english else []
        set_aside = [SetAside("other_language", talk.evidence(passage.start, passage.stop)) for passage in foreign]
        choices = self._choices(talk, {at for passage in foreign for at in passage})
        for choice in choices:
            if choice.why or choice.field not in self._homes:
                set_aside.append(SetAside(choice.why or "no_field", talk.quotes(choice.claim.quoted)))
        return Note(
            transcript.id,
            self.engine,
            tuple(self.sources),
            tuple(self._statements(talk, [choice for choice in choices if not choice.why])),
            tuple(field for field, sources in self.sources.items() if not sources),
            set_aside=in_spoken_order(set_aside),
        )

    def _choices(self, talk: Talk, unread: set[int]) -> list[Choice]:
        if not talk.words:
            return []
        lexicon = self._lexicon
        tags, proposals = read(talk, self._model, lexicon)
        choices = Chooser(talk, tags, lexicon, Checker(lexicon.english, self._model.piecer.is_whole)).choose(proposals)
        return revise([choice for choice in choices if unread.isdisjoint(choice.claim.places)], talk)

    def _second_opinion(self, english_talk: Talk) -> list[Choice]:
        return self._choices(english_talk, set()) if self._lexicon.english else []

    def _statements(self, talk: Talk, choices: Sequence[Choice]) -> Iterator[Statement]:
        english = self._lexicon.english
        facts = Identity(talk).facts() if english else {}
        renderer, gender = Renderer(talk, self._lexicon), facts["gender"].text if "gender" in facts else ""
        for field, sources in self.sources.items():
            for source in sources:
                if fact := facts.get(source):
                    text = fact.text if len(sources) == 1 else f"{source.capitalize()}: {fact.text}."
                    yield Statement(field, text, None, talk.quotes([fact.stretch]))
                own = [choice for choice in choices if choice.field == source]
                worded = [choice.words for choice in own]
                for choice, words in zip(own, voiced(source, worded, gender) if english else worded, strict=True):
                    yield Statement(
                        field, renderer.sentence(words), round(choice.confidence, 3), talk.quotes(choice.claim.quoted)
                    )
