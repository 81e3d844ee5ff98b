"""The LLM engine: the model names each entity's words, and they are found again in the transcript."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from clinscribe.entities.gold import Labelled
from clinscribe.entities.llm.denials import is_denied, is_undenied
from clinscribe.entities.result import ASSERTIONS, Entity
from clinscribe.entities.words import tokens
from clinscribe.language.grounding import Ground, Stretch
from clinscribe.language.speech import Speech
from clinscribe.language.word import Word
from clinscribe.runtime.chat.examples import Example, Examples, Shots
from clinscribe.runtime.chat.excerpts import Excerpt
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.prompts import quoted
from clinscribe.runtime.chat.quoting import Entry, Questioner, Sight
from clinscribe.runtime.chat.replies import TEXT, WHOLE_NUMBER, named, one_of, shape
from clinscribe.transcript import UNGROUNDED, SetAside, Transcript, Turn

# In tokens. The reply is many times longer than the speech.
_LONGEST_SPEECH, _IN_AN_EXAMPLE = 500, 80


class LLMEngine:
    def __init__(self, llm: LLM, labels: Mapping[str, str], labelled: Sequence[Labelled], shots: Shots | None) -> None:
        self._types = {named(name): name for name in labels}
        shown = [example for each in labelled for example in self._examples(each)]
        self._questioner = Questioner(
            llm,
            "entities",
            "entities",
            shape(turn=WHOLE_NUMBER, quote=TEXT, text=TEXT, type=one_of(labels), assertion=one_of(ASSERTIONS)),
            Examples(shown, shots, llm, is_wanted=bool(labelled)),
            _LONGEST_SPEECH,
            types="\n".join(quoted(label) for label in labels.items()),
        )

    def entities(self, transcript: Transcript) -> tuple[list[Entity], list[SetAside]]:
        words = [word for turn in transcript.turns for word in _words(turn.text, turn.number)]
        speech = Speech(words, {turn.number: turn.text for turn in transcript.turns}, frozenset())
        ground = Ground(words, _words)
        found: dict[Stretch, Entity] = {}
        taken: set[int] = set()
        aside = []
        for excerpt, entries in self._questioner.entries(transcript):
            sight, listed = Sight(ground, excerpt), set[Stretch]()
            for entry in entries:
                quotes = sight.places(entry["quote"], entry["turn"])
                places = [each for each in ground.all(entry["text"], quotes, exact=True) if _is_in_a_turn(each, words)]
                if not places:
                    aside.append(SetAside("unsupported", speech.evidence(*quotes[0])) if quotes else UNGROUNDED)
                    continue
                # A repeated mention is the next place where those words were said.
                unlisted = [each for each in places if each not in listed] or places
                place = next(
                    (each for each in unlisted if each in found or taken.isdisjoint(range(*each))), unlisted[0]
                )
                listed.add(place)
                if place in found:
                    continue
                entity = self._entity(entry, place, speech, taken)
                if isinstance(entity, str):
                    aside.append(SetAside(entity, speech.evidence(*place)))
                else:
                    found[place] = entity
                    taken.update(range(*place))
        return [found[place] for place in sorted(found)], aside

    def _entity(self, entry: Entry, place: Stretch, speech: Speech, taken: set[int]) -> Entity | str:
        """Or why it is set aside."""
        if not taken.isdisjoint(range(*place)):
            return "overlapping"
        type = self._types.get(named(entry["type"]))
        assertion = next((each for each in ASSERTIONS if each == named(entry["assertion"])), None)
        if not (type and assertion):
            return "invalid"
        [said] = speech.evidence(*place)
        is_wrongly_present = assertion == "present" and is_denied(speech.words, place, taken)
        if is_wrongly_present or (assertion == "absent" and is_undenied(speech.words, place)):
            return "unsupported"
        start, end = _with_signs(speech.turns[said.turn], said.start, said.end, entry["text"].strip())
        return Entity(type, speech.turns[said.turn][start:end], said.turn, start, end, assertion, None)

    def _examples(self, labelled: Labelled) -> Iterator[Example]:
        if not labelled.transcript:
            return
        own = [entity for entity in labelled.entities if named(entity.type) in self._types]
        for excerpt in Excerpt.of(labelled.transcript).within(_IN_AN_EXAMPLE):
            entries = [
                _entry(entity, turn)
                for turn, start, end in excerpt.parts
                for entity in own
                if entity.turn == turn.number and start <= entity.start and entity.end <= end
            ]
            if entries:
                yield Example(labelled.transcript, excerpt.text, {"entities": entries})


def _entry(entity: Entity, turn: Turn) -> Entry:
    following = turn.text[entity.end :]
    end = entity.end + max((token.end for token in islice(tokens(following[:40]), 2)), default=0)
    return {
        "turn": turn.number,
        "quote": turn.text[entity.start : end],
        "text": entity.text,
        "type": entity.type,
        "assertion": entity.assertion or "present",
    }


def _words(text: str, turn: int = 0) -> list[Word]:
    return [Word(token.text, turn, token.start, token.end) for token in tokens(text)]


def _is_in_a_turn(place: Stretch, words: Sequence[Word]) -> bool:
    return words[place.start].turn == words[place.end - 1].turn


def _with_signs(spoken: str, start: int, end: int, text: str) -> tuple[int, int]:
    """Words are matched without the signs at their edges, as in "94%" and "-2"."""
    at = spoken.find(text, max(end - len(text), 0), start + len(text))
    return (at, at + len(text)) if at >= 0 else (start, end)
