"""The LLM engine: the model writes statements, and each is kept only if the speech bears it out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from clinscribe.errors import InputError
from clinscribe.language.grounding import Ground, Stretch
from clinscribe.language.talk import Talk
from clinscribe.record.gold import LabelledRecord
from clinscribe.record.llm.code_style import CodePrompt
from clinscribe.record.llm.verifying import Verifier
from clinscribe.record.local.choosing import Choice
from clinscribe.record.result import Statement
from clinscribe.record.sentences import sentences
from clinscribe.record.template import Template
from clinscribe.runtime.chat.examples import Example, Examples, Shots
from clinscribe.runtime.chat.excerpts import Excerpt
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.prompts import quoted
from clinscribe.runtime.chat.quoting import QUOTES, Entry, Questioner, Sight, cited, in_excerpts, only_turns
from clinscribe.runtime.chat.replies import TEXT, named, one_of, shape, without_reasoning
from clinscribe.transcript import UNGROUNDED, SetAside, Transcript

_LONGEST_SPEECH = 6000  # tokens
_IN_AN_EXAMPLE = 4  # statements


class _Proposal(NamedTuple):
    """A code-style reply has no quotes, so its statement may rest on anything in `sight`."""

    field: str
    text: str
    quotes: list[Stretch] | None
    sight: Stretch


class LLMEngine:
    def __init__(
        self,
        llm: LLM,
        form: Template | CodePrompt,
        is_common: Callable[[str], bool],
        records: Sequence[LabelledRecord],
        shots: Shots | None,
    ) -> None:
        self._llm, self._code = llm, form if isinstance(form, CodePrompt) else None
        self._is_common = is_common
        fields = (form if isinstance(form, Template) else form.template).fields
        self._fields = {named(field.name): field.name for field in fields}
        if records and self._fields.keys().isdisjoint(named(name) for each in records for name in each.record):
            raise InputError("The examples have none of the template's fields. Give theirs with --template.")
        shown = [
            example
            for record in records
            if record.transcript
            for example in self._examples(record, record.transcript, Verifier(record.transcript, is_common))
        ]
        self._questioner = Questioner(
            llm,
            "record",
            "statements",
            shape(quotes=QUOTES, field=one_of(self._fields.values()), text=TEXT),
            Examples(shown, shots, llm, is_wanted=bool(records)),
            _LONGEST_SPEECH,
            fields="\n".join(quoted([field.name, field.description]) for field in fields),
        )

    def write(
        self, transcript: Transcript, second_opinion: Callable[[Talk], list[Choice]]
    ) -> tuple[tuple[Statement, ...], list[SetAside]]:
        """The local engine's `second_opinion` shows what was taken back, and what the LLM passed over."""
        verifier = Verifier(transcript, self._is_common)
        talk = verifier.talk
        proposals = [*self._proposals(transcript, Ground(talk.words, verifier.split))]
        choices = second_opinion(talk) if verifier.english else []
        retracted = [set(choice.claim.places) for choice in choices if choice.why == "retracted"]
        written: dict[tuple[str, str], Statement] = {}
        aside, accounted = [], set[int]()
        for name, text, quotes, sight in proposals:
            field, support = self._fields.get(named(name)), verifier.support(text, quotes, sight)
            evidence = talk.quotes(support.stretches)
            accounted.update(at for stretch in support.stretches for at in range(*stretch))
            is_retracted = not support.takes_back and any(_is_most(places, support.places) for places in retracted)
            if field and support.holds and not is_retracted:
                written.setdefault((field, text.casefold()), Statement(field, text, None, evidence))
            else:
                why = "unsupported" if not support.holds else "retracted" if is_retracted else "no_field"
                aside.append(SetAside(why, evidence) if evidence else UNGROUNDED)
        omitted = (each.claim for each in choices if not each.why and accounted.isdisjoint(each.claim.places))
        aside += (SetAside("omitted", talk.quotes(claim.quoted)) for claim in omitted)
        order = list(self._fields.values())
        return tuple(sorted(written.values(), key=lambda statement: order.index(statement.field))), aside

    def _proposals(self, transcript: Transcript, ground: Ground) -> Iterator[_Proposal]:
        if code := self._code:

            def ask(excerpt: Excerpt) -> dict[str, str]:
                prompt = code.question(excerpt.turns)
                return self._llm.converse(prompt, lambda reply: code.parse(without_reasoning(reply)), excerpt.text)

            for excerpt, record in in_excerpts(transcript, ask, _LONGEST_SPEECH, self._llm):
                sight = Sight(ground, excerpt).whole
                yield from (_Proposal(name, each, None, sight) for name in record for each in sentences(record[name]))
            return
        for excerpt, entries in self._questioner.entries(transcript):
            seen = Sight(ground, excerpt)
            for entry in entries:
                quotes = seen.quotes(entry["quotes"])
                yield from (_Proposal(entry["field"], each, quotes, seen.whole) for each in sentences(entry["text"]))

    def _examples(self, record: LabelledRecord, transcript: Transcript, verifier: Verifier) -> Iterator[Example]:
        """The statements that would pass our checks, a few at a time, with the turns that they rest on."""
        everything, entries = Stretch(0, len(verifier.talk.words)), list[Entry]()
        for name, text in record.record.items():
            for sentence in sentences(text) if named(name) in self._fields else ():
                if (support := verifier.support(sentence, None, everything)).holds:
                    quotes = cited(verifier.talk, support.stretches)
                    entries.append({"quotes": quotes, "field": self._fields[named(name)], "text": sentence})
        entries.sort(key=lambda entry: entry["quotes"][0]["turn"])
        for few in batched(entries, _IN_AN_EXAMPLE, strict=False):
            shown = only_turns(transcript, [quote["turn"] for entry in few for quote in entry["quotes"]])
            yield Example(transcript, Excerpt.of(shown).text, {"statements": list(few)})


def _is_most(places: set[int], among: Sequence[int]) -> bool:
    return 2 * len(places.intersection(among)) > len(places)
