"""clinscribe train"""

from argparse import Namespace
from importlib import import_module

from clinscribe.cli.options import refuse_other_tasks_options
from clinscribe.cli.output import say
from clinscribe.cli.rows import flowsheet_of
from clinscribe.entities.gold import read_renaming
from clinscribe.entities.train.material import Material as EntityMaterial
from clinscribe.errors import ClinscribeError, InputError
from clinscribe.flowsheet.train.material import Material as FlowsheetMaterial
from clinscribe.orders.train.material import Material as OrderMaterial
from clinscribe.record.template import Template
from clinscribe.record.train.material import Material as RecordMaterial
from clinscribe.record.train.tune import tune
from clinscribe.runtime.chat.prompts import Prompts

_ONLY_FOR = {"flowsheet": "flowsheet", "types": "entities", "layers": "entities", "llm_base": "record"}


def run(options: Namespace) -> int:
    if options.output.exists() and any(options.output.iterdir()):
        raise InputError(f"{options.output} is not empty. Give -o a new folder.")
    refuse_other_tasks_options(options, _ONLY_FOR)
    for name in ("base",) if options.llm_base else ("template", "prompts"):
        if getattr(options, name):
            raise InputError(
                f"--{name} has no use {'with' if options.llm_base else 'without'} --llm-base. Leave it out."
            )
    try:
        (_tune if options.llm_base else _train)(options)
    except ModuleNotFoundError as error:
        raise ClinscribeError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from None
    return 0


def _train(options: Namespace) -> None:
    material = _material(options)
    chosen = {name: value for name in ("base", "steps", "layers") if (value := getattr(options, name))}
    train = import_module(f"clinscribe.{options.task}.train.trainer").train
    train(material, options.output, seed=options.seed, report=say, **chosen)
    say(f"Saved. Use it with: clinscribe {options.task} --model {options.output}")


def _tune(options: Namespace) -> None:
    tune(
        options.corpus,
        options.output,
        options.llm_base,
        template=Template.read(options.template) if options.template else None,
        prompts=Prompts(options.prompts),
        steps=options.steps,
        seed=options.seed,
        report=say,
    )
    say(
        f"Saved. Serve {options.llm_base} with this adapter, and then use: "
        f"clinscribe record --model {options.output} --llm-url URL --llm-model NAME"
    )


def _material(options: Namespace) -> FlowsheetMaterial | OrderMaterial | RecordMaterial | EntityMaterial:
    if options.task == "flowsheet":
        return FlowsheetMaterial.gather(options.corpus, flowsheet_of(options))
    if options.task == "entities":
        return EntityMaterial.gather(options.corpus, read_renaming(options.types) if options.types else None)
    return (OrderMaterial if options.task == "orders" else RecordMaterial).gather(options.corpus)
