"""The front door of the record task."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from clinscribe.language.english import foreign_passages
from clinscribe.language.talk import Talk
from clinscribe.record.choosing import Choice, Chooser
from clinscribe.record.hearing import hear
from clinscribe.record.identity import IDENTITY, Identity
from clinscribe.record.lexicon import UNDO, Lexicon
from clinscribe.record.local import read
from clinscribe.record.placing import place
from clinscribe.record.rendering import Renderer
from clinscribe.record.result import Note, Statement
from clinscribe.record.revising import revise
from clinscribe.record.support import Checker
from clinscribe.record.template import Template
from clinscribe.record.voice import voiced
from clinscribe.runtime.extractor import Extractor, refuse_examples
from clinscribe.runtime.model import Model
from clinscribe.transcript import SetAside, Transcript


class RecordExtractor(Extractor[Note]):
    """Writes consultations up as notes. Making one loads the model, so keep it.

    `sources` gives, for each field of the template, the model's fields that fill it.
    """

    _draft = Note

    def __init__(
        self,
        template: Template | str | Path | None = None,
        *,
        examples: str | Path | None = None,
        model: str | Path | None = None,
    ) -> None:
        refuse_examples(examples, "record")
        self._model = Model("record", model)
        self._lexicon = Lexicon.of(self._model.settings)
        self.engine = self._model.engine
        unlearned = self._model.settings.get("unlearned", [])
        fields = dict.fromkeys([*IDENTITY * self._lexicon.english, *self._lexicon.fields, *unlearned])
        known = [name for name in fields if name not in (UNDO, *unlearned)]
        if template is None:
            template = Template.for_fields([name for name in fields if name != UNDO])
        self.template = template if isinstance(template, Template) else Template.read(template)
        self.sources = place(self.template, known)
        self._homes = {source: field for field, sources in self.sources.items() for source in sources}

    def _extract(self, transcript: Transcript) -> Note:
        lexicon, is_common = self._lexicon, self._model.piecer.is_whole
        talk = hear(transcript, lexicon.english, self._model.settings["speakers"])
        foreign = foreign_passages(talk, (), is_common) if lexicon.english else []
        set_aside = [SetAside("other_language", talk.evidence(passage.start, passage.stop)) for passage in foreign]
        choices = []
        if talk.words:
            tags, proposals = read(talk, self._model, lexicon)
            unread = {at for passage in foreign for at in passage}
            choices = Chooser(talk, tags, lexicon, Checker(lexicon.english, is_common)).choose(proposals)
            choices = revise([choice for choice in choices if unread.isdisjoint(choice.claim.places)], talk)
        for choice in choices:
            if choice.why or choice.field not in self._homes:
                set_aside.append(SetAside(choice.why or "no_field", talk.quotes(choice.claim.quoted)))
        set_aside.sort(key=lambda item: (item.evidence[0].turn, item.evidence[0].start))
        return Note(
            transcript.id,
            self.engine,
            tuple(self.sources),
            tuple(self._statements(talk, [choice for choice in choices if not choice.why])),
            tuple(field for field, sources in self.sources.items() if not sources),
            set_aside=tuple(dict.fromkeys(set_aside)),
        )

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
