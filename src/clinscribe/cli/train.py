"""clinscribe train"""

from argparse import Namespace
from importlib import import_module

from clinscribe.cli.output import say
from clinscribe.entities.gold import read_renaming
from clinscribe.entities.material import Material as EntityMaterial
from clinscribe.errors import ClinscribeError, InputError
from clinscribe.flowsheet.material import Material as FlowsheetMaterial
from clinscribe.flowsheet.sheet import Flowsheet
from clinscribe.orders.lessons import Material as OrderMaterial
from clinscribe.record.material import Material as RecordMaterial


def run(options: Namespace) -> int:
    if options.output.exists() and any(options.output.iterdir()):
        raise InputError(f"{options.output} is not empty. Give -o a new folder.")
    material = _material(options)
    try:
        train = import_module(f"clinscribe.{options.task}.train").train
    except ModuleNotFoundError as error:
        raise ClinscribeError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from None
    chosen = {name: value for name in ("base", "steps", "layers") if (value := getattr(options, name))}
    train(material, options.output, seed=options.seed, report=say, **chosen)
    say(f"Saved. Use it with: clinscribe {options.task} --model {options.output}")
    return 0


def _material(options: Namespace) -> FlowsheetMaterial | OrderMaterial | RecordMaterial | EntityMaterial:
    for name, task in (("flowsheet", "flowsheet"), ("types", "entities"), ("layers", "entities")):
        if getattr(options, name) and options.task != task:
            raise InputError(f"--{name} has no use in `train {options.task}`. Leave it out.")
    if options.task == "flowsheet":
        return FlowsheetMaterial.gather(
            options.corpus, Flowsheet.read(options.flowsheet) if options.flowsheet else None
        )
    if options.task == "entities":
        return EntityMaterial.gather(options.corpus, read_renaming(options.types) if options.types else None)
    return (OrderMaterial if options.task == "orders" else RecordMaterial).gather(options.corpus)
