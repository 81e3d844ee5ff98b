"""What the tasks that show an LLM numbered turns have in common: asking, and finding what it quotes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from clinscribe.language.grounding import Ground, Stretch
from clinscribe.language.speech import Speech
from clinscribe.runtime.chat.examples import Examples
from clinscribe.runtime.chat.excerpts import Excerpt, asked_in_parts
from clinscribe.runtime.chat.llm import LLM
from clinscribe.runtime.chat.replies import TEXT, WHOLE_NUMBER, Schema, list_of, shape
from clinscribe.transcript import Transcript

MOST_QUOTES = 5
QUOTES = list_of(shape(turn=WHOLE_NUMBER, quote=TEXT), MOST_QUOTES)

Entry = dict[str, Any]


class Questioner:
    """Asks for a list under `key`, with no more than `longest` tokens of speech in a prompt."""

    def __init__(
        self, llm: LLM, prompt: str, key: str, entry: Schema, examples: Examples, longest: int, **parts: str
    ) -> None:
        self._llm, self._prompt, self._key, self._parts = llm, prompt, key, parts
        self._entry, self._examples, self._longest = entry, examples, longest

    def entries(self, transcript: Transcript) -> Iterator[tuple[Excerpt, list[Entry]]]:
        def ask(excerpt: Excerpt) -> list[Entry]:
            examples = self._examples.text(self._examples.chosen(excerpt.text, transcript))
            prompt = self._llm.prompts.fill(self._prompt, examples=examples, speech=excerpt.text, **self._parts)
            most = len(excerpt.text.split()) // 4 + 2
            return self._llm.ask_for_list(prompt, self._key, self._entry, excerpt.text, most)

        return in_excerpts(transcript, ask, self._longest, self._llm)


def in_excerpts[T](
    transcript: Transcript, ask: Callable[[Excerpt], T], longest: int, llm: LLM
) -> Iterator[tuple[Excerpt, T]]:
    yield from asked_in_parts([*Excerpt.of(transcript).within(longest)], ask, Excerpt.halves, llm.concurrency)


class Sight:
    """The words of a transcript that one excerpt showed."""

    def __init__(self, ground: Ground, excerpt: Excerpt) -> None:
        self.ground = ground
        self._turns = {turn.number: ground.turn(turn.number, start, end) for turn, start, end in excerpt.parts}
        shown = [stretch for stretch in self._turns.values() if stretch.start < stretch.end] or [Stretch(0, 0)]
        self.whole = Stretch(shown[0].start, shown[-1].end)

    def places(self, quote: str, turn: int) -> list[Stretch]:
        """Models miscount turns, so words that are not in theirs are looked for in the others, nearest first."""
        own = self._turns.get(turn)
        if found := self.ground.all(quote, [own] if own else []):
            return found
        return sorted(self.ground.all(quote, [self.whole]), key=lambda each: abs(each.start - (own or each).start))

    def quotes(self, cited: Iterable[Mapping[str, Any]]) -> list[Stretch]:
        """Those that were said, and never more than the bound."""
        found = (places[0] for each in cited if (places := self.places(each["quote"], each["turn"])))
        return list(dict.fromkeys(found))[:MOST_QUOTES]


def cited(speech: Speech, stretches: Iterable[Stretch]) -> list[Entry]:
    """Stretches as an example's reply quotes them."""
    evidence = (each for stretch in stretches for each in speech.evidence(*stretch) if each.quote)
    return [{"turn": each.turn, "quote": each.quote} for each in evidence][:MOST_QUOTES]


def only_turns(transcript: Transcript, numbers: Sequence[int]) -> Transcript:
    """These turns and those on each side of them: enough of a long visit for an example."""
    near = {at + step for at, turn in enumerate(transcript.turns) if turn.number in numbers for step in (-1, 0, 1)}
    return Transcript(tuple(turn for at, turn in enumerate(transcript.turns) if at in near), transcript.id)
