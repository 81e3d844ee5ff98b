"""The options that choose an LLM."""

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from clinscribe.errors import InputError

if TYPE_CHECKING:
    from clinscribe.runtime.chat.llm import LLM

_SETTINGS = ("context", "max_tokens", "concurrency", "timeout", "retries")


def llm_of(options: Namespace) -> LLM | None:
    settings = {name: value for name in _SETTINGS if (value := getattr(options, f"llm_{name}")) is not None}
    if options.llm_url is None and options.llm_model is None:
        others = [f"llm_{name}" for name in settings] + [name for name in ("prompts",) if options.prompts]
        if others:
            raise InputError(f"--{others[0].replace('_', '-')} is for an LLM. Give --llm-url and --llm-model too.")
        return None
    if options.llm_url is None or options.llm_model is None:
        raise InputError("An LLM needs both --llm-url and --llm-model. Give the other too.")
    from clinscribe.runtime.chat.llm import LLM

    return LLM(options.llm_url, options.llm_model, prompts=options.prompts, **settings)


def engine_of(options: Namespace) -> dict[str, Any]:
    """The arguments that every extractor takes."""
    arguments = {"examples": options.examples, "model": options.model, "llm": llm_of(options)}
    shots = {name: value for name, value in (("count", options.shots), ("choice", options.shot_choice)) if value}
    if not shots:
        return arguments
    if not (arguments["llm"] and options.examples):
        raise InputError("--shots and --shot-choice are for an LLM's examples. Give --llm-url and --examples too.")
    from clinscribe.runtime.chat.examples import Shots

    return arguments | {"shots": Shots(**shots)}
