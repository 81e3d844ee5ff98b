"""Asks an LLM, and returns only a reply that is whole, valid, and to a prompt that was read in full."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock, Semaphore
from typing import Any

from clinscribe.errors import InputError, InvalidReply, TooLong
from clinscribe.runtime.chat.prompts import Prompts, quoted, tokens_in
from clinscribe.runtime.chat.replies import Schema, bounded, fills_a_list, list_of, read_json, shape
from clinscribe.runtime.chat.server import Message, Reply, Server
from clinscribe.transcript import Engine

MOST_AT_ONCE = 256

# With its reply, a prompt of this size fits the smallest usual context, Ollama's 4,096 tokens.
_ALWAYS_FITS = 3000
_LONGEST_REPLY, _ROOM_TO_REASON = 8192, 16_384
_PROMPT_SHARE = 0.65
_PLACEHOLDER = 128  # no context is this small, so a smaller count is not a real one
_SHOWN_FOR_REPAIR, _SHORT_SPEECH, _SLACK = 1000, 400, 60  # characters


@dataclass
class Usage:
    """`unparseable` counts the replies that were cut, refused or invalid, whether or not a repair then worked."""

    replies: int = 0
    unparseable: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    is_estimated: bool = False

    @property
    def unparseable_rate(self) -> float:
        return self.unparseable / max(self.replies, 1)

    def __str__(self) -> str:
        about = "about " * self.is_estimated
        return (
            f"LLM replies: {self.replies:,}, of which {self.unparseable:,} unparseable ({self.unparseable_rate:.1%}); "
            f"{about}{self.prompt_tokens:,} tokens in and {self.reply_tokens:,} out"
        )


class LLM:
    """A model on an OpenAI-compatible server. The key, if it needs one, comes from CLINSCRIBE_LLM_KEY.

    `context` and `max_tokens` are in tokens, and `timeout` is in seconds. `prompts` is a folder of your own.
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        context: int | None = None,
        max_tokens: int | None = None,
        concurrency: int = 4,
        timeout: float = 180,
        retries: int = 2,
        prompts: str | Path | None = None,
    ) -> None:
        if not (model.strip() and model.isprintable()):
            raise InputError("The LLM's model has no name. Give the one that its server knows it by.")
        if not 1 <= concurrency <= MOST_AT_ONCE:
            raise InputError(f"The concurrency is not from 1 to {MOST_AT_ONCE}. Correct it.")
        if retries < 0 or not all(0 < each < 10**9 for each in (timeout, context, max_tokens) if each is not None):
            raise InputError("The time-out, context and max_tokens are each above 0, and retries is 0 or more.")
        self.engine, self.concurrency = Engine("clinscribe-llm", model), concurrency
        self.prompts, self.usage = Prompts(prompts), Usage()
        self._server = Server(url, model, timeout, retries)
        self._context, self._max_tokens = context, max_tokens
        self._longest_prompt = _PROMPT_SHARE * context if context else math.inf
        self._reasons = False
        self._slots, self._counting = Semaphore(concurrency), Lock()

    @property
    def room_for_examples(self) -> int:
        """In tokens. Examples cannot be split as speech can, so they must leave room for it."""
        return int(self._longest_prompt / 2) if self._context else _ALWAYS_FITS // 3

    def ask[T](
        self,
        prompt: str,
        schema: Schema,
        about: str,
        check: Callable[[Any], T] = lambda value: value,
        temperature: float = 0,
    ) -> T:
        """A JSON reply. `about` is the speech, which sets how long it may be. `check` may raise InvalidReply."""
        return self.converse(prompt, lambda reply: check(read_json(reply, schema)), about, schema, temperature)

    def ask_for_list(self, prompt: str, key: str, entry: Schema, speech: str, most: int) -> list[Any]:
        """Small models run on, so a reply about short speech has its lists held to `most` entries.

        One that reaches this bound without repeating itself may have had more to say, and is asked for again.
        """
        schema = shape(**{key: list_of(entry)})
        if len(speech) <= _SHORT_SPEECH:
            entries: list[Any] = self.ask(prompt, bounded(schema, most, len(speech) + _SLACK), speech)[key]
            if not fills_a_list(entries, most, speech):
                return entries
        return self.ask(prompt, schema, speech)[key]

    def converse[T](
        self, prompt: str, read: Callable[[str], T], about: str, schema: Schema | None = None, temperature: float = 0
    ) -> T:
        """A reply that `read` finds invalid gets one repair."""
        limit = min(2000 + 16 * tokens_in(about), _LONGEST_REPLY)
        complete = partial(self._complete, schema=schema, limit=limit, temperature=temperature)
        messages = [{"role": "user", "content": prompt}]
        while True:
            reply = complete(messages)
            try:
                return read(reply)
            except InvalidReply as fault:
                self._count_unparseable()
                if len(messages) > 1:
                    raise InvalidReply(f"The LLM's reply is unusable even after a repair: {fault}.") from None
                messages += [
                    {"role": "assistant", "content": quoted(reply[:_SHOWN_FOR_REPAIR])[1:-1] or "..."},
                    {"role": "user", "content": self.prompts.fill("repair", fault=fault)},
                ]

    def _complete(self, messages: Sequence[Message], schema: Schema | None, limit: int, temperature: float) -> str:
        size = sum(tokens_in(message["content"]) for message in messages)
        if size > self._longest_prompt:
            raise TooLong("it is over the context")
        reasons = self._reasons
        wanted = self._max_tokens or limit + _ROOM_TO_REASON * reasons
        allowed = min(wanted, self._context - size) if self._context else wanted
        with self._slots:
            reply = self._server.complete(messages, schema, allowed, temperature)
        self._count(reply, size)
        self._check_it_read_all(reply, size)
        if reply.is_cut and reply.has_reasoned and not (reasons or self._max_tokens):
            self._reasons = True
            return self._complete(messages, schema, limit, temperature)
        if not (reply.is_cut or reply.is_refused):
            return reply.text
        self._count_unparseable()
        if reply.is_refused:
            raise InvalidReply("The LLM refused to answer. Use another model, or the local engine.")
        written = reply.reply_tokens or 0
        if allowed < wanted or (written < allowed and _fills_a_context((reply.prompt_tokens or 0) + written)):
            raise TooLong("its reply is cut short by the context")
        raise InvalidReply(
            "The LLM's reply was cut short. Raise --llm-max-tokens, or use a model that does not ramble."
        )

    def _check_it_read_all(self, reply: Reply, size: int) -> None:
        """Ollama may drop the start of a long prompt and still answer. Its count of tokens shows that."""
        count, is_long = reply.prompt_tokens or 0, size > _ALWAYS_FITS
        if count <= _PLACEHOLDER:
            if is_long and not self._context:
                self._longest_prompt = _ALWAYS_FITS
                raise TooLong("the server does not say how much of it was read")
        elif count < 0.55 * size or (is_long and _fills_a_context(count) and count < (self._context or math.inf) / 1.6):
            raise TooLong("the server read only a part of it")

    def _count(self, reply: Reply, size: int) -> None:
        with self._counting:
            self.usage.replies += 1
            self.usage.prompt_tokens += reply.prompt_tokens or size
            self.usage.reply_tokens += reply.reply_tokens or tokens_in(reply.text)
            self.usage.is_estimated |= not (reply.prompt_tokens and reply.reply_tokens)

    def _count_unparseable(self) -> None:
        with self._counting:
            self.usage.unparseable += 1


def _fills_a_context(tokens: int) -> bool:
    return tokens > 1000 and (tokens + 4) % 512 <= 8
