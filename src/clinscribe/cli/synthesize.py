"""clinscribe synthesize"""

from argparse import Namespace

from clinscribe.cli.llm import llm_of
from clinscribe.cli.output import say
from clinscribe.cli.rows import flowsheet_of
from clinscribe.errors import InputError
from clinscribe.synthesis.pipeline import synthesize
from clinscribe.transcript import Transcript


def run(options: Namespace) -> int:
    if not (llm := llm_of(options)):
        raise InputError("An LLM writes the dictations. Give --llm-url and --llm-model.")
    try:
        failures = synthesize(
            llm,
            options.output,
            Transcript.read_many(*options.seeds),
            flowsheet=flowsheet_of(options),
            count=options.count,
            until=options.until,
            seed=options.seed,
            report=say,
        )
    finally:
        if llm.usage.replies:
            say(str(llm.usage))
    if failures:
        say(f"{len(failures):,} failed. Run the same command again to try only those.")
    elif options.until == "labels":
        say(
            f"Done. A nurse should verify {options.output / 'labels.jsonl'}, which is model-written and model-labelled."
        )
    else:
        say("Stopped for review. Correct the files, and then run again with a later --until, or none.")
    return int(bool(failures))
